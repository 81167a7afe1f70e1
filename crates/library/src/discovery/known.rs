//! What the entry files below the configured roots said, so that each search need not read them.

use std::collections::HashMap;
use std::io;
use std::path::Path;
use std::time::SystemTime;

use anyy_names::{ENTRY_FILE, SkillName};
use anyy_package::Frontmatter;

use super::Found;
use crate::stamp::Stamp;
use crate::{Profile, cache};

const CACHE: &str = "entries-1";

/// A name, a description, and whether a model may invoke the skill.
type Said = (SkillName, String, bool);

pub(super) struct Known {
    entries: HashMap<Stamp, Said>,
    began: SystemTime,
}

impl Known {
    pub(super) fn load(profile: &Profile) -> Self {
        Self { entries: cache::load(profile, CACHE), began: SystemTime::now() }
    }

    /// The stamp of a folder's entry file, if any later write is bound to alter it. It must be taken
    /// before the file is read.
    pub(super) fn stamp(&self, folder: &Path) -> Option<Stamp> {
        let file = folder.join(ENTRY_FILE).symlink_metadata().ok().filter(|it| it.is_file())?;
        Some(Stamp::of(&file)).filter(|it| it.is_distinctive() && it.was_settled_at(self.began))
    }

    pub(super) fn get(&self, stamp: Stamp) -> Option<Frontmatter> {
        let (name, description, model_invocable) = self.entries.get(&stamp)?.clone();
        Some(Frontmatter { name, description, model_invocable, notices: vec![] })
    }

    pub(super) fn lacks_any(&self, skills: &[Found]) -> bool {
        worth_keeping(skills).any(|(stamp, _)| !self.entries.contains_key(&stamp))
    }

    /// Keeps what a whole search has found, and forgets the rest.
    pub(super) fn save(profile: &Profile, skills: &[Found]) -> io::Result<()> {
        let said = |it: &Frontmatter| (it.name.clone(), it.description.clone(), it.model_invocable);
        let entries = worth_keeping(skills).map(|(stamp, it)| (stamp, said(it)));
        cache::save(profile, CACHE, &entries.collect::<HashMap<Stamp, Said>>())
    }
}

fn worth_keeping(skills: &[Found]) -> impl Iterator<Item = (Stamp, &Frontmatter)> {
    skills.iter().filter_map(|skill| {
        Some((skill.stamp?, skill.entry.as_ref().ok().filter(|it| it.notices.is_empty())?))
    })
}
