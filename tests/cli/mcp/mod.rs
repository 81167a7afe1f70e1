//! `anyy mcp`, in both versions of the protocol.

mod notifications;
mod skills;

use std::time::Duration;

use rustix::fs::{FlockOperation, flock};
use serde_json::json;

use crate::support::{ERAS, Era, Mcp, TestHome, skill_md};

#[test]
fn both_versions_have_the_tool_and_the_extension_and_record_the_clients_name() {
    for era in ERAS {
        let home = TestHome::new();
        let mut mcp = Mcp::start(home.command(["--json", "mcp"]), era);
        match era {
            Era::Session => assert_eq!(mcp.greeting["protocolVersion"], "2025-11-25"),
            Era::Stateless => {
                assert!(mcp.greeting["supportedVersions"].to_string().contains("2026-07-28"));
            }
        }
        let extensions = &mcp.greeting["capabilities"]["extensions"];
        assert!(extensions["io.modelcontextprotocol/skills"].is_object());

        let tools = mcp.ask("tools/list", json!({}))["tools"].take();
        mcp.manage(json!({ "action": "create", "name": "a", "content": skill_md("a", "new") }));

        assert_eq!((&tools[0]["name"], tools.get(1)), (&json!("skill_manage"), None));
        assert_eq!(home.operations()[0]["actor"]["via"], "test-agent");
        mcp.finish();
    }
}

#[test]
fn a_read_only_server_serves_skills_and_no_tool() {
    let home = TestHome::new();
    home.install(&home.package("notes"));
    for era in ERAS {
        let mut mcp = Mcp::start(home.command(["mcp", "--read-only"]), era);
        let arguments = json!({ "action": "uninstall", "name": "notes" });

        let error =
            mcp.fails("tools/call", json!({ "name": "skill_manage", "arguments": arguments }));

        assert_eq!(error["code"], -32602);
        assert_eq!(mcp.ask("tools/list", json!({}))["tools"], json!([]));
        assert_eq!(mcp.ask("prompts/list", json!({}))["prompts"][0]["name"], "notes");
    }
}

#[test]
fn a_line_that_is_no_message_does_not_end_the_server() {
    let home = TestHome::new();
    let mut mcp = home.mcp();

    mcp.write("not JSON");

    assert_eq!(mcp.fails("skills/list", json!({ "cursor": "?" }))["code"], -32602);
    mcp.finish();
}

#[test]
#[ignore = "slow: outwaits the MCP library"]
fn calls_that_wait_when_the_input_ends_are_made_and_answered() {
    let home = TestHome::offline();
    home.install(&home.package("notes"));
    let mut mcp = home.mcp();
    let owner = fs_err::File::open(home.profile().join("lock")).unwrap();
    flock(&owner, FlockOperation::LockExclusive).unwrap();
    for path in ["a", "b", "c"] {
        let write =
            json!({ "action": "write_file", "name": "notes", "file_path": path, "content": "" });
        mcp.send("tools/call", json!({ "name": "skill_manage", "arguments": write }));
    }
    std::thread::spawn(move || {
        // Longer than the MCP library waits by itself.
        std::thread::sleep(Duration::from_millis(6500));
        drop(owner);
    });

    let rest = mcp.finish();

    assert_eq!(rest.iter().filter(|it| it["result"]["isError"] == false).count(), 3, "{rest:?}");
    assert_eq!(home.revisions("notes").len(), 4);
}

#[test]
fn a_client_that_says_nothing_leaves_no_trace() {
    let home = TestHome::offline();

    assert_eq!(home.run(["mcp"]).success().stdout, "");

    assert!(!home.profile().exists());
}
