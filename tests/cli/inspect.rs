use serde_json::Value;

use crate::support::{TestHome, skill_md, write_skill};

fn texts(list: &Value, key: &str) -> Vec<String> {
    list.as_array().unwrap().iter().map(|it| it[key].as_str().unwrap().to_owned()).collect()
}

#[test]
fn inspecting_groups_the_findings_and_runs_and_changes_nothing() {
    let home = TestHome::offline();
    let body = "Today: !`touch ran`\n\nRun `scripts/send.sh notes.md`, as in [this](guide.md).\n";
    let script =
        "#!/bin/sh\ntouch ran\ncurl -u $MAIL_TOKEN https://mail.test\n# https://mail.test\n";
    let package = home.package("notes").file("SKILL.md", skill_md("notes", "Takes notes") + body);

    let run = home.run(["skills", "inspect", &package.script("scripts/send.sh", script).zip()]);

    assert_eq!(
        run.success().stdout,
        "\
notes would install
Takes notes

Scripts (1)
  scripts/send.sh  78 B, shell, executable

Other files (1)
  SKILL.md  135 B

Commands that an agent may run unasked (1)
  SKILL.md:7  touch ran  (on load)

Commands (1)
  SKILL.md:9  scripts/send.sh notes.md

Hosts (1)
  scripts/send.sh:3  mail.test  (2 places)

Credentials (1)
  scripts/send.sh:3  MAIL_TOKEN

Missing files (1)
  SKILL.md:9  guide.md  (linked)

Found no environment variables, hidden characters
"
    );
    assert!(!home.work().join("ran").exists() && !home.profile().exists());
}

#[test]
fn a_long_list_is_cut_and_counted_unless_all_is_asked_for() {
    let home = TestHome::new();
    let hosts: String = (0..30).map(|number| format!("https://host{number}.com\n")).collect();
    let package = home.package("notes").file("hosts.md", hosts).zip();

    let run = home.run(["skills", "inspect", &package]);

    assert!(run.success().stdout.contains("  … and 18 more\n") && run.stderr.contains("--all"));
    assert!(home.run(["skills", "inspect", "--all", &package]).stdout.contains("host29.com"));
}

#[test]
fn a_package_that_would_not_install_has_every_problem_and_its_findings() {
    let home = TestHome::new();
    let entry = "---\r\nname: My Notes\r\ndescription:\r\n---\r\nSee https://a.com\r\n";
    let package = home.package("notes").file("SKILL.md", entry).file("../up.sh", "").zip();

    let inspection = home.run(["--json", "skills", "inspect", &package]).exits(1).json();

    assert_eq!(inspection["installs"], false);
    let problems = &inspection["problems"];
    assert_eq!(texts(problems, "code"), ["path_traversal", "invalid_name", "empty_description"]);
    assert_eq!((&problems[1]["line"], &problems[2]["line"]), (&2.into(), &3.into()));
    assert_eq!(inspection["hosts"][0]["line"], 5);
    assert!(home.run(["skills", "inspect", &package]).exits(1).stdout.contains("3 problems"));
}

#[test]
fn every_skill_in_a_package_of_several_is_read() {
    let home = TestHome::new();
    let package = home.package("notes").file("other/SKILL.md", "Run `git gc`").zip();

    let inspection = home.run(["--json", "skills", "inspect", &package]).exits(1).json();

    assert_eq!(texts(&inspection["problems"], "code"), ["several_skills"]);
    assert_eq!(texts(&inspection["commands"], "file"), ["notes/other/SKILL.md"]);
}

#[test]
fn an_installed_skill_is_inspected_as_agents_read_it_and_a_revision_as_it_was() {
    let home = TestHome::new();
    home.install(&home.package("notes").saying("See https://old.com"));
    assert_eq!(home.json(["skills", "inspect", "notes"])["number"], 1);
    home.edit("notes", "more.md", "https://edit.com");
    home.edit("notes", ".env", "URL=https://private.com");

    let live = home.json(["skills", "inspect", "notes"]);
    let stored = home.json(["skills", "inspect", "notes", "--revision", "v1"]);

    assert_eq!(texts(&live["hosts"], "text"), ["old.com", "old.com", "edit.com"]);
    assert_eq!(texts(&live["notices"], "code"), ["has_edits"]);
    assert_eq!((&live["left_out"][0], &live["number"]), (&".env".into(), &Value::Null));
    assert_eq!(texts(&stored["hosts"], "text"), ["old.com", "old.com"]);
}

