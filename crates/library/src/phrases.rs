//! How the same thing is put into words, in a terminal and in a browser.

use std::collections::{HashMap, HashSet};
use std::fmt::Display;
use std::path::Path;

use crate::{
    Absence, Action, Actor, ChangeView, Channel, Effect, FileFacts, Finding, FindingKind, Findings,
    Kind, Listed, RevisionView, Source,
};

/// Part of a phrase, which each interface dresses in its own way.
pub enum Piece<'a> {
    Words(&'a str),
    Version(String),
    Arrow,
}

/// One heading of an inspection.
pub struct Topic<'a> {
    pub title: &'static str,
    pub needs_care: bool,
    /// Each thing at its first place, and how many places it has. The entry file comes first,
    /// then scripts.
    pub things: Vec<(&'a Finding, usize)>,
}

/// `1 file`, `2 files`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The first few of a list, and a count of the rest.
pub fn some_of(items: &[impl Display]) -> String {
    const SHOWN: usize = 3;
    let shown: Vec<String> = items.iter().take(SHOWN).map(ToString::to_string).collect();
    match items.len().saturating_sub(SHOWN) {
        0 => shown.join(", "),
        rest => format!("{} and {rest} more", shown.join(", ")),
    }
}

/// How a suggested command starts, to reach a `profile` that has to be named.
pub fn command(profile: Option<&str>) -> String {
    profile.map_or("anyy".into(), |name| format!("anyy --profile {name}"))
}

/// Has each command that `message` suggests start as [`command`] says.
pub fn for_profile(message: &str, profile: Option<&str>) -> String {
    message.replace("`anyy ", &format!("`{} ", command(profile)))
}

/// A path as it must be typed in a command that is suggested.
pub(crate) fn shell_word(path: &Path) -> String {
    let text = path.to_string_lossy();
    shlex::try_quote(&text).unwrap_or_default().into_owned()
}

/// [`shell_word`] for a folder, so that it is not taken for a skill's name.
pub(crate) fn folder_argument(folder: &Path) -> String {
    let is_plainly_a_path = folder.to_string_lossy().starts_with(['.', '/']);
    shell_word(&Path::new(if is_plainly_a_path { "" } else { "." }).join(folder))
}

/// `user@host`, with the channel unless that is the command line.
pub fn actor(Actor { user, host, channel, via }: &Actor) -> String {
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

/// Where a skill comes from, in a word.
pub fn source(source: Source) -> &'static str {
    match source {
        Source::Managed => "managed",
        Source::Local => "local",
        Source::External => "external",
        Source::Bundled => "bundled",
    }
}

/// All that is out of the ordinary about a skill, each in a word.
pub fn states(skill: &Listed) -> impl Iterator<Item = &'static str> + use<> {
    let states = [
        (skill.removed, "removed"),
        (!skill.enabled, "disabled"),
        (skill.protected, "protected"),
        (!skill.trusted, "untrusted"),
        (skill.shadowed, "shadowed"),
        (skill.problem.is_some() && !skill.shadowed, "broken"),
    ];
    states.into_iter().filter_map(|(holds, word)| holds.then_some(word))
}

/// What a change did, without the skill's name: `rolled back v3 -> v2`.
pub fn change(change: &ChangeView) -> Vec<Piece<'_>> {
    use Piece::{Arrow, Version, Words};
    let version = |number: Option<u64>| Version(number.map_or("?".into(), |it| format!("v{it}")));
    let (from, to) = (version(change.previous_number), version(change.number));
    let Effect::Did(action) = change.action else { return vec![Words("unchanged")] };
    let mut pieces = match action {
        Action::Installed => vec![Words("installed "), to],
        Action::Replaced => vec![Words("replaced "), from, Arrow, to],
        Action::RolledBack => vec![Words("rolled back "), from, Arrow, to],
        Action::Restored => vec![Words("restored "), to],
        Action::Reset => vec![Words("reset to "), to],
        Action::Uninstalled => vec![Words("uninstalled "), from],
        Action::Saved => vec![Words("saved as "), to],
        Action::Edited if change.previous.is_none() => vec![Words("created as "), to],
        Action::Edited => vec![Words("edited "), from, Arrow, to],
        Action::Synced => vec![Words("synced to "), to],
        Action::Rescued => vec![Words("was edited late")],
        Action::Enabled => vec![Words("enabled")],
        Action::Disabled => vec![Words("disabled")],
        Action::Protected => vec![Words("protected")],
        Action::Unprotected => vec![Words("unprotected")],
        Action::Purged => {
            vec![Words("purged "), Words(change.path.as_ref().map_or("", |it| it.as_str()))]
        }
    };
    if change.snapshot.is_some() {
        pieces.extend([Words(", edits kept as "), version(change.snapshot_number)]);
    }
    pieces
}

