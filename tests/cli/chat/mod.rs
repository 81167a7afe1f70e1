//! `anyy chat` against a scripted model on loopback.

mod admission;
mod model;
mod refusals;
mod review;
mod storage;
mod terminal;
mod tools;
mod transport;

use serde_json::{Value, json};

use crate::support::TestHome;
use model::{Model, Step, call};

/// A home with the skill `notes`, whose text is "Take notes." and which links a template.
fn with_notes() -> (TestHome, Model) {
    let home = TestHome::new();
    home.install(&home.package("notes").saying("Take notes.").file("ref/template.md", "# Notes\n"));
    (home, Model::new())
}

fn entry(home: &TestHome, name: &str) -> String {
    home.checkout(name).join("SKILL.md").to_str().unwrap().to_owned()
}

fn configure(home: &TestHome, text: &str) {
    fs_err::create_dir_all(home.profile()).unwrap();
    fs_err::write(home.profile().join("config.toml"), text).unwrap();
}

fn read(path: &str) -> Step<'static> {
    call("read", json!({ "path": path }))
}

/// Adds a line to the body of `notes`, and would add it again if it were repeated.
fn addition(line: &str) -> Value {
    let (old, new) = ("\n\nTake notes.", format!("\n\nTake notes.\n{line}"));
    json!({ "action": "patch", "name": "notes", "old_string": old, "new_string": new })
}

/// All that is stored of conversations and reviews.
fn stored(home: &TestHome) -> String {
    let files = crate::support::files_in(&home.profile().join("conversations")).into_values();
    files.map(|(bytes, _)| String::from_utf8(bytes).unwrap()).collect()
}

fn trail(home: &TestHome) -> Value {
    home.json(["audit", "log", "--conversation", "last"])
}
