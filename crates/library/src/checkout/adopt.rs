//! Taking over from another copy of an installed skill.

use std::io;
use std::path::Path;

use anyy_names::SkillName;
use anyy_store::{Store, disk};

use super::carried::Carried;
use super::leftovers::Mover;
use super::moves::Moves;
use super::{Checkout, Presence, moves};
use crate::{Notice, Result, paths, some_of};

impl Mover<'_> {
    /// Moves `copy` under `kept/` and its local files into the checkout, if it has the files of
    /// the installed skill. The inner error says why it does not.
    pub(crate) fn adopt(
        &mut self,
        store: &Store,
        name: &SkillName,
        copy: &Path,
    ) -> Result<Result<(), String>> {
        let live = Checkout::scan(self.profile, store, name)?;
        let revision = store.skill(name)?.state.in_force();
        let root = paths::real(copy);
        // Were the checkout the link, `copy` would be the only folder that has these files.
        let is_live = copy.is_symlink()
            && live.presence == Presence::Folder
            && root == paths::real(&live.root);
        let mut old = Checkout::scan_folder(self.profile, store, name, root, revision, None)?;
        if is_live {
            old.local.clear();
        } else if let Some(objection) = objection(&old, &live, copy.is_symlink()) {
            return Ok(Err(objection));
        }
        // The local files go first, so that a second attempt finds any that the first has left.
        let (brought, left) = self.bring_local_files(name, &old, &live)?;
        if !brought.is_empty() {
            let message = format!("{name}: brought {} along", some_of(&brought));
            self.notices.push(Notice::new("local_files_brought", message));
        }
        let kept = moves::keep(self.profile, name.as_str(), self.now, copy)?;
        self.notices.push(Notice::moved_aside(name, &[copy.display().to_string()], &kept));
        if !left.is_empty() {
            let (left, kept) = (some_of(&left), kept.display());
            let message = format!("{name} has its own {left}, so the other stays in {kept}");
            self.notices.push(Notice::new("local_files_left", message));
        }
        Ok(Ok(()))
    }

    /// Returns those that were brought, and those whose place is taken.
    fn bring_local_files(
        &self,
        name: &SkillName,
        old: &Checkout,
        live: &Checkout,
    ) -> io::Result<(Vec<String>, Vec<String>)> {
        Carried::of(old).remember(self.profile, name, &old.root)?;
        let (mut moved, mut brought, mut left) = (Moves::default(), vec![], vec![]);
        // An earlier attempt may have moved them all, and failed before its sync.
        moved.also_sync(&live.root);
        for path in &old.local {
            // An edited `.env` changes places with the one that the package shipped.
            let is_shipped = path.to_str().is_some_and(|it| {
                live.files.contains_key(it) && live.expected.files.contains_key(it)
            });
            let target = live.root.join(path);
            let is_brought = if is_shipped && moves::exchange(&old.root.join(path), &target)? {
                moved.also_sync(target.parent().unwrap_or(&live.root));
                true
            } else {
                moved.carry(&old.root, &live.root, path)?.is_empty()
            };
            let list = if is_brought { &mut brought } else { &mut left };
            list.push(path.display().to_string());
        }
        moved.sync()?;
        Ok((brought, left))
    }
}

fn objection(old: &Checkout, live: &Checkout, is_link: bool) -> Option<String> {
    Some(if old.presence != Presence::Folder {
        "it is not a folder".into()
    } else if live.presence != Presence::Folder {
        "the installed skill's own folder is missing, or is not a plain folder".into()
    } else if old.tree != old.expected && old.tree != live.tree {
        let paths: Vec<_> = old.expected.differences(&old.tree).map(|it| it.path).collect();
        format!("it differs from the installed skill in {}", some_of(&paths))
    } else if !old.unstorable.is_empty() {
        format!("it has {}, which the installed skill lacks", some_of(&old.describe_unstorable()))
    } else if is_link && !old.local.is_empty() {
        format!("it leads to {}, which has local files; adopt that first", old.root.display())
    } else if !old.local.is_empty() && !may_give_up_local_files(old) {
        "it is read-only, or holds or lies in a folder that is".into()
    } else {
        return None;
    })
}

fn may_give_up_local_files(old: &Checkout) -> bool {
    old.folders_left().iter().map(|it| &**it).chain(old.root.parent()).all(disk::may_write)
}