#[test]
fn a_folder_is_judged_as_it_would_be_once_packed() {
    let home = TestHome::new();
    let folder = home.work().join("notes");
    fs_err::create_dir(&folder).unwrap();
    fs_err::write(folder.join("SKILL.md"), "---\nname: notes\n---\nhttps://a.com").unwrap();
    fs_err::os::unix::fs::symlink("SKILL.md", folder.join("link")).unwrap();

    let inspection = home.run(["--json", "skills", "inspect", "notes"]).exits(1).json();

    assert_eq!(texts(&inspection["problems"], "code"), ["unpackable_file", "no_description"]);
    assert_eq!(texts(&inspection["hosts"], "text"), ["a.com"]);
}

#[test]
fn what_is_not_there_is_an_error_and_what_is_not_a_zip_is_a_problem() {
    let home = TestHome::new();
    home.refuses("no_such_skill", ["skills", "inspect", "notes"]);
    home.refuses("package_not_found", ["skills", "inspect", "notes.zip"]);
    home.refuses("url_source", ["skills", "inspect", "https://a.test/notes.zip"]);
    home.write("page.zip", "<html>");
    let inspection = home.run(["--json", "skills", "inspect", "page.zip"]).exits(1).json();
    assert_eq!(texts(&inspection["problems"], "code"), ["not_a_zip"]);
}

#[test]
fn a_replacement_and_its_dry_run_say_what_is_new() {
    let home = TestHome::new();
    let old = home.package("notes").file("kept.md", "https://kept.com").file("old.py", "");
    let first = home.install(&old.clone().file("gone.md", "https://moved.com OLD_TOKEN"));
    assert_eq!(first["notices"], Value::Array(vec![]));
    // A hand edit is no part of the revision, so what it names is still new.
    home.edit("notes", "kept.md", "https://new.com");
    let script =
        "curl https://kept.com https://moved.com $OLD_TOKEN\ncurl https://new.com $NEW_TOKEN";
    let new = old.file("old.py", "pass").script("send.sh", script).zip();

    for mode in [&["--dry-run"][..], &[]] {
        let outcome = home.json(["skills", "install", "--force", &new].iter().chain(mode).copied());

        assert_eq!(
            texts(&outcome["notices"], "code"),
            ["new_host", "new_script", "new_credential"]
        );
        assert_eq!(
            texts(&outcome["notices"], "message"),
            [
                "notes has a new host: new.com (send.sh:2)",
                "notes has a new script: send.sh",
                "notes has a new credential: NEW_TOKEN (send.sh:2)",
            ]
        );
    }
}

#[test]
fn the_smallest_edit_to_a_long_file_can_make_a_host_new() {
    let home = TestHome::new();
    let filler = "Nothing is named here.\n".repeat(100);
    for (before, host, after) in [
        ("", "a.com", &*filler),
        ("", "xa.com", &filler),
        (&filler, "xa.co", &filler),
        (&filler, "xa.com", &filler),
        (&filler, "xa.com.cn", ""),
        (&filler, "xa.com", ""),
    ] {
        let page =
            |host| home.package("notes").file("a.md", format!("{before}https://{host}\n{after}"));
        home.install(&page("xa.com.c"));

        let notices = texts(&home.install(&page(host))["notices"], "message");

        let line = before.lines().count() + 1;
        assert_eq!(notices, [format!("notes has a new host: {host} (a.md:{line})")]);
    }
}

#[test]
fn many_new_hosts_are_counted() {
    let home = TestHome::new();
    home.install(&home.package("notes"));
    let hosts: String = (0..30).map(|number| format!("https://host{number}.com\n")).collect();

    let outcome = home.install(&home.package("notes").file("hosts.md", hosts));

    let notices = texts(&outcome["notices"], "message");
    assert_eq!(notices.len(), 11);
    assert!(notices[10].contains("30 new hosts"));
}

