use serde_json::{Value, json};

use super::{on_notes, patch, read, refused, with, write};
use crate::support::{PackageBuilder, TestHome, files_in, skill_md, write_skill};

fn install(package: &PackageBuilder) -> Value {
    json!({ "action": "install", "path": package.zip(), "force": true })
}

/// One call of each action that changes a skill.
fn every_change(home: &TestHome, name: &str) -> Vec<Value> {
    let content = json!({ "content": skill_md(name, "taken") });
    let calls = [
        install(&home.package(name).saying("taken")),
        on_notes("create", content.clone()),
        on_notes("edit", content),
        patch("SKILL.md", "description", "about"),
        write("more.md", "more"),
        on_notes("remove_file", json!({ "file_path": "more.md" })),
        on_notes("rollback", json!({})),
        on_notes("uninstall", json!({})),
    ];
    calls.map(|it| with(it, "name", name)).into()
}

#[test]
fn a_skill_that_is_not_managed_is_neither_changed_nor_shadowed() {
    let home = TestHome::new();
    home.install(&home.package("returned"));
    home.run(["skills", "uninstall", "returned"]).success();
    for name in ["external", "returned"] {
        write_skill(&home.work().join("root").join(name), name, "theirs");
    }
    write_skill(&home.work().join(".agents/skills/local"), "local", "theirs");
    write_skill(&home.checkout("dropped"), "dropped", "theirs");
    home.run(["skills", "roots", "add", "root"]).success();
    let before = files_in(&home.work().join("root"));
    let mut mcp = home.mcp();

    for name in ["external", "returned", "local", "writing-skills", "dropped"] {
        let code = if name == "dropped" { "not_managed" } else { "read_only_skill" };
        for arguments in every_change(&home, name) {
            refused(&home, &mut mcp, code, arguments);
        }
    }
    assert_eq!(files_in(&home.work().join("root")), before);
}

#[test]
fn a_protected_name_is_out_of_reach_even_when_uninstalled() {
    let home = TestHome::new();
    home.install(&home.package("notes"));
    home.run(["skills", "protect", "notes"]).success();
    let mut mcp = home.mcp();

    for step in ["uninstall", "unprotect"] {
        for arguments in every_change(&home, "notes") {
            refused(&home, &mut mcp, "protected", arguments);
        }
        mcp.manage(on_notes("history", json!({})));
        home.run(["skills", step, "notes"]).success();
    }
    mcp.manage(on_notes("rollback", json!({})));
}

#[test]
fn a_disabled_skill_stays_disabled_even_if_it_is_made_again() {
    let home = TestHome::new();
    home.install(&home.package("notes"));
    home.run(["skills", "disable", "notes"]).success();
    let mut mcp = home.mcp();

    mcp.manage(on_notes("uninstall", json!({})));
    let result = mcp.manage(on_notes("create", json!({ "content": skill_md("notes", "again") })));

    assert_eq!(result["notices"][0]["code"], "still_disabled");
    assert_eq!(home.skill("notes")["enabled"], false);
}

#[test]
fn a_skill_that_only_a_person_may_start_stays_so() {
    let home = TestHome::new();
    let flag = "disable-model-invocation: true\n";
    home.install(&home.package("notes"));
    let entry = format!("---\nname: notes\ndescription: Deploy\n{flag}---\n");
    home.install(&home.package("notes").file("SKILL.md", entry));
    let mut mcp = home.mcp();

    refused(&home, &mut mcp, "would_enable", patch("SKILL.md", flag, ""));
    refused(&home, &mut mcp, "would_enable", on_notes("rollback", json!({})));
    refused(&home, &mut mcp, "would_enable", install(&home.package("notes")));
    mcp.manage(on_notes("uninstall", json!({})));
    let create = on_notes("create", json!({ "content": skill_md("notes", "again") }));
    refused(&home, &mut mcp, "would_enable", create);
}

#[test]
fn uninstalling_and_restoring_does_not_lift_what_the_user_set_by_hand() {
    let home = TestHome::new();
    home.install(&home.package("notes"));
    let entry = "---\nname: notes\ndescription: Deploy\ndisable-model-invocation: true\n---\n";
    home.edit("notes", "SKILL.md", entry);
    let mut mcp = home.mcp();

    mcp.manage(on_notes("uninstall", json!({})));

    refused(&home, &mut mcp, "would_enable", on_notes("rollback", json!({})));
}

#[test]
fn a_second_entry_file_from_a_hand_edit_must_go_first() {
    let home = TestHome::new();
    home.install(&home.package("notes"));
    let others = ["a/SKILL.md", "b/SKILL.md"];
    others.iter().for_each(|path| home.edit("notes", path, "draft"));
    let mut mcp = home.mcp();

    for path in others {
        assert!(refused(&home, &mut mcp, "nested_skill", write("a.md", "a")).contains(path));
        mcp.manage(on_notes("remove_file", json!({ "file_path": path })));
    }
    mcp.manage(write("a.md", "a"));
}

