//! `REPORT.txt`. A verifier writes it again and compares, so its every byte is part of the
//! format: a change here is a new format.

use std::fmt::{self, Write as _};
use std::io::Write;

use anyy_store::{Actor, Change, RevisionId, SkillState};
use serde::Serialize;

use super::{Absences, Absent, Chain, Source};
use crate::Result;

/// What starts the line of each withheld blob, before its ID.
pub(super) const WITHHELD: &str = "withheld ";

const SCOPE: &str = "\
This is the record of one profile's managed skills. Skills that an agent found
elsewhere, and local files such as .env, are outside it. Names and times are as
the recording machine gave them. A hand edit shows only once a later change has
found it, so any made since a skill's last change are not here.
";

/// Text that a user chose. It can neither end its line, nor hide or reorder what is around it.
struct Quoted<'a>(&'a str);

pub(super) fn write(
    out: &mut dyn Write,
    source: &mut impl Source,
    chain: &Chain,
    absences: &Absences,
) -> Result<()> {
    let (head, count) = (chain.head(), chain.operations.len());
    write!(out, "anyy report 1\n\nHead: {head}\nOperations: {count}\n\n{SCOPE}")?;

    heading(out, "In force at the head", chain.in_force().count())?;
    for (name, id) in chain.in_force() {
        writeln!(out, "{name} {}", state(chain, chain.skills[name].state))?;
        writeln!(out, "  revision {id}\n  tree {}", chain.revisions[&id].tree)?;
    }

    heading(out, "Periods with unrecorded edits", chain.periods.len())?;
    for period in &chain.periods {
        let point =
            |index: usize| format!("operation {} ({})", index + 1, chain.operations[index].1);
        let from = period.from.map_or("the start".into(), point);
        writeln!(out, "{} from {from} to {}", period.name, point(period.to))?;
        if let Some(id) = period.recorded_as {
            let revision = source.revision(id)?;
            writeln!(out, "  then recorded as v{}", revision.number)?;
            for (path, time) in &revision.modified {
                writeln!(out, "  {} last modified {time}", Quoted(path.as_str()))?;
            }
        }
    }

    for (title, label, list) in
        [("Purged", "purged ", &absences.purged), ("Withheld", WITHHELD, &absences.withheld)]
    {
        heading(out, title, list.len())?;
        for Absent { blob, name, number, path } in list {
            writeln!(out, "{label}{blob} {name} v{number} {}", Quoted(path.as_str()))?;
        }
    }

    heading(out, "Timeline", count)?;
    let mut told = std::collections::HashSet::new();
    for (index, (id, time)) in chain.operations.iter().enumerate() {
        let operation = source.operation(*id)?;
        writeln!(out, "{}. {time} by {}\n  operation {id}", index + 1, actor(&operation.actor))?;
        if let Some(message) = &operation.message {
            writeln!(out, "  message {}", Quoted(message))?;
        }
        for change in &operation.changes {
            write_change(out, chain, change)?;
            for id in [change.snapshot, change.state.revision].into_iter().flatten() {
                if told.insert(id) {
                    write_revision(out, source, id)?;
                }
            }
        }
    }
    Ok(())
}

fn heading(out: &mut dyn Write, title: &str, count: usize) -> Result<()> {
    Ok(write!(out, "\n== {title} ==\n\n{}", if count == 0 { "None.\n" } else { "" })?)
}

fn write_change(out: &mut dyn Write, chain: &Chain, change: &Change) -> Result<()> {
    write!(out, "  {} {}", change.name, word(change.action))?;
    if let Some(path) = &change.path {
        write!(out, " {}", Quoted(path.as_str()))?;
    }
    writeln!(out, ": {}", state(chain, change.state))?;
    Ok(change.purged.iter().try_for_each(|blob| writeln!(out, "    erased {blob}"))?)
}

fn write_revision(out: &mut dyn Write, source: &mut impl Source, id: RevisionId) -> Result<()> {
    let revision = source.revision(id)?;
    write!(out, "    new v{} {} {id}", revision.number, word(revision.kind))?;
    if let Some(origin) = &revision.origin {
        write!(out, " from {}", Quoted(&origin.file))?;
    }
    Ok(writeln!(out)?)
}

fn state(chain: &Chain, state: SkillState) -> String {
    let number = state.revision.map(|id| format!("v{}", chain.revisions[&id].number));
    let words = [
        number.as_deref().or(Some("unmanaged")),
        state.removed.then_some("removed"),
        Some(if state.disabled { "disabled" } else { "enabled" }),
        state.protected.then_some("protected"),
    ];
    words.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

fn actor(Actor { user, host, channel, via }: &Actor) -> String {
    let via = via.as_ref().map(|via| format!(" {}", Quoted(via))).unwrap_or_default();
    format!("{} on {} through {}{via}", Quoted(user), Quoted(host), word(channel))
}

/// An action, a kind or a channel, as history itself spells it.
pub(crate) fn word(value: impl Serialize) -> String {
    serde_json::to_string(&value).unwrap_or_default().replace('"', "")
}

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        for c in self.0.chars() {
            // Ranges, and not Unicode's categories, which change from one version to the next.
            match u32::from(c) {
                0x22 | 0x5c => write!(f, "\\{c}")?,
                code @ (0..=0x1f
                | 0x7f..=0x9f
                | 0x61c
                | 0x200b..=0x200f
                | 0x2028..=0x202e
                | 0x2060..=0x206f
                | 0xfeff
                | 0xe0000..=0xe007f) => write!(f, "\\u{{{code:x}}}")?,
                _ => f.write_char(c)?,
            }
        }
        f.write_char('"')
    }
}
