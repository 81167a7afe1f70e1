//! `anyy dashboard`.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use super::http::Site;
use crate::support::{Run, TestHome};

#[test]
fn it_starts_a_gateway_once_and_prints_only_the_link_into_a_pipe() {
    let home = TestHome::offline();

    let printed = home.run(["dashboard"]);
    let (again, status) = (home.json(["dashboard"]), home.json(["gateway", "status"]));
    home.run(["gateway", "stop"]).success();

    let [url, token] = ["url", "token"].map(|key| status[key].as_str().unwrap());
    assert_eq!(printed.success().stdout, format!("{url}/?token={token}\n"));
    assert_eq!(again["link"], printed.stdout.trim());
}

#[test]
#[cfg(target_os = "linux")]
fn the_browser_gets_the_link_from_a_private_file_and_not_from_its_arguments() {
    let Site { gateway, home } = Site::new();
    let opener = home.work().join("xdg-open");
    fs_err::write(&opener, "#!/bin/sh\nprintf %s \"$*\" > opening && mv opening opened\n").unwrap();
    fs_err::set_permissions(&opener, PermissionsExt::from_mode(0o755)).unwrap();
    let mut terminal = home.program("script");
    terminal.args([
        "-qec",
        "\"$ANYY\" dashboard; for _ in $(seq 600); do [ -e opened ] || sleep 0.1; done",
        "/dev/null",
    ]);
    terminal.env("PATH", format!("{}:{}", home.work().display(), std::env::var("PATH").unwrap()));
    terminal.env("ANYY", env!("CARGO_BIN_EXE_anyy")).env("DISPLAY", "none");

    let printed = Run::from(terminal.output().unwrap());

    assert!(printed.success().stdout.contains(&gateway.token));
    let argument = fs_err::read_to_string(home.work().join("opened")).unwrap();
    assert!(Path::new(&argument).starts_with(home.profile()) && !argument.contains(&gateway.token));
    assert!(fs_err::read_to_string(&argument).unwrap().contains(&gateway.token));
    assert_eq!(fs_err::metadata(&argument).unwrap().permissions().mode() & 0o777, 0o600);
}
