//! One pass over an agent's folder, which makes some or all of its links true.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use anyy_names::SkillName;
use anyy_store::disk;

use super::targets::{Target, Targets};
use super::{Ledger, try_all};
use crate::checkout::leftovers::Mover;
use crate::{Blocked, Linked, Notice, Result, discovery, paths};

pub(super) enum Scope {
    Names(BTreeSet<SkillName>),
    /// With `adopt`, a copy of an installed skill gives way.
    All {
        adopt: bool,
    },
}

pub(super) struct Pass<'a> {
    targets: &'a Targets<'a>,
    ledger: &'a Ledger,
    is_full: bool,
    adopt: bool,
    /// The skills that others put in the folder, by the name that an agent reads in them. A change
    /// that leaves its link as it is does not look for them.
    foreign: OnceCell<HashMap<SkillName, Vec<PathBuf>>>,
    /// The links that are to be made, and those that were removed, each with its target.
    due: Vec<(SkillName, PathBuf)>,
    gone: Vec<(SkillName, PathBuf)>,
    report: &'a mut Linked,
}

impl<'a> Pass<'a> {
    pub(super) fn run(
        targets: &'a Targets<'a>,
        ledger: &'a Ledger,
        scope: Scope,
        report: &'a mut Linked,
    ) -> Result<()> {
        let (names, is_full, adopt) = match scope {
            Scope::Names(names) => (targets.with_old_names(ledger, names)?, false, false),
            Scope::All { adopt } => (targets.all_names(ledger)?, true, adopt),
        };
        let (foreign, due, gone) = Default::default();
        let mut pass = Self { targets, ledger, is_full, adopt, foreign, due, gone, report };
        let (mut done, total) = (0, names.len());
        let result = try_all(names, |name| {
            if adopt {
                targets.client.progress("Linking", done, total);
                done += 1;
            }
            pass.make_true(name)
        });
        result.and(pass.finish())
    }

    /// Makes the links that are due, with one sync before them all and one after.
    fn finish(self) -> Result<()> {
        let Self { ledger, is_full, due, gone, report, .. } = self;
        if due.is_empty() && gone.is_empty() && !is_full {
            return Ok(());
        }
        // If this pass fails before its sync, the next is then a full one, which always syncs.
        let entered =
            ledger.forget_mark().and_then(|()| if due.is_empty() { Ok(()) } else { ledger.sync() });
        let linked = try_all(due, |(name, target)| {
            let link = || fs_err::os::unix::fs::symlink(&target, ledger.folder.join(&name));
            match entered.is_ok().then(link) {
                Some(Ok(())) => report.added.push(name),
                failure => {
                    report.skills.retain(|it| *it != name);
                    let _ = ledger.strike_out(&name, &target);
                    failure.transpose()?;
                }
            }
            Ok(())
        });
        disk::sync_path(&ledger.folder)?;
        try_all(gone, |(name, target)| Ok(ledger.strike_out(&name, &target)?))?;
        entered?;
        linked
    }

    fn make_true(&mut self, name: SkillName) -> Result<()> {
        let path = self.ledger.folder.join(&name);
        let old = self.ledger.target_of(&path)?;
        let target = self.targets.of(&name, old.as_deref())?;
        let wanted = match &target {
            Target::External(folder) if self.is_in_sight(folder) => {
                self.report.skills.push(name.clone());
                None
            }
            Target::Managed(folder) | Target::External(folder) => Some(folder.as_path()),
            Target::Disabled | Target::Nothing => None,
            Target::Unknown => return Ok(()),
        };
        let is_linked = old.is_some() && old.as_deref() == wanted;
        if let Some(old) = old.filter(|_| !is_linked) {
            fs_err::remove_file(&path)?;
            self.gone.push((name.clone(), old));
            self.report.removed.extend(wanted.is_none().then(|| name.clone()));
        }
        if let Some(wanted) = wanted {
            return self.link(name, wanted, matches!(target, Target::Managed(_)), is_linked);
        } else if matches!(target, Target::Disabled) {
            for rival in self.rivals(&name, false)?.into_iter().filter(|it| it.exists()) {
                let message = format!(
                    "{name} is disabled, but agents still see {}, which this profile did not make",
                    rival.display()
                );
                self.report.notices.push(Notice::new("not_unlinked", message));
            }
        }
        Ok(())
    }

