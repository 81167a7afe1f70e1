//! From what a user typed to a skill, a revision or a file.

use std::fmt;

use anyy_names::{SkillName, SkillPath};
use anyy_store::{Revision, RevisionId, SkillState, Store, StoreError, Time, Tree, TreeEntry};
use serde::{Deserialize, Serialize};

use crate::{Client, Error, Profile, Result, discovery};

/// A way of naming one of a skill's revisions.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Rev {
    Current,
    Number(u64),
    /// Four or more lower-case digits of an ID.
    Prefix(String),
    /// Whichever was current at that time.
    At(Time),
}

/// A revision as people see it: `v3 (51b0a2fe)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Label {
    pub id: RevisionId,
    pub number: u64,
}

/// A skill that has at least one revision, though it may be uninstalled.
pub(crate) struct Managed {
    pub(crate) name: SkillName,
    pub(crate) state: SkillState,
    /// The current revision, or the one that was when the skill was uninstalled.
    pub(crate) last: Label,
}

impl Rev {
    /// Reads `v3`, an ID or its start, `current`, or `@TIME`, which `time` makes sense of.
    pub fn parse(text: &str, time: impl FnOnce(&str) -> Result<Time>) -> Result<Self> {
        if let Some(when) = text.trim().strip_prefix('@') {
            return time(when).map(Self::At);
        }
        let lower = text.trim().to_ascii_lowercase();
        if lower == "current" {
            Ok(Self::Current)
        } else if let Some(Ok(number)) = lower.strip_prefix('v').map(str::parse) {
            Ok(Self::Number(number))
        } else if (4..=64).contains(&lower.len()) && lower.bytes().all(|b| b.is_ascii_hexdigit()) {
            Ok(Self::Prefix(lower))
        } else {
            Err(Error::BadRev(text.to_owned()))
        }
    }
}

impl Managed {
    pub(crate) fn find(profile: &Profile, store: &Store, name: &str) -> Result<Self> {
        if let Ok(name) = name.parse() {
            let skill = store.skill(&name)?;
            if let Some(id) = skill.state.revision {
                let last = Label { id, number: skill.number.unwrap_or_default() };
                return Ok(Self { name, state: skill.state, last });
            } else if profile.checkout(&name).is_dir() {
                return Err(Error::NotManaged(name));
            }
        }
        let skills = store.skills()?.into_iter().filter(|(_, it)| it.state.revision.is_some());
        let names = skills.map(|(name, _)| name);
        Err(Error::NoSuchSkill { name: name.to_owned(), similar: closest(name, names) })
    }

    /// Refuses a skill that is uninstalled.
    pub(crate) fn installed(self) -> Result<Self> {
        if self.state.removed { Err(Error::Uninstalled(self.name)) } else { Ok(self) }
    }

    /// [`Self::resolve`], telling the caller where `@TIME` may not be all that was live then.
    pub(crate) fn resolve_for(
        &self,
        client: &Client,
        store: &Store,
        rev: &Rev,
    ) -> Result<(Label, Revision)> {
        let resolved = self.resolve(store, rev)?;
        if let Rev::At(time) = *rev {
            let moment = crate::audit::Moment::new(client, store, time, Some(&self.name))?;
            let notices = [moment.clock_notice()?, moment.edits_notice(&self.name)?];
            notices.into_iter().flatten().for_each(|notice| client.notify(notice));
        }
        Ok(resolved)
    }

    pub(crate) fn resolve(&self, store: &Store, rev: &Rev) -> Result<(Label, Revision)> {
        let name = &self.name;
        let id = match rev {
            Rev::Current if self.state.removed => return Err(Error::Uninstalled(name.clone())),
            Rev::Current => Some(self.last.id),
            Rev::Number(number) => match store.revision_numbered(name, *number)? {
                // Numbers are given without a gap.
                None if (1..self.last.number).contains(number) => {
                    return Err(StoreError::Missing(format!("v{number} of {name}")).into());
                }
                found => found,
            },
            Rev::Prefix(prefix) => {
                let ids = store.revision_ids(name, usize::MAX)?.into_iter().map(|(_, id)| id);
                match ids.filter(|id| id.to_string().starts_with(prefix)).collect::<Vec<_>>()[..] {
                    [] => None,
                    [only] => Some(only),
                    ref several => {
                        let (name, prefix) = (name.clone(), prefix.clone());
                        return Err(Error::AmbiguousRevision {
                            name,
                            prefix,
                            count: several.len(),
                        });
                    }
                }
            }
            Rev::At(time) => state_at(store, name, position_at(store, *time)?)?.in_force(),
        };
        let id =
            id.ok_or_else(|| Error::NoSuchRevision { name: name.clone(), rev: rev.clone() })?;
        let revision = store.revision(id)?;
        Ok((Label { id, number: revision.number }, revision))
    }
}

