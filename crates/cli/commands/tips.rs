//! Better advice than clap's own, for two common slips.

use clap::Subcommand;
use clap::error::{ContextKind, ContextValue};

use super::{audit, gateway, skills, store};

pub(crate) fn improve(mut error: clap::Error) -> clap::Error {
    let word = |kind| error.get(kind).map(ToString::to_string).unwrap_or_default();
    let (command, argument) = (word(ContextKind::InvalidSubcommand), word(ContextKind::InvalidArg));
    let groups = [
        ("skills", skills::Command::has_subcommand(&command)),
        ("audit", audit::Command::has_subcommand(&command)),
        ("store", store::Command::has_subcommand(&command)),
        ("gateway", gateway::Command::has_subcommand(&command)),
    ];
    let homes = groups.iter().filter(|(_, has_it)| *has_it);
    let meant: Vec<_> = homes.map(|(group, _)| format!("anyy {group} {command}")).collect();
    let is_revision = argument.strip_prefix('v').is_some_and(|it| it.parse::<u64>().is_ok());
    if !meant.is_empty() {
        error.insert(ContextKind::SuggestedSubcommand, ContextValue::Strings(meant));
    } else if is_revision && word(ContextKind::Usage).contains(" rollback ") {
        let tip = format!("to go to that revision, write '--revision {argument}'");
        error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
    }
    error
}
