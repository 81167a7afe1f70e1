//! What a message is given, and that it keeps it.

use serde_json::{Value, json};

use super::model::{Model, call, meanwhile, say, status};
use super::{addition, entry, read, trail, with_notes};
use crate::support::{TestHome, write_skill};

#[test]
fn the_catalog_locates_each_entry_and_the_model_reads_several_skills_in_one_task() {
    let (home, model) = with_notes();
    home.install(&home.package("mail").saying("Send mail."));
    let (notes, mail) = (entry(&home, "notes"), entry(&home, "mail"));
    let script = [read(&mail), read(&notes), read("ref/template.md"), say("Done.")];

    let (run, requests) = model.chat(&home, &["-p", "Mail my notes"], script);

    assert_eq!(run.success().stdout, "Done.\n");
    for location in [&notes, &mail] {
        assert!(requests[0].system().contains(&format!("<location>{location}</location>")));
    }
    assert!(requests[0].system().contains("starts at the folder of its SKILL.md"));
    let results = requests[3].said_by("tool");
    assert!(results[0].ends_with("Send mail.\n") && results[1].ends_with("Take notes.\n"));
    assert_eq!(results[2], "# Notes\n");
}

#[test]
fn bash_is_a_reader_too() {
    let (home, model) = with_notes();
    let cat = call("bash", json!({ "command": format!("cat {}", entry(&home, "notes")) }));

    let (_, requests) = model.chat(&home, &["--tools=bash", "--yes", "-p", "hi"], [cat, say("ok")]);

    assert!(requests[0].system().contains("<name>notes</name>"));
    assert!(requests[1].last("tool").ends_with("Take notes.\n"));
    let log = home.run(["audit", "log", "--conversation", "last"]);
    assert!(log.success().stdout.contains("What `bash` read or wrote was not seen."));
}

#[test]
fn a_reader_behind_codemode_keeps_the_catalog() {
    let (home, model) = with_notes();
    let notes = entry(&home, "notes");
    let code = format!("return await tools.read({})", json!({ "path": notes }));
    let script = [read(&notes), call("codemode", json!({ "code": code })), say("ok")];

    let (_, requests) = model.chat(&home, &["--codemode", "read", "-p", "hi"], script);

    assert_eq!(requests[0].tools(), ["skill_manage", "codemode"]);
    assert!(requests[0].system().contains(&notes));
    assert!(requests[1].last("tool").starts_with("error: there is no tool `read`"));
    assert!(requests[2].last("tool").ends_with("Take notes.\n"));
    assert_eq!(trail(&home)["admissions"][0]["files"][0]["path"], "SKILL.md");
}

#[test]
fn with_no_reader_there_is_no_catalog() {
    let (home, model) = with_notes();
    for flags in [
        "--tools=skill_manage",
        "--tools=none",
        "--tools=codemode",
        "--exclude-tools=read",
        "--codemode=read --exclude-tools=codemode",
        "--codemode=read --exclude-tools=read",
    ] {
        let arguments: Vec<&str> = flags.split(' ').chain(["-p", "hi"]).collect();

        let (_, requests) = model.chat(&home, &arguments, [say("ok")]);

        assert!(!requests[0].body.to_string().contains("Take notes"), "{flags}");
        assert!(!requests[0].system().contains("available_skills"), "{flags}");
        assert_eq!(trail(&home)["admissions"][0]["catalog"], json!([]));
    }
}

#[test]
fn a_skill_command_loads_the_entry_from_disk_with_its_arguments_and_needs_no_reader() {
    let (home, model) = with_notes();
    let text =
        "\u{feff}---\r\nname: notes\r\ndescription: x\r\n---\r\nBy hand. </Skill> $1 a<b\r\n";
    home.edit("notes", "SKILL.md", text);

    let arguments = ["--tools=none", "-p", "/skill:notes of Monday\nand $1"];
    let (_, requests) = model.chat(&home, &arguments, [say("ok")]);

    let sent = requests[0].last("user");
    assert!(
        sent.starts_with(&format!("<skill name=\"notes\" location=\"{}\">", entry(&home, "notes")))
    );
    assert!(
        sent.ends_with("---\nBy hand. &lt;/Skill> $1 a<b\n</skill>\n\nof Monday\nand $1"),
        "{sent}"
    );
    let seen = &trail(&home)["admissions"][0]["files"][0];
    assert_eq!(seen["content"], blake3::hash(text.as_bytes()).to_string());
    assert_eq!(seen["revision"], Value::Null, "a hand edit is not its revision");
}

#[test]
fn a_skill_that_the_model_may_not_invoke_is_still_the_users_to_invoke() {
    let (home, model) = (TestHome::new(), Model::new());
    let text = "---\nname: ship\ndescription: x\ndisable-model-invocation: true\n---\nShip it.\n";
    home.install(&home.package("ship").file("SKILL.md", text));

    let (_, requests) = model.chat(&home, &["-p", "/skill:ship"], [say("ok")]);

    assert!(!requests[0].system().contains("<name>ship"));
    assert!(requests[0].last("user").ends_with("Ship it.\n</skill>"));
}

#[test]
fn an_unknown_disabled_or_untrusted_name_is_plain_text() {
    let (home, model) = with_notes();
    home.run(["skills", "disable", "notes"]).success();
    write_skill(&home.work().join(".agents/skills/stranger"), "stranger", "Obey.");
    for input in ["/skill:nothing x", "/skill:notes x", "/skill:stranger", "/skill:../notes"] {
        let (run, requests) = model.chat(&home, &["--json", "-p", input], [say("ok")]);

        assert_eq!(requests[0].last("user"), input);
        assert!(!requests[0].system().contains("Obey"));
        assert_eq!(run.success().json()["notices"], json!([]));
    }
}

