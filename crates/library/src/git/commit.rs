//! The text of an operation's commit, and what can be read back from it.

use std::fmt::Write;
use std::io;

use anyy_store::{Action, Actor, Operation, OperationId, TreeId};
use gix_hash::ObjectId;
use gix_object::bstr::{BStr, ByteSlice};
use gix_object::{CommitRef, WriteTo};

use crate::Locked;
use crate::audit::word;

const OPERATION: &str = "Anyy-Operation: ";
const SKILL: &str = "Anyy-Skill: ";

/// One change of an operation, and the state in which it left a managed skill.
pub(super) struct Step {
    pub(super) action: Action,
    pub(super) name: String,
    pub(super) after: Option<(u64, Locked)>,
}

pub(super) fn text(
    (id, operation): &(OperationId, Operation),
    steps: &[Step],
    root: ObjectId,
    parent: Option<ObjectId>,
) -> io::Result<Vec<u8>> {
    let (root, parent) = (root.to_string(), parent.map(|id| id.to_string()));
    let (signature, message) = (signature(operation), message(*id, operation, steps));
    let commit = CommitRef {
        tree: root.as_str().into(),
        parents: parent.iter().map(BStr::new).collect(),
        author: signature.as_str().into(),
        committer: signature.as_str().into(),
        encoding: None,
        message: message.as_str().into(),
        extra_headers: vec![],
    };
    let mut text = vec![];
    commit.write_to(&mut text)?;
    Ok(text)
}

/// Git has no time before 1970, and no way to quote `<` or `>` in a name.
fn signature(Operation { time, actor, .. }: &Operation) -> String {
    let safe = |text: &str| match text.trim() {
        "" => "unknown".to_owned(),
        text => one_line(text).replace(['<', '>'], "\u{fffd}"),
    };
    let (user, host) = (safe(&actor.user), safe(&actor.host));
    format!("{user} <{user}@{host}> {} +0000", time.timestamp().as_second().max(0))
}

/// The trailers are the last paragraph, so nothing in the user's message can pass for one.
fn message(id: OperationId, operation: &Operation, steps: &[Step]) -> String {
    let mut text = summary(steps);
    if let Some(message) = &operation.message {
        let lines: Vec<String> = message.lines().map(one_line).collect();
        let _ = write!(text, ": {}", lines.join("\n"));
    }
    let Actor { channel, via, .. } = &operation.actor;
    let via = via.as_ref().map(|via| format!(" {}", one_line(via))).unwrap_or_default();
    let _ = writeln!(text, "\n\n{OPERATION}{id}\nAnyy-Time: {}", operation.time);
    let _ = writeln!(text, "Anyy-Channel: {}{via}", word(channel));
    for Step { action, name, after } in steps {
        let _ = match after {
            Some((number, locked)) => writeln!(text, "{SKILL}{} v{number} {locked}", word(action)),
            None => writeln!(text, "{SKILL}{} - {name}", word(action)),
        };
    }
    text
}

fn summary(steps: &[Step]) -> String {
    let Some(first) = steps.first() else { return "no change".into() };
    let mut text = format!("{} {}", word(first.action).replace('_', " "), first.name);
    if let Some((number, _)) = first.after {
        let _ = write!(text, " v{number}");
    }
    if steps.len() > 1 {
        let _ = write!(text, " and {} more", steps.len() - 1);
    }
    text
}

/// Git refuses a NUL, and prints the other characters that act on a terminal as they are.
fn one_line(text: &str) -> String {
    let is_reordering = |c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.replace(|c: char| c.is_control() && c != '\t' || is_reordering(c), "\u{fffd}")
}

/// The operation that a commit's message says it stands for.
pub(super) fn operation_claimed(message: &BStr) -> Option<OperationId> {
    trailers(message, OPERATION).next()?.parse().ok()
}

/// The trees that a commit's message says it has in force.
pub(crate) fn trees_claimed(message: &BStr) -> impl Iterator<Item = TreeId> {
    let in_force = trailers(message, SKILL).filter(|line| !line.ends_with(" removed"));
    in_force.filter_map(|line| line.split(' ').nth(3)?.parse().ok())
}

fn trailers<'a>(message: &'a BStr, key: &'a str) -> impl Iterator<Item = &'a str> {
    let last = message.to_str().ok().and_then(|text| text.rsplit("\n\n").next());
    last.unwrap_or_default().lines().filter_map(move |line| line.strip_prefix(key))
}
