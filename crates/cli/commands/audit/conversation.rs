//! `audit log --conversation`: what each message and review had, and what it read.

use anyy_library::InForce;
use anyy_session::{Access, Seen, Tool, Trail, TrailEntry};

use crate::output::style::{CAUTION, FAINT, PLAIN, STRONG};
use crate::output::{Terminal, Text, phrases};

pub(super) fn print(terminal: &mut Terminal, trail: &Trail) {
    terminal.line(Text::plain("Conversation ").and(STRONG, &trail.conversation));
    let mut previous: &[InForce] = &[];
    for entry in &trail.admissions {
        terminal.line(Text::default());
        terminal.line(headline(entry));
        let mut rows = vec![("tools", Text::plain(&entry.selection))];
        match &entry.catalog[..] {
            [] => rows.push(("catalog", Text::of(FAINT, "none"))),
            same if same == previous => rows.push(("catalog", Text::of(FAINT, "the same"))),
            catalog => rows.extend(catalog.iter().map(|skill| ("catalog", offered(skill)))),
        }
        previous = &entry.catalog;
        rows.extend(entry.expansion_error.iter().map(|it| ("failed", Text::prose(CAUTION, it))));
        rows.extend(entry.files.iter().map(file));
        for (label, text) in rows {
            terminal.line(Text::of(FAINT, format!("  {label:9}")).then(text));
        }
    }
    terminal.line(Text::default());
    let note =
        "A catalog gives the revisions that were current. Only a content ID shows what was read.";
    terminal.line(Text::of(FAINT, note));
    if trail.admissions.iter().any(|it| it.review.is_none() && it.selection.has(Tool::Bash)) {
        terminal.line(Text::of(FAINT, "What `bash` read or wrote was not seen."));
    }
    terminal.line(Text::default());
    terminal.notices(&trail.notices);
}

fn headline(entry: &TrailEntry) -> Text {
    let what = match &entry.review {
        Some(id) => format!("Review {id}"),
        None => format!("Message {}", entry.message),
    };
    let facts = format!("  {}  {}", phrases::time(entry.time), entry.model.name);
    Text::of(STRONG, what).and(FAINT, facts)
}

fn offered(skill: &InForce) -> Text {
    let unmanaged = || Text::of(FAINT, format!("not managed, {}", skill.location));
    Text::plain(format!("{} ", skill.name))
        .then(skill.revision.map_or_else(unmanaged, phrases::label))
}

fn file(seen: &Seen) -> (&'static str, Text) {
    let label = match seen.access {
        Access::Invoked => "/skill:",
        Access::Read => "read",
        Access::Written => "wrote",
    };
    let text = Text::plain(format!("{}/{}, content ", seen.name, seen.path));
    let text = text.and(CAUTION, seen.content.short());
    (
        label,
        match seen.revision {
            Some(revision) => text.and(PLAIN, ", as in ").then(phrases::label(revision)),
            None => text.and(PLAIN, ", edited or not managed"),
        },
    )
}
