use serde_json::{Value, json};

use crate::support::{ERAS, Era, Mcp, TestHome};

const LIST: &str = "skill://notes/list.md";

/// A client that has asked to hear of the listings, and of one file.
fn listening(home: &TestHome, era: Era) -> Mcp {
    let mut mcp = Mcp::start(home.command(["mcp"]), era);
    if era == Era::Session {
        mcp.ask("resources/subscribe", json!({ "uri": LIST }));
        return mcp;
    }
    let wanted = json!({
        "promptsListChanged": true, "resourcesListChanged": true, "resourceSubscriptions": [LIST],
    });
    mcp.send("subscriptions/listen", json!({ "notifications": wanted }));
    hear(&mut mcp, "subscriptions/acknowledged");
    mcp
}

#[track_caller]
fn hear(mcp: &mut Mcp, what: &str) -> Value {
    mcp.receive(|it| it["method"] == format!("notifications/{what}"))
}

#[test]
fn a_client_hears_of_changes_that_others_make_and_locks_nobody_out() {
    for is_resident in [false, true] {
        let home = TestHome::offline();
        home.install(&home.package("notes").file("list.md", "one"));
        let mut clients = ERAS.map(|era| listening(&home, era));
        let _gateway = is_resident.then(|| home.gateway());

        home.install(&home.package("other"));
        for mcp in &mut clients {
            hear(mcp, "prompts/list_changed");
            hear(mcp, "resources/list_changed");
            assert_eq!(mcp.ask("prompts/list", json!({}))["prompts"][1]["name"], "other");
        }

        home.edit("notes", "list.md", "two");
        for mut mcp in clients {
            assert_eq!(hear(&mut mcp, "resources/updated")["params"]["uri"], LIST);
            let rest = mcp.finish();
            assert!(!json!(rest).to_string().contains("list_changed"), "{rest:?}");
        }
    }
}

#[test]
fn hanging_up_ends_a_subscription_with_its_result() {
    let home = TestHome::new();

    let rest = listening(&home, Era::Stateless).finish();

    assert!(rest.iter().any(|it| it["result"].is_object()), "{rest:?}");
}
