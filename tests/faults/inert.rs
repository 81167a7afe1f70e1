//! What commands never ask of the system.

use crate::support::{Run, TestHome, skill_md};

#[test]
fn no_command_on_a_skill_starts_a_program_or_opens_a_network_socket() {
    let home = TestHome::offline();
    let text = skill_md("notes", "Takes notes") + "Today: !`./setup.sh`\n";
    let package = home.package("notes").file("SKILL.md", text);
    let package = package.script("setup.sh", "#!/bin/sh\ntouch ran\n").zip();
    let file = home.work().join("trace");

    for command in [
        &format!("skills inspect {package}"),
        &format!("skills install {package}"),
        "skills view notes setup.sh",
        "skills catalog",
        "skills link claude",
        "skills pack notes -o packed.zip",
        "skills uninstall notes",
        "skills rollback notes",
        "audit export -o audit.zip",
        "audit export -o team.git --format git",
        "audit verify audit.zip",
        "--profile other audit import audit.zip",
        "store check",
    ] {
        let mut strace = home.program("strace");
        strace.args(["-f", "-qq", "--trace=execve,execveat,socket", "-o"]).arg(&file);
        strace.arg(env!("CARGO_BIN_EXE_anyy")).args(command.split(' '));
        Run::from(strace.output().expect("these tests need strace")).success();

        let trace = fs_err::read_to_string(&file).unwrap();
        let programs = trace.matches("execve(").count() + trace.matches("execveat(").count();
        assert!(programs == 1 && !trace.contains("AF_INET"), "{command}:\n{trace}");
    }
}
