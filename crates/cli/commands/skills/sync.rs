use std::path::PathBuf;

use anyy_library::{
    ChangeView, CheckLock, Drift, Effect, LockChecked, Locked, Mismatch, SyncToLock,
};

use crate::commands::{Ran, Reason};
use crate::context::Context;
use crate::failure::Exit;
use crate::output::style::{CAUTION, PLAIN, STRONG};
use crate::output::{Terminal, Text, outcome, phrases};

#[derive(clap::Args)]
#[command(after_help = "\
A sync is one operation: all of it, or none. Hand edits are saved in history first. Skills that \
the lock does not name are left alone.

Example:
  anyy skills sync skills.lock --from ./team-skills
  anyy skills sync skills.lock --check")]
pub(crate) struct Arguments {
    /// A file that `anyy skills lock` wrote
    #[arg(value_name = "LOCKFILE")]
    lock: PathBuf,
    #[command(flatten)]
    mode: Mode,
    #[command(flatten)]
    reason: Reason,
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
struct Mode {
    /// Where the files are: an export, a clone of a Git export, or a folder of ZIPs
    #[arg(long, value_name = "SOURCE")]
    from: Option<PathBuf>,
    /// Change nothing; print what differs, hand edits included, and exit 1 if anything does
    #[arg(long)]
    check: bool,
}

impl Arguments {
    pub(super) fn run(self, context: &Context, terminal: &mut Terminal) -> Ran {
        let Self { lock, mode, reason } = self;
        let Some(from) = mode.from else {
            let checked = context.client.send(CheckLock { lock })?;
            let exit = if checked.matches { Exit::Done } else { Exit::Refused };
            terminal.show(checked, print_check);
            return Ok(exit);
        };
        let request = SyncToLock { lock, from, message: reason.message };
        Ok(outcome::show_and_sum_up(terminal, context.client.send(request)?, count_unchanged))
    }
}

/// A lock names many skills and a sync changes few, so the rest get one line between them.
fn count_unchanged(changes: &mut Vec<ChangeView>) -> Option<Text> {
    let unchanged = changes.extract_if(.., |it| it.action == Effect::Unchanged).count();
    let line = Text::plain(format!("{} unchanged", phrases::count(unchanged, "skill")));
    (unchanged > 0 || changes.is_empty()).then_some(line)
}

fn print_check(terminal: &mut Terminal, checked: LockChecked) {
    for drift in &checked.skills {
        terminal.line(Text::of(STRONG, &drift.name));
        for &mismatch in &drift.differences {
            terminal.line(Text::plain("  ").and(CAUTION, describe(drift, mismatch)));
        }
        if let Some(edits) = &drift.edits {
            super::status::print_paths(terminal, edits);
        }
    }
    let all = phrases::count(checked.checked, "skill");
    terminal.line(Text::plain(match checked.skills.len() {
        0 => format!("No differences from the lock, in {all}"),
        differing => format!("Differences from the lock in {differing} of {all}"),
    }));
    if !checked.unlisted.is_empty() {
        let names: Vec<&str> = checked.unlisted.iter().map(|name| name.as_str()).collect();
        terminal.line(Text::plain("Not in the lock: ").and(PLAIN, names.join(", ")));
    }
    if !checked.matches {
        terminal.hint("with `--from SOURCE` in place of `--check`, they are made to match");
    }
}

fn describe(Drift { locked, actual, .. }: &Drift, mismatch: Mismatch) -> String {
    let tree = |it: Option<&Locked>| it.and_then(|it| it.tree).map(|id| id.short());
    let phrase = match mismatch {
        Mismatch::Tree => {
            let [here, there] =
                [actual.as_ref(), Some(locked)].map(|it| tree(it).unwrap_or_default());
            return format!("has tree {here}, and the lock has {there}");
        }
        Mismatch::NotInstalled => "is not installed",
        Mismatch::NotRemoved if actual.as_ref().is_some_and(|it| !it.removed) => {
            "is installed, and the lock has it removed"
        }
        Mismatch::NotRemoved => {
            "is a folder that anyy does not manage, and the lock has it removed"
        }
        Mismatch::Enabled if locked.enabled => "is disabled, and the lock has it enabled",
        Mismatch::Enabled => "is enabled, and the lock has it disabled",
        Mismatch::Protected if locked.protected => {
            "is not protected, and the lock has it protected"
        }
        Mismatch::Protected => "is protected, and the lock does not have it so",
        Mismatch::Edits => "has hand edits",
    };
    phrase.to_owned()
}