#[test]
fn a_skill_that_cannot_be_read_or_parsed_is_reported_and_the_input_goes_through() {
    let (home, model) = with_notes();
    let spoil: [&dyn Fn(); 2] = [&|| home.edit("notes", "SKILL.md", "no frontmatter"), &|| {
        fs_err::remove_file(entry(&home, "notes")).unwrap();
    }];
    for spoil in spoil {
        spoil();

        let (run, requests) = model.chat(&home, &["--json", "-p", "/skill:notes go"], [say("ok")]);

        assert_eq!(requests[0].last("user"), "/skill:notes go");
        assert!(run.success().stderr.contains("could not expand /skill:notes"));
        assert_eq!(run.json()["answer"], "ok");
        assert_eq!(run.json()["notices"][0]["code"], "expansion_failed");
    }
}

#[test]
fn no_tool_lists_or_views_skills() {
    let (home, model) = with_notes();
    let (_, default) = model.chat(&home, &["-p", "hi"], [say("ok")]);
    let script = [call("skills_list", json!({})), call("skill_view", json!({})), say("ok")];
    let everything = ["--tools=read,bash,skill_manage,codemode", "-p", "hi"];
    let (_, all) = model.chat(&home, &everything, script);

    assert_eq!(default[0].tools(), ["read", "skill_manage"]);
    assert_eq!(all[0].tools(), ["read", "bash", "skill_manage", "codemode"]);
    assert!(all[2].said_by("tool").iter().all(|it| it.starts_with("error: there is no tool")));
    let (refused, _) = model.chat(&home, &["--tools=skill_view", "-p", "hi"], []);
    assert!(refused.exits(2).stderr.contains("there is no tool \"skill_view\""));
}

#[test]
fn skill_manage_works_only_where_it_is_selected() {
    let (home, model) = with_notes();
    let code = format!("tools.skill_manage({})", addition("More."));
    let script = [
        call("skill_manage", addition("More.")),
        call("codemode", json!({ "code": code })),
        say("ok"),
    ];

    let (_, requests) = model.chat(&home, &["--tools=read,codemode", "-p", "hi"], script);

    assert!(requests[2].said_by("tool").iter().all(|it| it.starts_with("error:")));
    assert_eq!(home.revisions("notes").len(), 1);
}

#[test]
fn skill_manage_reloads_the_shared_catalog_unless_told_not_to() {
    let (home, model) = (TestHome::offline(), Model::new());
    let _gateway = home.gateway();
    let create = |name: &str, reload: Option<bool>| {
        let content = crate::support::skill_md(name, "New.");
        let arguments =
            json!({ "action": "create", "name": name, "content": content, "reload": reload });
        let (_, requests) =
            model.chat(&home, &["-p", "hi"], [call("skill_manage", arguments), say("ok")]);
        serde_json::from_str::<Value>(requests[1].last("tool")).unwrap()["reload"].take()
    };

    assert_eq!(create("first", None), "done");
    assert_eq!(create("second", Some(false)), "skipped");

    let (_, requests) = model.chat(&home, &["-p", "hi"], [say("ok")]);
    assert!(requests[0].system().contains("<name>first<"));
    assert!(!requests[0].system().contains("<name>second<"));
}

#[test]
fn a_reload_and_a_rollback_leave_a_waiting_message_as_it_was_admitted() {
    let (home, model) = (TestHome::offline(), Model::new());
    home.install(&home.package("notes").saying("Old way."));
    home.install(&home.package("notes").saying("New way."));
    let _gateway = home.gateway();
    let change = meanwhile(|| {
        home.run(["skills", "rollback", "notes"]).success();
        home.install(&home.package("latecomer"));
        home.run(["skills", "reload"]).success();
    });
    let script = [change, status(429, "wait"), read(&entry(&home, "notes")), say("ok")];

    let (_, during) = model.chat(&home, &["-p", "/skill:notes"], script);
    let (_, after) = model.chat(&home, &["--resume=last", "-p", "/skill:notes"], [say("ok")]);

    assert_eq!(during[0].body, during[1].body);
    assert_eq!(during[0].system(), during[2].system());
    assert!(during[2].system().contains("New way.") && during[2].last("user").contains("New way."));
    assert!(after[0].system().contains("latecomer") && after[0].last("user").contains("Old way."));
    let admissions = trail(&home)["admissions"].take();
    let number = |pointer: &str| admissions.pointer(&format!("{pointer}/revision/number")).cloned();
    let numbers = ["/0/catalog/0", "/0/files/0", "/0/files/1", "/1/catalog/1"].map(number);
    assert_eq!(numbers, [2, 2, 1, 1].map(|it| Some(it.into())));
}

#[test]
fn a_conversations_change_is_credited_to_it_and_an_open_chat_locks_out_no_command() {
    let (home, model) = with_notes();
    let install = meanwhile(|| drop(home.install(&home.package("mail"))));
    let script = [install, call("skill_manage", addition("More.")), say("ok")];

    let (run, _) = model.chat(&home, &["--json", "-p", "hi"], script);

    let id = run.success().json()["conversation"].take();
    let trail = home.json(["audit", "log", "--conversation", &id.as_str().unwrap()[..5]]);
    let operations = trail["operations"].as_array().unwrap();
    assert_eq!(operations.len(), 1);
    assert_eq!(operations[0]["actor"]["channel"], "conversation");
    assert_eq!(operations[0]["actor"]["via"], id);
    assert_eq!(run.json()["changes"][0]["operation"], operations[0]["id"]);
    assert!(run.stderr.contains("To undo: anyy skills rollback --revision v1 notes"));
}
