//! Tab completion, through the script that bash really loads.

use std::path::Path;

use crate::support::{Run, TestHome};

/// What bash offers for the last word of `line`.
fn tab(home: &TestHome, line: &str) -> Vec<String> {
    let script = r#"
        PATH=$0:$PATH
        eval "$(anyy completions bash)"
        COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMP_TYPE=9
        _clap_complete_anyy anyy "${COMP_WORDS[COMP_CWORD]}"
        printf '%s\n' "${COMPREPLY[@]}""#;
    let folder = Path::new(env!("CARGO_BIN_EXE_anyy")).parent().unwrap();
    let output =
        home.program("bash").args(["-c", script]).arg(folder).args(line.split(' ')).output();
    let run = Run::from(output.unwrap());
    assert_eq!(run.success().stderr, "");
    let wants_options = line.rsplit(' ').next().unwrap().starts_with('-');
    run.stdout
        .split_whitespace()
        .filter(|it| wants_options || !it.starts_with('-'))
        .map(String::from)
        .collect()
}

#[test]
fn tab_completes_commands_names_and_revisions() {
    let home = TestHome::new();
    assert_eq!(tab(&home, "anyy skills view w"), ["writing-skills"]);
    assert!(!home.profile().exists());
    home.install(&home.package("notes"));
    let id = home.install(&home.package("notes").saying("second"))["changes"][0]["revision"].take();
    home.install(&home.package("news"));
    home.json(["skills", "uninstall", "news"]);
    home.json(["--profile", "work", "skills", "install", &home.package("nda").zip()]);
    fs_err::write(home.profile().join("config.toml"), "[a mistake").unwrap();

    assert_eq!(tab(&home, "anyy skills rol"), ["rollback"]);
    assert_eq!(tab(&home, "anyy skills link co"), ["codex"]);
    assert_eq!(tab(&home, "anyy skills rollback n"), ["news", "notes"]);
    assert_eq!(tab(&home, "anyy --profile work audit log n"), ["nda"]);
    assert_eq!(tab(&home, "anyy skills view nda"), ["nda-1.zip"]);
    assert_eq!(tab(&home, "anyy skills rollback notes --revision "), ["v2", "v1", "current"]);
    assert_eq!(tab(&home, "anyy skills diff notes v1 "), ["v2", "v1", "current", "disk"]);
    let id = id.as_str().unwrap();
    assert_eq!(tab(&home, &format!("anyy skills view notes -r {}", &id[..5])), [&id[..8]]);
}

#[test]
fn each_shell_has_a_script_and_an_unknown_one_is_wrong_usage() {
    let home = TestHome::new();
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        assert!(home.run(["completions", shell]).success().stdout.contains("ANYY_COMPLETE"));
    }
    home.run(["completions", "csh"]).exits(2);
}

#[test]
fn tab_offers_nothing_that_the_help_hides() {
    let home = TestHome::offline();
    for line in ["anyy re", "anyy help re", "anyy gateway run --d", "anyy skills install --a"] {
        assert_eq!(tab(&home, line), [""; 0], "{line}");
    }
    assert_eq!(tab(&home, "anyy skills install --d"), ["--dry-run"]);
}