/// A name that an operation has named, or that belongs to a discovered skill.
pub(crate) fn known_name(client: &Client, store: &Store, name: &str) -> Result<SkillName> {
    match Managed::find(&client.profile, store, name) {
        Ok(Managed { name, .. }) | Err(Error::NotManaged(name)) => Ok(name),
        Err(error @ Error::NoSuchSkill { .. }) => match name.parse() {
            Ok(name) if !store.positions_of_skill(&name)?.is_empty() => Ok(name),
            _ => discovery::find(client, store, name)?.map(|it| it.name).ok_or(error),
        },
        Err(error) => Err(error),
    }
}

/// The position of the last operation that is not later than `time`, or 0. Clocks can run
/// backwards, so times are not sorted and cannot be bisected.
pub(crate) fn position_at(store: &Store, time: Time) -> Result<u64> {
    for position in (1..=store.operation_count()?).rev() {
        if store.operation(position)?.1.time <= time {
            return Ok(position);
        }
    }
    Ok(0)
}

/// A name's state just after the operation at `position`.
fn state_at(store: &Store, name: &SkillName, position: u64) -> Result<SkillState> {
    let positions = store.positions_of_skill(name)?;
    let Some(&last) = positions.iter().rfind(|&&it| it <= position) else {
        return Ok(SkillState::default());
    };
    let changes = store.operation(last)?.1.changes;
    Ok(changes.iter().rfind(|it| it.name == *name).map(|it| it.state).unwrap_or_default())
}

/// Whether a `NAME|ZIP|DIR` can only be a path, since a name holds no dot and no slash.
pub(crate) fn is_path(target: &str) -> bool {
    target.contains(['.', '/'])
}

pub(crate) fn path(text: &str) -> Result<SkillPath> {
    SkillPath::normalize(text).map_err(|why| Error::BadPath { path: text.to_owned(), why })
}

/// By default `SKILL.md`.
pub(crate) fn path_or_entry_file(text: Option<&str>) -> Result<SkillPath> {
    text.map_or(Ok(SkillPath::entry_file()), path)
}

/// The file at `path` in `tree`, which `place` names in an error.
pub(crate) fn file(tree: &Tree, place: &str, path: &SkillPath) -> Result<TreeEntry> {
    let lacking = || no_such_file(place.into(), path.clone(), tree.files.keys().cloned().collect());
    tree.files.get(path).copied().ok_or_else(lacking)
}

/// The error for a file that `place` lacks, with the one that was probably meant.
pub(crate) fn no_such_file(place: String, path: SkillPath, files: Vec<SkillPath>) -> Error {
    let choices = closest(path.as_str(), files.iter().cloned()).map_or(files, |only| vec![only]);
    Error::NoSuchFile { place, path, choices }
}

/// The choice that `typed` is most likely a slip for, or a part of.
pub(crate) fn closest<T: fmt::Display>(typed: &str, choices: impl Iterator<Item = T>) -> Option<T> {
    let typed: String = typed.to_lowercase().chars().take(256).collect();
    let scored = choices.map(|choice| {
        let text = choice.to_string().to_lowercase();
        let likeness = strsim::normalized_damerau_levenshtein(&typed, &text);
        let is_part = typed.len() >= 3 && text.contains(&typed);
        (if is_part { 0.6 + likeness / 3.0 } else { likeness }, choice)
    });
    let best = scored.filter(|(score, _)| *score >= 0.6).max_by(|a, b| a.0.total_cmp(&b.0));
    best.map(|(_, choice)| choice)
}

impl fmt::Display for Rev {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Current => f.write_str("current"),
            Self::Number(number) => write!(f, "v{number}"),
            Self::Prefix(prefix) => f.write_str(prefix),
            Self::At(time) => write!(f, "@{time}"),
        }
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "v{} ({})", self.number, self.id.short())
    }
}
