//! Where each name's link should lead.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyy_names::SkillName;
use anyy_store::Store;

use super::Ledger;
use crate::config::Config;
use crate::{Client, Notice, Profile, Result, Source, discovery, paths};

pub(super) struct Targets<'a> {
    pub(super) client: &'a Client,
    pub(super) store: &'a Store,
    /// `None` while `config.toml` has a mistake: the links to external skills then stay.
    pub(super) config: Option<&'a Config>,
    checkouts: PathBuf,
    /// Searched for only once a name is not a managed skill's.
    external: OnceCell<External>,
}

#[derive(Default)]
pub(super) struct External {
    folders: BTreeMap<SkillName, PathBuf>,
    unsearched: Vec<PathBuf>,
    pub(super) notices: Vec<Notice>,
}

pub(super) enum Target {
    Managed(PathBuf),
    External(PathBuf),
    Disabled,
    Nothing,
    /// Whatever link there is stays.
    Unknown,
}

impl<'a> Targets<'a> {
    pub(super) fn new(client: &'a Client, store: &'a Store, config: Option<&'a Config>) -> Self {
        let checkouts = Profile::at(paths::real(client.profile.root())).skills();
        Self { client, store, config, checkouts, external: OnceCell::new() }
    }

    /// Every name that may need a link, or have one to lose.
    pub(super) fn all_names(&self, ledger: &Ledger) -> Result<BTreeSet<SkillName>> {
        let mut names = ledger.names()?;
        names.extend(discovery::installed(self.store)?);
        names.extend(self.external()?.folders.keys().cloned());
        Ok(names)
    }

    /// Adds the names under which the external skills among `names` were linked before a rename.
    pub(super) fn with_old_names(
        &self,
        ledger: &Ledger,
        mut names: BTreeSet<SkillName>,
    ) -> Result<BTreeSet<SkillName>> {
        let mut folders = BTreeSet::new();
        for name in &names {
            if self.store.skill(name)?.state.in_force().is_none() {
                folders.extend(self.external()?.folders.get(name));
            }
        }
        if !folders.is_empty() {
            names.extend(ledger.names()?.into_iter().filter(|name| {
                fs_err::read_link(ledger.folder.join(name)).is_ok_and(|it| folders.contains(&it))
            }));
        }
        Ok(names)
    }

    /// `old` is where our link of that name leads now.
    pub(super) fn of(&self, name: &SkillName, old: Option<&Path>) -> Result<Target> {
        let state = self.store.skill(name)?.state;
        if state.disabled {
            return Ok(Target::Disabled);
        } else if state.in_force().is_some() {
            return Ok(Target::Managed(self.checkouts.join(name)));
        }
        let Some(config) = self.config else { return Ok(Target::Unknown) };
        let external = self.external()?;
        // A root may only be unmounted, whereas a dead link in one is a skill that has left.
        let hides_old = |folder: &PathBuf| {
            old.is_some_and(|old| {
                old.starts_with(folder) && (old != folder || config.roots.contains(folder))
            })
        };
        Ok(match external.folders.get(name) {
            Some(folder) if Some(&**folder) == old => Target::External(folder.clone()),
            _ if external.unsearched.iter().any(hides_old) => Target::Unknown,
            Some(folder) => Target::External(folder.clone()),
            None => Target::Nothing,
        })
    }

    pub(super) fn external(&self) -> Result<&External> {
        let mut external = External::default();
        if self.external.get().is_none()
            && let Some(config) = self.config.filter(|it| !it.roots.is_empty())
        {
            let installed = discovery::installed(self.store)?;
            let found = discovery::search(self.client, config, &|it| installed.contains(it));
            let mut taken = BTreeSet::new();
            for skill in found.skills.into_iter().filter(|it| it.entry.is_ok()) {
                if taken.insert(skill.name.clone()) && skill.source == Source::External {
                    external.folders.insert(skill.name, skill.folder);
                }
            }
            (external.unsearched, external.notices) = (found.unsearched, found.notices);
        }
        Ok(self.external.get_or_init(|| external))
    }
}