#[test]
fn a_missing_folder_is_put_back_as_the_refusal_says() {
    let home = TestHome::new();
    home.install(&home.package("notes"));
    fs_err::remove_dir_all(home.checkout("notes")).unwrap();
    let mut mcp = home.mcp();

    assert!(refused(&home, &mut mcp, "no_checkout", write("a.md", "a")).contains("\"current\""));
    mcp.manage(on_notes("rollback", json!({ "revision": "current" })));
    mcp.manage(write("a.md", "a"));
}

#[test]
fn local_files_are_neither_written_nor_quoted_nor_moved_aside() {
    let home = TestHome::new();
    let package = home.package("notes").file(".gitignore", "*.key\ncache/\n");
    let package = package.file("shipped/.env", "KEY=\n");
    home.install(&package);
    for path in [".env", "api.key", "shipped/.env"] {
        home.edit("notes", path, "KEY=hunter2\n");
    }
    let mut mcp = home.mcp();

    for path in [
        ".env",
        ".ENV",
        "deep/.env.local",
        "shipped/.env",
        "api.key",
        "API.KEY",
        "new.key",
        "api.key/x",
        "cache/x",
        "node_modules/x.js",
        ".git/config",
        ".gitignore",
        "a/.gitignore",
    ] {
        let remove = on_notes("remove_file", json!({ "file_path": path }));
        for arguments in [write(path, "x"), patch(path, "KEY=hunter", "x"), remove] {
            assert!(!refused(&home, &mut mcp, "local_file", arguments).contains("hunter2"));
        }
    }
    let usurper = install(&package.file(".env", "KEY=theirs\n"));
    refused(&home, &mut mcp, "local_file", usurper.clone());
    mcp.manage(write(".env.example", "KEY=\n"));
    mcp.manage(on_notes("uninstall", json!({})));
    refused(&home, &mut mcp, "local_file", usurper);
    mcp.manage(on_notes("rollback", json!({})));

    for path in [".env", "api.key", "shipped/.env"] {
        assert_eq!(read(&home, path), "KEY=hunter2\n");
    }
    assert!(!home.run(["skills", "history", "notes", "--patch"]).stdout.contains("hunter2"));
}

#[test]
fn a_change_is_held_to_the_rules_for_packages() {
    let home = TestHome::new();
    home.install(&home.package("notes").file("docs/a.md", "a".repeat(4000)));
    std::os::unix::fs::symlink(home.work(), home.checkout("notes").join("out")).unwrap();
    let mut mcp = home.mcp();
    let grow = with(patch("docs/a.md", "a", &"b".repeat(4000)), "replace_all", true);

    for (code, arguments) in [
        ("invalid_path", write("../other/SKILL.md", "x")),
        ("invalid_path", write(&home.at("x"), "x")),
        ("unstorable", write("out/x", "x")),
        ("unstorable", write("docs/SKILL.md", "x")),
        ("unstorable", write("__pycache__/x.pyc", "x")),
        ("paths_collide", write("skill.md", "x")),
        ("paths_collide", write("Docs/b.md", "x")),
        ("paths_collide", write("docs", "x")),
        ("paths_collide", write("docs/a.md/x", "x")),
        ("other_name", patch("SKILL.md", "name: notes", "name: other")),
        ("no_description", patch("SKILL.md", "description", "about")),
        ("no_entry_file", on_notes("remove_file", json!({ "file_path": "SKILL.md" }))),
        ("already_installed", on_notes("create", json!({ "content": skill_md("notes", "x") }))),
        ("too_large", grow),
        ("too_large", write("big.md", &"x".repeat((10 << 20) - 100))),
        ("folder_source", json!({ "action": "install", "path": "." })),
        ("url_source", json!({ "action": "install", "path": "https://example.com/a.zip" })),
        ("not_a_file", json!({ "action": "install", "path": "/dev/stdin" })),
        ("invalid_arguments", with(install(&home.package("other")), "name", "notes")),
    ] {
        refused(&home, &mut mcp, code, arguments);
    }
    assert!(!home.work().join("x").exists());
}

#[test]
fn edits_that_the_user_set_aside_come_back_only_at_the_users_word() {
    let home = TestHome::new();
    home.install(&home.package("notes"));
    home.edit("notes", "draft.md", "mine");
    home.run(["skills", "rollback", "--revision", "current", "notes"]).success();
    let mut mcp = home.mcp();

    refused(
        &home,
        &mut mcp,
        "snapshot_revision",
        on_notes("rollback", json!({ "revision": "v2" })),
    );

    home.run(["skills", "rollback", "--revision", "v2", "notes"]).success();
    mcp.manage(patch("draft.md", "mine", "ours"));
    mcp.manage(on_notes("rollback", json!({})));
    assert_eq!(read(&home, "draft.md"), "mine");
}

#[test]
fn a_refusal_creates_no_profile() {
    let home = TestHome::offline();
    let mut mcp = home.mcp();
    let bundled = json!({ "content": skill_md("writing-skills", "mine") });

    refused(&home, &mut mcp, "no_such_skill", write("a.md", "a"));
    refused(&home, &mut mcp, "no_frontmatter", on_notes("create", json!({ "content": "text" })));
    let create = with(on_notes("create", bundled), "name", "writing-skills");
    refused(&home, &mut mcp, "read_only_skill", create);

    assert!(!home.profile().exists());
}
