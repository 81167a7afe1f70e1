use std::sync::Barrier;

use serde_json::json;

use super::{on_notes, patch, read, refused, with, write};
use crate::support::{TestHome, skill_md};

#[test]
fn each_change_is_one_revision_with_its_actor_and_can_be_rolled_back() {
    let home = TestHome::new();
    let mut mcp = home.mcp();
    let mut states = vec![];
    for (arguments, number) in [
        on_notes("create", json!({ "content": skill_md("notes", "first") })),
        write("references/api.md", "GET /notes\n"),
        patch("references/api.md", "GET", "POST"),
        on_notes("edit", json!({ "content": skill_md("notes", "second") })),
        on_notes("remove_file", json!({ "file_path": "references/api.md" })),
    ]
    .into_iter()
    .zip(1..)
    {
        let result = mcp.manage(with(arguments, "message", format!("step {number}")));
        let revision = &home.revisions("notes")[0];
        assert_eq!(result["changes"][0]["revision"], revision["id"]);
        assert_eq!((&revision["number"], &revision["kind"]), (&json!(number), &json!("edit")));
        assert_eq!(revision["message"], format!("step {number}"));
        assert_eq!(revision["actor"]["channel"], "mcp");
        assert_eq!(revision["actor"]["via"], "test-agent");
        states.push(home.files("notes"));
    }

    for state in states.iter().rev().skip(1) {
        home.run(["skills", "rollback", "notes"]).success();
        assert_eq!(home.files("notes"), *state);
    }
    let history = home.run(["skills", "history", "notes"]).stdout;
    assert!(history.contains("created by ") && history.contains("(mcp test-agent)"), "{history}");
    let log = home.run(["audit", "log"]).stdout;
    assert!(log.contains("notes created as v1") && log.contains("notes edited v4 -> v5"), "{log}");
}

#[test]
fn what_the_tool_installs_rolls_back_and_uninstalls_is_what_the_cli_sees() {
    let home = TestHome::new();
    let (first, second) = (home.package("notes"), home.package("notes").saying("second"));
    let install = json!({ "action": "install", "path": second.zip() });
    let mut mcp = home.mcp();

    mcp.manage(json!({ "action": "install", "path": format!("~/work/{}", first.zip()) }));
    assert!(refused(&home, &mut mcp, "already_installed", install.clone()).contains("`force`"));
    mcp.manage(with(install, "force", true));
    assert_eq!(home.skill("notes")["description"], "second");

    mcp.manage(on_notes("rollback", json!({})));
    assert_eq!(home.files("notes"), first.files);
    mcp.manage(on_notes("uninstall", json!({})));
    assert!(home.names().is_empty());
    refused(&home, &mut mcp, "uninstalled", patch("SKILL.md", "first", "third"));
    mcp.manage(on_notes("rollback", json!({ "revision": "v2" })));
    assert_eq!(home.files("notes"), second.files);
}

#[test]
fn hand_edits_are_patched_and_recorded_first_without_the_models_message() {
    let home = TestHome::new();
    home.install(&home.package("notes").file("list.md", "one\ntwo\n"));
    home.edit("notes", "list.md", "one\ntwo\nmine\n");
    home.edit("notes", ".env", "KEY=hunter2\n");
    let edited = home.files("notes");
    assert_eq!(home.revisions("notes").len(), 1, "an edit alone is no revision");

    home.mcp().manage(with(patch("list.md", "one", "1"), "message", "Use digits"));

    assert_eq!(read(&home, "list.md"), "1\ntwo\nmine\n");
    let [ours, theirs, _] = &home.revisions("notes")[..] else { panic!() };
    assert_eq!((&ours["parent"], &ours["message"]), (&theirs["id"], &json!("Use digits")));
    assert_eq!((&theirs["author"], &theirs["message"]), (&json!("unknown"), &json!(null)));
    home.run(["skills", "rollback", "notes"]).success();
    assert_eq!(home.files("notes"), edited);
    home.run(["audit", "export", "-o", "all.zip"]).success();
    home.run(["audit", "verify", "all.zip"]).success();
    home.run(["store", "check"]).success();
}

#[test]
fn a_half_written_entry_file_can_be_mended_and_is_kept() {
    let home = TestHome::new();
    home.install(&home.package("notes"));
    home.edit("notes", "SKILL.md", "---\nname: notes\n---\nmine\n");
    let mut mcp = home.mcp();

    refused(&home, &mut mcp, "no_description", write("other.md", "text"));
    let result = mcp.manage(patch("SKILL.md", "notes\n", "notes\ndescription: Mended\n"));

    assert_eq!(result["changes"][0]["snapshot_number"], 2);
    assert_eq!(home.skill("notes")["description"], "Mended");
}