    fn link(
        &mut self,
        name: SkillName,
        wanted: &Path,
        is_managed: bool,
        mut is_linked: bool,
    ) -> Result<()> {
        let is_settled = is_linked && !self.is_full;
        let rivals = if is_settled { vec![] } else { self.rivals(&name, is_linked)? };
        let path = self.ledger.folder.join(&name);
        let (mut is_seen, mut is_adopted, mut staying) = (false, false, vec![]);
        for rival in rivals {
            let reason = if self.adopt && is_managed {
                // With the link's own place taken, a copy that gave way would leave nothing.
                if staying.first().is_some_and(|(first, _)| *first == path) {
                    break;
                }
                let Err(reason) = self.take_over(&name, &rival)? else {
                    is_adopted = true;
                    continue;
                };
                reason
            } else if paths::is_same_folder(&rival, wanted) {
                is_seen = true;
                continue;
            } else {
                let cure = if is_managed { "; `--adopt` takes over an equal copy" } else { "" };
                self.other_profile(&rival).unwrap_or_else(|| format!("anyy did not make it{cure}"))
            };
            staying.push((rival, reason));
        }
        self.report.adopted.extend(is_adopted.then(|| name.clone()));
        if !is_linked && (is_adopted || staying.is_empty() && !is_seen) {
            self.ledger.enter(&name, wanted)?;
            self.due.push((name.clone(), wanted.to_owned()));
            is_linked = true;
        }
        for (rival, reason) in staying {
            self.report.block(&name, &rival, reason, is_linked || is_seen);
        }
        self.report.skills.extend((is_linked || is_seen).then_some(name));
        Ok(())
    }

    /// The agent's folder may be a root too, and a link would show it its own skill twice.
    fn is_in_sight(&self, skill: &Path) -> bool {
        let parent = paths::real(skill.parent().unwrap_or(skill));
        let below = parent.strip_prefix(&self.ledger.folder);
        below.is_ok_and(|it| !it.iter().any(|part| part.as_encoded_bytes().starts_with(b".")))
    }

    /// What has the link's place, unless that is our link, and then each other skill of the name.
    fn rivals(&self, name: &SkillName, is_linked: bool) -> Result<Vec<PathBuf>> {
        let foreign = self.foreign.get_or_init(|| {
            let mut foreign = HashMap::<_, Vec<_>>::new();
            for skill in discovery::foreign(self.ledger) {
                foreign.entry(skill.name).or_default().push(skill.folder);
            }
            foreign
        });
        let path = self.ledger.folder.join(name);
        let others = foreign.get(name).into_iter().flatten().filter(|it| **it != path).cloned();
        let in_place = (!is_linked && disk::exists(&path)?).then(|| path.clone());
        Ok(in_place.into_iter().chain(others).collect())
    }

    /// The inner error says why `copy` stays.
    fn take_over(&mut self, name: &SkillName, copy: &Path) -> Result<Result<(), String>> {
        let parent = paths::real(copy.parent().unwrap_or(copy));
        if let Some(reason) = self.other_profile(copy) {
            return Ok(Err(reason));
        } else if !parent.starts_with(&self.ledger.folder) {
            return Ok(Err(format!("it lies in {}, outside the agent's folder", parent.display())));
        }
        let Targets { client, store, .. } = self.targets;
        let notices = &mut self.report.notices;
        let mut mover = Mover::new(client, notices);
        match mover.adopt(store, name, copy) {
            Err(error) if disk::exists(copy)? => Ok(Err(error.to_string())),
            result => result,
        }
    }

    fn other_profile(&self, link: &Path) -> Option<String> {
        let root = Ledger::other_maker(&self.targets.client.profile, link)?;
        Some(format!("the profile in {} made it, and `unlink` there removes it", root.display()))
    }
}

impl Linked {
    /// `is_seen` if the agent finds our skill all the same.
    fn block(&mut self, name: &SkillName, path: &Path, reason: String, is_seen: bool) {
        let path = path.to_string_lossy().into_owned();
        if is_seen {
            let message = format!("agents see a second {name}, in {path}: {reason}");
            return self.notices.push(Notice::new("seen_twice", message));
        }
        let message = format!("{name} is not linked, because {path} is in the way: {reason}");
        self.notices.push(Notice::new("link_blocked", message));
        self.blocked.push(Blocked { name: name.clone(), path, reason });
    }
}