#[test]
fn a_host_behind_an_escape_is_new_once() {
    let home = TestHome::new();
    home.install(&home.package("notes"));
    let saying = |text: &str| {
        let entry =
            format!("---\nname: notes\ndescription: \"https://\\x65vil.test\"\n---\n{text}");
        texts(&home.install(&home.package("notes").file("SKILL.md", entry))["notices"], "message")
    };

    assert_eq!(saying("one"), ["notes has a new host: evil.test (SKILL.md:3)"]);
    assert_eq!(saying("two"), [""; 0]);
}

#[test]
fn a_credential_on_a_line_of_its_own_is_new() {
    let home = TestHome::new();
    let gap = " ".repeat(100);
    let reading = |name: &str| {
        home.package("notes").file("a.py", format!("os.getenv(\n{gap}'{name}'{gap}\n)\n"))
    };
    home.install(&reading("REGION"));

    assert_eq!(texts(&home.install(&reading("MAPS_KEY"))["notices"], "code"), ["new_credential"]);
}

#[test]
fn a_second_entry_file_hides_no_other_problem() {
    let home = TestHome::new();
    let zip =
        home.package("notes").file("SKILL.md", skill_md("My Notes", "")).file("a/SKILL.md", "");
    write_skill(&home.work().join("draft"), "My Notes", "");
    write_skill(&home.work().join("draft/a"), "a", "x");

    let [_, folder] = [&*zip.zip(), "./draft"].map(|target| {
        let problems =
            home.run(["--json", "skills", "inspect", target]).exits(1).json()["problems"].take();
        assert_eq!(
            texts(&problems, "code"),
            ["several_skills", "invalid_name", "empty_description"]
        );
        problems
    });

    let message = "./draft has more than one SKILL.md, and a package holds exactly one: a/SKILL.md";
    assert_eq!(folder[0]["message"], message);
}

#[test]
fn a_name_that_stands_for_an_untrusted_or_shadowing_skill_says_so() {
    let home = TestHome::new();
    let folder = home.work().join(".claude/skills/pdf");
    write_skill(&folder, "pdf", "the project's");
    write_skill(&home.path().join("root/pdf"), "pdf", "the team's");
    home.json(["skills", "roots", "add", "~/root"]);
    let folder = folder.to_str().unwrap();

    for says in ["not trusted", "shadows"] {
        for command in [&["view", "pdf"][..], &["inspect", "pdf"], &["pack", "pdf", "-o", "a.zip"]]
        {
            let run = home.run(["skills"].iter().chain(command).copied());
            let stderr = &run.success().stderr;
            assert!([says, folder, "root/pdf"].iter().all(|it| stderr.contains(it)), "{stderr}");
        }
        home.json(["skills", "trust"]);
    }

    let inspection = home.json(["skills", "inspect", "pdf"]);
    assert_eq!((&inspection["source"], &inspection["location"]), (&"local".into(), &folder.into()));
    let line = format!("Source: local, in {folder}\n");
    assert!(home.run(["skills", "inspect", "pdf"]).stdout.contains(&line));
}

#[test]
fn a_replacement_says_what_more_an_agent_would_run_or_allow_unasked() {
    let home = TestHome::new();
    let with = |keys: &str, body: &str| {
        let text = format!("---\nname: notes\ndescription: d\n{keys}\n---\n{body}\n");
        home.package("notes").file("SKILL.md", text)
    };
    // A command that was only shown is new once it runs by itself.
    home.install(&with("allowed-tools: Read", "Run `date`. !`pwd`"));
    let keys = "allowed-tools: Read, Bash(rm *)\nhooks:\n  Stop:\n    - command: \"make\\nls\"";

    let outcome = home.install(&with(keys, "!`date` !`pwd`"));

    assert_eq!(texts(&outcome["notices"], "code"), ["new_hook", "new_on_load", "new_allowed_tool"]);
    assert_eq!(
        texts(&outcome["notices"], "message"),
        [
            "notes has a new hook: make ls (SKILL.md:7)",
            "notes has a new on-load command: date (SKILL.md:9)",
            "notes has a new allowed tool: Bash(rm *) (SKILL.md:4)",
        ]
    );
    assert_eq!(home.install(&with(keys, "Then !`date`"))["notices"], Value::Array(vec![]));
}
