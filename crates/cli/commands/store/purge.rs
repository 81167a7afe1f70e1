use anyy_library::{Erasure, PlanPurge, Purge, some_of};
use indicatif::HumanBytes;

use crate::commands::{Ran, Reason};
use crate::context::Context;
use crate::failure::Failure;
use crate::output::erasure::{not_cleaned, set_aside};
use crate::output::style::{CAUTION, FAINT, PLAIN, STRONG};
use crate::output::{Terminal, Text, outcome, phrases};

#[derive(clap::Args)]
#[command(after_help = "\
It shows what it will erase, and asks first. Every revision keeps its ID, so exports still \
verify, but one that had the content can no longer be made current. The purge is logged.

Example:
  anyy store purge deploy config/keys.txt
  anyy store purge deploy config/keys.txt --revision v3 --yes -m \"leaked key\"")]
pub(crate) struct Arguments {
    /// The skill
    name: String,
    /// The file, within the skill
    file_path: String,
    /// Only this revision's version [default: every version that is not current]
    #[arg(long, value_name = "REV")]
    revision: Option<String>,
    /// Do not ask
    #[arg(short, long)]
    yes: bool,
    #[command(flatten)]
    reason: Reason,
}

impl Arguments {
    pub(super) fn run(self, context: &Context, terminal: &mut Terminal) -> Ran {
        let revision = self.revision.map(|text| context.rev(&text)).transpose()?;
        let of = PlanPurge { name: self.name, path: self.file_path, revision };
        let plan = context.client.send(of.clone())?;
        if !self.yes && !plan.versions.is_empty() {
            confirm(terminal, &plan)?;
        }
        let request = Purge { of, approved: plan.blobs(), message: self.reason.message };
        let purged = context.client.send(request)?;
        terminal.has_changed = purged.outcome.operation.is_some();
        let exit = outcome::exit(&purged.outcome);
        terminal.show(purged, |terminal, purged| {
            print(terminal, &purged.erased, self.yes);
            outcome::notices(terminal, &purged.outcome);
        });
        Ok(exit)
    }
}

fn confirm(terminal: &mut Terminal, plan: &Erasure) -> Result<(), Failure> {
    if !terminal.can_ask() {
        let users: Vec<_> = plan.versions.iter().flat_map(|it| &it.used_by).collect();
        let what = if users.is_empty() { plan.path.to_string() } else { some_of(&users) };
        let message = format!("this would erase {what} for good, and cannot ask you first");
        return Err(Failure::new("needs_confirmation", message, "add `--yes` to erase it"));
    }
    // Beside the question, so that both are seen wherever stdout goes.
    let headline = headline("This will erase ", plan).and(PLAIN, ", for good:");
    for line in [headline].into_iter().chain(erased(plan)) {
        terminal.stderr().line(&line);
    }
    match terminal.confirm("Erase?") {
        true => Ok(()),
        false => Err(Failure::new("declined", "nothing was erased", "answer `y` to erase it")),
    }
}

fn headline(verb: &str, erasure: &Erasure) -> Text {
    let versions = phrases::count(erasure.versions.len(), "version");
    Text::plain(format!("{verb}{versions} of {} in ", erasure.path)).and(STRONG, &erasure.name)
}

fn erased(erasure: &Erasure) -> Vec<Text> {
    let mut lines = vec![];
    for version in &erasure.versions {
        let mut users = super::revisions(&version.used_by);
        if users.is_empty() {
            users.push(Text::plain("a late edit in a folder that was replaced"));
        }
        let size = format!(" {:>10}  ", HumanBytes(version.size).to_string());
        let mut start = Text::of(CAUTION, format!("  {}", version.blob.short())).and(FAINT, size);
        for user in users {
            let blank = Text::plain(" ".repeat(start.width()));
            lines.push(std::mem::replace(&mut start, blank).then(user));
        }
    }
    lines.extend(set_aside(&erasure.set_aside));
    lines
}

fn print(terminal: &mut Terminal, erasure: &Erasure, is_news: bool) {
    if erasure.versions.is_empty() {
        let text = Text::plain(format!("Already purged: {} in ", erasure.path));
        terminal.line(text.and(STRONG, &erasure.name));
    } else {
        terminal.line(headline("Purged ", erasure));
        erased(erasure).into_iter().filter(|_| is_news).for_each(|line| terminal.line(line));
    }
    not_cleaned(terminal, super::revisions(&erasure.spared), &erasure.not_cleaned);
}
