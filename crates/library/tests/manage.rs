//! The parts of `skill_manage` that no MCP client can reach: reviews, and repeated requests.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use std::path::PathBuf;
use std::sync::mpsc;

use anyy_library::{
    Actor, Caller, Channel, Client, Manage, ManageArguments, ManageResult, Outcome, Pack, Profile,
    Reload, RequestId, Result, SetProtected,
};
use serde_json::{Value, json};

const NOTES: &str = "---\nname: notes\ndescription: Take notes\n---\none\ntwo\n";

/// A profile that has the skill `notes`.
struct Home(tempfile::TempDir);

impl Home {
    fn new() -> Self {
        let home = Self(tempfile::tempdir().unwrap());
        let create = json!({ "action": "create", "name": "notes", "content": NOTES });
        manage(&home.client(Channel::Conversation, None), create).unwrap();
        home
    }

    fn client(&self, channel: Channel, request: Option<&str>) -> Client {
        let actor = Actor { user: "user".into(), host: "host".into(), channel, via: None };
        let request = request.map(|it| RequestId(it.into()));
        let caller = Caller { request, ..Caller::new(actor, self.0.path().into()) };
        Client::new(Profile::new(self.0.path(), "default").unwrap(), caller)
    }

    fn entry_file(&self) -> PathBuf {
        self.0.path().join("profiles/default/skills/notes/SKILL.md")
    }
}

fn manage(client: &Client, arguments: Value) -> Result<Outcome> {
    let result = client.send(Manage { arguments: ManageArguments::parse(arguments)? })?;
    Ok(result.outcome().unwrap().clone())
}

fn patch(from: &str, to: &str) -> Value {
    json!({ "action": "patch", "name": "notes", "old_string": from, "new_string": to })
}

#[test]
fn a_review_neither_installs_nor_uninstalls_nor_touches_hand_edits() {
    let home = Home::new();
    let review = home.client(Channel::Review, None);
    let refusal = |arguments| manage(&review, arguments).unwrap_err().code().to_owned();

    manage(&review, patch("one", "1")).unwrap();
    assert_eq!(refusal(json!({ "action": "install", "path": "notes.zip" })), "not_in_review");
    assert_eq!(refusal(json!({ "action": "uninstall", "name": "notes" })), "not_in_review");

    let edited = format!("{NOTES}mine\n");
    fs_err::write(home.entry_file(), &edited).unwrap();
    assert_eq!(refusal(patch("two", "2")), "has_edits");
    assert_eq!(refusal(json!({ "action": "rollback", "name": "notes" })), "has_edits");
    assert_eq!(fs_err::read_to_string(home.entry_file()).unwrap(), edited);

    let outcome = manage(&home.client(Channel::Conversation, None), patch("two", "2")).unwrap();
    assert_eq!(Vec::from_iter(outcome.changes.iter().map(|it| it.number)), [Some(3), Some(4)]);
    assert_eq!(fs_err::read_to_string(home.entry_file()).unwrap(), edited.replace("two", "2"));

    manage(&home.client(Channel::Mcp, None), json!({ "action": "uninstall", "name": "notes" }))
        .unwrap();
    assert_eq!(refusal(json!({ "action": "rollback", "name": "notes" })), "not_in_review");
}

#[test]
fn a_repeated_request_gets_its_first_outcome_though_it_would_now_be_refused() {
    let home = Home::new();
    let user = home.client(Channel::Cli, None);
    let targets = vec!["notes".into()];
    user.send(Pack { targets, revision: None, output: "notes.zip".into() }).unwrap();
    let install =
        json!({ "action": "install", "path": "notes.zip", "force": true, "reload": false });
    let send_both = || {
        [("a", patch("one", "1")), ("b", install.clone())]
            .map(|(id, it)| manage(&home.client(Channel::Conversation, Some(id)), it).unwrap())
            .map(|it| (it.operation.unwrap(), it.changes[0].number, it.reload))
    };

    let first = send_both();
    fs_err::remove_file(home.0.path().join("notes.zip")).unwrap();
    user.send(SetProtected { name: "notes".into(), protected: true, message: None }).unwrap();

    assert_eq!(send_both(), first);
    assert_eq!((first[1].1, first[1].2), (Some(3), Reload::Skipped));
}

#[test]
fn a_result_can_be_read_from_a_bare_outcome() {
    let outcome = manage(&Home::new().client(Channel::Mcp, None), patch("one", "1")).unwrap();

    let result: ManageResult = serde_json::from_value(json!(outcome)).unwrap();

    assert_eq!(json!(result), json!(outcome));
}

#[test]
fn the_schema_is_flat_and_describes_each_argument() {
    let schema = ManageArguments::schema();

    assert_eq!(schema["properties"]["action"]["enum"].as_array().unwrap().len(), 9);
    for (key, property) in schema["properties"].as_object().unwrap() {
        assert!(property["type"] == "string" || property["type"] == "boolean", "{key}");
        assert_ne!(property["description"], "", "{key}");
    }
}

#[test]
fn a_mistyped_name_is_looked_for_elsewhere_only_once() {
    let home = Home::new();
    let config = home.0.path().join("profiles/default/config.toml");
    fs_err::write(config, "[skills]\nroots = ['absent']").unwrap();
    let (tell, told) = mpsc::channel();
    let client = home.client(Channel::Mcp, None).on_notice(move |it| tell.send(it.code).unwrap());

    let refusal = manage(&client, json!({ "action": "uninstall", "name": "ntoes" })).unwrap_err();

    assert_eq!(refusal.hint(), "did you mean notes?");
    assert_eq!(Vec::from_iter(told.try_iter()), ["not_searched"]);
}