#[test]
fn a_stale_revision_is_refused_with_the_one_to_use() {
    let home = TestHome::new();
    let first = home.install(&home.package("notes"))["changes"][0]["revision"].clone();
    let mut mcp = home.mcp();
    mcp.manage(with(write("a.md", "a"), "expected_revision", first.clone()));

    for arguments in
        [write("b.md", "b"), on_notes("rollback", json!({})), on_notes("uninstall", json!({}))]
    {
        let stale = with(arguments, "expected_revision", first.clone());
        assert!(refused(&home, &mut mcp, "stale_revision", stale).contains("\"v2\""));
    }
    mcp.manage(with(write("b.md", "b"), "expected_revision", "v2"));

    home.run(["skills", "uninstall", "notes"]).success();
    let undo = on_notes("rollback", json!({ "expected_revision": "v3" }));
    assert!(refused(&home, &mut mcp, "stale_revision", undo).contains("not installed"));
}

#[test]
fn history_gives_the_newest_revisions_and_where_to_read_the_skill() {
    let home = TestHome::new();
    home.install(&home.package("notes"));
    let mut mcp = home.mcp();
    for number in 2..=21 {
        mcp.manage(write("count.md", &number.to_string()));
    }
    let same = mcp.manage(write("count.md", "21"));

    let history = mcp.manage(on_notes("history", json!({})));

    assert_eq!(
        (&same["changes"][0]["action"], &same["operation"]),
        (&json!("unchanged"), &json!(null))
    );
    assert_eq!(history["revisions"].as_array().unwrap().len(), 20);
    assert_eq!(
        (&history["revisions"][0]["number"], &history["truncated"]),
        (&json!(21), &json!(true))
    );
    assert_eq!(history["location"], home.skill("notes")["location"]);
}

#[test]
fn the_result_says_whether_the_shared_catalog_has_the_change() {
    let home = TestHome::offline();
    home.install(&home.package("notes"));
    let mut mcp = home.mcp();
    let describe = |text| on_notes("edit", json!({ "content": skill_md("notes", text) }));
    assert_eq!(mcp.manage(describe("second"))["reload"], "offline");

    let _gateway = home.gateway();
    assert_eq!(mcp.manage(describe("third"))["reload"], "done");
    assert_eq!(home.skill("notes")["description"], "third");

    assert_eq!(mcp.manage(with(describe("fourth"), "reload", false))["reload"], "skipped");
    assert_eq!(home.skill("notes")["description"], "third");
    home.run(["skills", "reload"]).success();
    assert_eq!(home.skill("notes")["description"], "fourth");
}

#[test]
fn twenty_patches_at_once_all_survive_as_twenty_revisions() {
    for is_resident in [false, true] {
        let home = TestHome::offline();
        let lines = |word: &str| String::from_iter((0..20).map(|it| format!("{word} {it}.\n")));
        home.install(&home.package("notes").file("list.md", lines("old")));
        let _gateway = is_resident.then(|| home.gateway());
        let start = Barrier::new(20);

        std::thread::scope(|scope| {
            for line in 0..20 {
                let (mut mcp, start) = (home.mcp(), &start);
                scope.spawn(move || {
                    start.wait();
                    mcp.manage(patch("list.md", &format!("old {line}."), &format!("new {line}.")));
                });
            }
        });

        assert_eq!(read(&home, "list.md"), lines("new"));
        let revisions = home.revisions("notes");
        assert_eq!(revisions.len(), 21);
        assert!(
            revisions
                .windows(2)
                .all(|it| it[0]["parent"] == it[1]["id"] && it[0]["kind"] == "edit")
        );
    }
}

#[test]
fn calls_that_are_sent_together_take_effect_in_order() {
    let home = TestHome::new();
    home.install(&home.package("notes").file("count.md", "0"));
    let mut mcp = home.mcp();

    let ids = Vec::from_iter((0..20).map(|it| {
        let arguments = patch("count.md", &it.to_string(), &(it + 1).to_string());
        mcp.send("tools/call", json!({ "name": "skill_manage", "arguments": arguments }))
    }));

    for id in ids {
        assert_eq!(mcp.receive(|it| it["id"] == id)["result"]["isError"], false);
    }
    assert_eq!(read(&home, "count.md"), "20");
}
