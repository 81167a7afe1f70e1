//! `skill_manage`, as an MCP client calls it.

mod changes;
mod rules;
mod text;

use serde_json::{Value, json};

use crate::support::{Mcp, TestHome, files_in};

/// An action on the skill `notes`.
fn on_notes(action: &str, mut arguments: Value) -> Value {
    arguments["action"] = action.into();
    arguments["name"] = "notes".into();
    arguments
}

fn patch(path: &str, from: &str, to: &str) -> Value {
    on_notes("patch", json!({ "file_path": path, "old_string": from, "new_string": to }))
}

fn write(path: &str, content: &str) -> Value {
    on_notes("write_file", json!({ "file_path": path, "content": content }))
}

fn with(mut arguments: Value, key: &str, value: impl Into<Value>) -> Value {
    arguments[key] = value.into();
    arguments
}

/// Checks that a call is refused with `code` and changes nothing, and returns all that it said.
#[track_caller]
fn refused(home: &TestHome, mcp: &mut Mcp, code: &str, arguments: Value) -> String {
    let state = || {
        let log = fs_err::read(home.profile().join("store/log")).ok();
        (log, files_in(&home.profile().join("skills")), files_in(&home.profile().join("local")))
    };
    let before = state();
    let (is_error, result) = mcp.call(arguments);
    assert!(is_error && result["error"]["code"] == code, "{result}");
    assert!(state() == before, "a refused call changed the profile");
    let [message, hint] = ["message", "hint"].map(|it| result["error"][it].as_str().unwrap());
    assert!(
        !hint.contains("`--force") && !hint.contains("`--revision") && !hint.contains("`anyy "),
        "a model has no flags and no commands: {hint}"
    );
    format!("{message}\n{hint}")
}

fn read(home: &TestHome, path: &str) -> String {
    fs_err::read_to_string(home.checkout("notes").join(path)).unwrap()
}