/// How a revision came about.
pub fn making(revision: &RevisionView) -> String {
    let actor = actor(&revision.actor);
    let from = revision.origin.as_ref().map(|it| format!(" from {}", it.file)).unwrap_or_default();
    match revision.kind {
        Kind::Install => format!("installed{from} by {actor}"),
        Kind::Sync => format!("synced{from} by {actor}"),
        Kind::Edit if revision.parent.is_none() => format!("created by {actor}"),
        Kind::Edit => format!("edited by {actor}"),
        Kind::Save => format!("hand edits, author unknown, saved by {actor}"),
        Kind::Snapshot => format!("snapshot of hand edits, author unknown, kept by {actor}"),
    }
}

/// Why a file's content is not in the store.
pub fn absence(why: Absence) -> &'static str {
    match why {
        Absence::Purged => "purged",
        Absence::Withheld => "withheld or lost",
    }
}

/// The topics that have something, and those whose emptiness is worth saying.
pub fn topics(findings: &Findings) -> Vec<Topic<'_>> {
    let scripts = findings.files.iter().filter(|it| it.script.is_some());
    let scripts: HashSet<_> = scripts.map(|it| &it.path).collect();
    let (unasked, given): (Vec<_>, Vec<_>) = (findings.commands.iter())
        .partition(|it| matches!(it.kind, FindingKind::Hook | FindingKind::OnLoad));
    let all = Vec::from_iter;
    let topics = [
        ("Commands that an agent may run unasked", true, false, unasked),
        ("Commands", false, findings.commands.is_empty(), given),
        ("Tools that it allows itself", false, false, all(&findings.allowed_tools)),
        ("Hosts", false, true, all(&findings.hosts)),
        ("Credentials", false, true, all(&findings.credentials)),
        ("Environment variables", false, true, all(&findings.variables)),
        ("Missing files", false, true, all(&findings.missing_files)),
        ("Hidden characters", true, true, all(&findings.hidden_characters)),
    ];
    let topics = topics.into_iter().filter(|(.., even_empty, it)| *even_empty || !it.is_empty());
    let topics = topics.map(|(title, needs_care, _, mut found)| {
        found.sort_by_key(|it| (!it.file.is_entry_file(), !scripts.contains(&it.file)));
        Topic { title, needs_care, things: each_once(found) }
    });
    topics.collect()
}

fn each_once(findings: Vec<&Finding>) -> Vec<(&Finding, usize)> {
    let mut things: Vec<(&Finding, usize)> = vec![];
    let mut positions = HashMap::new();
    for finding in findings {
        let position = *positions.entry(&finding.text).or_insert(things.len());
        match things.get_mut(position) {
            Some((_, count)) => *count += 1,
            None => things.push((finding, 1)),
        }
    }
    things
}

/// `scripts/run.sh:12`.
pub fn place(finding: &Finding) -> String {
    match finding.line {
        Some(line) => format!("{}:{line}", finding.file),
        None => format!("{} (its name)", finding.file),
    }
}

/// What else to say of a thing that was found in so many places.
pub fn finding_remarks(first: &Finding, places: usize) -> Vec<String> {
    let kind = match first.kind {
        FindingKind::Hook => Some("hook"),
        FindingKind::OnLoad => Some("on load"),
        FindingKind::Link => Some("linked"),
        FindingKind::Mention => Some("mentioned"),
        FindingKind::Outside => Some("outside the skill"),
        _ => None,
    };
    kind.map(String::from).into_iter().chain((places > 1).then(|| count(places, "place"))).collect()
}

/// What to say of a file, beside its size.
pub fn file_remarks(file: &FileFacts) -> Vec<String> {
    let mut remarks = Vec::from_iter(file.script.clone().filter(|it| it != "executable"));
    remarks.extend(file.executable.then(|| "executable".into()));
    remarks.extend(file.binary.then(|| "not text, so not read".into()));
    remarks
}

/// The lines that end an inspection: what was left off, and the `empty` topics.
pub fn not_listed(findings: &Findings, empty: &[String]) -> Vec<String> {
    let omitted = count(findings.omitted, "further finding");
    let omitted = (findings.omitted > 0).then(|| format!("Too many to list: {omitted}"));
    let empty = (!empty.is_empty()).then(|| format!("Found no {}", empty.join(", ")));
    omitted.into_iter().chain(empty).collect()
}
