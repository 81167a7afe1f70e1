//! What a change did, and how to undo it.

use anyy_library::{Action, ChangeView, Effect, Label, Outcome, some_of};

use super::style::{ACCENT, FAINT, PLAIN, STRONG};
use super::{Terminal, Text, phrases};
use crate::failure::Exit;

pub(crate) fn show(terminal: &mut Terminal, outcome: Outcome) -> Exit {
    show_and_sum_up(terminal, outcome, |_| None)
}

/// [`show`], where a line of text may stand in for the changes that `sum_up` takes out.
pub(crate) fn show_and_sum_up(
    terminal: &mut Terminal,
    outcome: Outcome,
    sum_up: impl FnOnce(&mut Vec<ChangeView>) -> Option<Text>,
) -> Exit {
    terminal.has_changed = outcome.operation.is_some();
    let exit = exit(&outcome);
    terminal.show(outcome, |terminal, mut outcome| {
        let summary = sum_up(&mut outcome.changes);
        changes(terminal, &outcome.changes, outcome.operation.is_some());
        summary.into_iter().for_each(|line| terminal.line(line));
        notices(terminal, &outcome);
    });
    exit
}

pub(crate) fn exit(outcome: &Outcome) -> Exit {
    if outcome.is_complete() { Exit::Done } else { Exit::Unfinished }
}

/// The outcome's own notices, and one of a reload that failed.
pub(crate) fn notices(terminal: &mut Terminal, outcome: &Outcome) {
    terminal.notices(&phrases::folded(&outcome.notices, "link_blocked", |more| {
        format!("{more} more are not linked; `anyy skills link AGENT` says why of each")
    }));
    if let Some(cause) = &outcome.reload_error {
        let saved = if outcome.operation.is_some() { "the change is saved, but " } else { "" };
        terminal.stderr().notice(&format!("{saved}no catalog was reloaded: {cause}"));
        terminal.hint("a Gateway finds it when it starts, or at `anyy skills reload`");
    }
}

/// Many skills that are new get one line between them on how to undo that.
fn changes(terminal: &mut Terminal, changes: &[ChangeView], is_real: bool) {
    let ways = changes.iter().map(|change| match change.action {
        Effect::Did(action) if is_real => ways_back(change, action),
        _ => vec![],
    });
    let ways = Vec::from_iter(ways);
    let of_new = [("To undo".to_owned(), "uninstall".to_owned())];
    let new = ways.iter().filter(|it| **it == of_new).count();
    for (change, ways) in changes.iter().zip(&ways) {
        describe(terminal, change, is_real);
        for (purpose, arguments) in ways.iter().filter(|_| new <= phrases::FEW || *ways != of_new) {
            suggest(terminal, purpose, arguments, change.name.as_str());
        }
    }
    if new > phrases::FEW {
        suggest(terminal, &format!("To undo any of the {new} that are new"), "uninstall", "NAME");
    }
}

fn suggest(terminal: &mut Terminal, purpose: &str, arguments: &str, name: &str) {
    let command = format!("{} skills {arguments} {name}", terminal.stderr().command());
    terminal.line(Text::of(FAINT, format!("{purpose}: ")).and(ACCENT, command));
}

fn describe(terminal: &mut Terminal, change: &ChangeView, is_real: bool) {
    let label = |label: Option<Label>| label.map(phrases::label).unwrap_or_default();
    let (from, to) = (label(change.previous_label()), label(change.label()));
    let headline = |verb: &str| Text::plain(verb).and(STRONG, &change.name);
    let Effect::Did(action) = change.action else {
        let place = change.revision.map(|_| Text::plain("at ").then(to).and(PLAIN, ", "));
        let enabled = if change.enabled { "enabled" } else { "disabled" };
        let protected = if change.protected { "protected" } else { "not protected" };
        let line = headline("").and(PLAIN, " is unchanged: ").then(place.unwrap_or_default());
        return terminal.line(line.and(PLAIN, format!("{enabled}, {protected}")));
    };
    let files = phrases::count(change.files_changed.unwrap_or(0), "file");
    let changed = format!(", {files} changed");
    let edits = some_of(&change.edited);
    if !is_real {
        if !change.edited.is_empty() {
            terminal.line(Text::plain(format!("Would save your edits to {edits} in history")));
        }
        return terminal.line(match action {
            Action::Installed => headline("Would install ").and(PLAIN, format!(", {files}")),
            Action::Reset => headline("Would reset ").and(PLAIN, " to ").then(to),
            _ => headline("Would replace ").and(PLAIN, ": ").then(from).and(PLAIN, changed),
        });
    }
    if let Some(snapshot) = change.snapshot_label() {
        let what = if change.previous.is_some() {
            format!("your edits to {edits}")
        } else {
            "the folder that was in the way".into()
        };
        terminal.line(Text::plain(format!("Saved {what} as ")).then(phrases::label(snapshot)));
    }
    let moved = Text::plain(": ")
        .then(from.clone())
        .and(PLAIN, " -> ")
        .then(to.clone())
        .and(PLAIN, &changed);
    let arrived = Text::plain(' ').then(to.clone()).and(PLAIN, format!(", {files}"));
    terminal.line(match action {
        Action::Installed => headline("Installed ").then(arrived),
        Action::Restored => headline("Restored ").then(arrived),
        Action::Saved if change.previous.is_none() => {
            headline("Took over ").and(PLAIN, " as").then(arrived)
        }
        Action::Saved => headline("Saved ").then(moved),
        Action::Edited if change.previous.is_none() => headline("Created ").then(arrived),
        Action::Edited => headline("Edited ").then(moved),
        Action::Replaced => headline("Replaced ").then(moved),
        Action::Synced if change.previous.is_none() => {
            headline("Synced ").and(PLAIN, " to").then(arrived)
        }
        Action::Synced => headline("Synced ").then(moved),
        Action::RolledBack => headline("Rolled back ").then(moved),
        Action::Reset => headline("Reset ").and(PLAIN, " to ").then(to),
        Action::Uninstalled if change.previous.is_none() => headline("Uninstalled "),
        Action::Uninstalled => headline("Uninstalled ").and(PLAIN, ' ').then(from),
        Action::Enabled => headline("Enabled "),
        Action::Disabled => headline("Disabled "),
        Action::Protected => headline("Protected "),
        Action::Unprotected => headline("Unprotected "),
        _ => headline("").and(PLAIN, ": ").then(phrases::change(change)),
    });
}

/// Each a purpose, and the arguments of `anyy skills` that serve it.
pub(crate) fn ways_back(change: &ChangeView, action: Action) -> Vec<(String, String)> {
    let to = |number| format!("rollback --revision v{number}");
    let mut ways = vec![];
    if change.snapshot_number.is_some() && change.snapshot_unusable {
        ways.push(("To see what was saved".into(), "history --patch".into()));
    }
    if let Some(undo) = change.undo() {
        ways.push(("To undo".into(), undo.revision.map_or(undo.command.into(), to)));
    }
    ways.extend(match (action, change.usable_snapshot(), change.previous_number) {
        (Action::Saved, _, Some(previous)) => {
            Some((format!("To go back to v{previous}"), to(previous)))
        }
        (Action::Saved, ..) => Some(("To remove it".into(), "uninstall".into())),
        (Action::Reset, ..) | (_, None, _) | (.., None) => None,
        (_, Some(_), Some(previous)) => {
            Some((format!("For v{previous} without your edits"), to(previous)))
        }
    });
    ways
}
