//! How the same thing is put into words wherever it is printed.

use anyy_library::{Action, Actor, ChangeView, Channel, Effect, Label, Source, Time};
use jiff::tz::TimeZone;

use super::Text;
use super::style::{FAINT, PLAIN, REVISION};

pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub(crate) fn time(time: Time) -> String {
    TimeZone::system().to_datetime(time.timestamp()).strftime("%F %T").to_string()
}

pub(crate) fn actor(Actor { user, host, channel, via }: &Actor) -> String {
    let channel = match channel {
        Channel::Cli => return format!("{user}@{host}"),
        Channel::Dashboard => "dashboard",
        Channel::Mcp => "mcp",
        Channel::Conversation => "conversation",
        Channel::Review => "review",
    };
    let via = via.as_ref().map(|via| format!(" {via}")).unwrap_or_default();
    format!("{user}@{host} ({channel}{via})")
}

pub(crate) fn source(source: Source) -> &'static str {
    match source {
        Source::Managed => "managed",
        Source::Local => "local",
        Source::External => "external",
        Source::Bundled => "bundled",
    }
}

pub(crate) fn label(label: Label) -> Text {
    Text::of(REVISION, format!("v{}", label.number)).and(FAINT, format!(" ({})", label.id.short()))
}

/// What a change did, without the skill's name: `rolled back v3 -> v2`.
pub(crate) fn change(change: &ChangeView) -> Text {
    let version =
        |number: Option<u64>| Text::of(REVISION, number.map_or("?".into(), |it| format!("v{it}")));
    let (from, to) = (version(change.previous_number), version(change.number));
    let Effect::Did(action) = change.action else { return Text::plain("unchanged") };
    let (verb, versions) = match action {
        Action::Installed => ("installed ", to),
        Action::Replaced => ("replaced ", from.and(PLAIN, " -> ").then(to)),
        Action::RolledBack => ("rolled back ", from.and(PLAIN, " -> ").then(to)),
        Action::Restored => ("restored ", to),
        Action::Reset => ("reset to ", to),
        Action::Uninstalled => ("uninstalled ", from),
        Action::Saved => ("saved as ", to),
        Action::Edited if change.previous.is_none() => ("created as ", to),
        Action::Edited => ("edited ", from.and(PLAIN, " -> ").then(to)),
        Action::Synced => ("synced to ", to),
        Action::Rescued => ("was edited late", Text::default()),
        Action::Enabled => ("enabled", Text::default()),
        Action::Disabled => ("disabled", Text::default()),
        Action::Protected => ("protected", Text::default()),
        Action::Unprotected => ("unprotected", Text::default()),
        Action::Purged => ("purged ", change.path.as_ref().map(Text::plain).unwrap_or_default()),
    };
    let text = Text::plain(verb).then(versions);
    match change.snapshot {
        Some(_) => text.and(PLAIN, ", edits kept as ").then(version(change.snapshot_number)),
        None => text,
    }
}
