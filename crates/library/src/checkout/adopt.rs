//! Taking over from another copy of an installed skill.

use std::path::Path;

use anyy_names::SkillName;
use anyy_store::Store;

use super::carried::Carried;
use super::leftovers::{Mover, carry};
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
        Carried::of(&old).remember(self.profile, name, &old.root)?;
        let kept = moves::keep(self.profile, name.as_str(), self.now, copy)?;
        self.notices.push(Notice::moved_aside(name, &[copy.display().to_string()], &kept));
        let (mut moved, mut brought, mut left) = (Moves::default(), vec![], vec![]);
        for path in &old.local {
            // An edited `.env` changes places with the one that the package shipped.
            let is_shipped = path.to_str().is_some_and(|it| {
                live.files.contains_key(it) && live.expected.files.contains_key(it)
            });
            let mut homeless = vec![];
            if !is_shipped || !moves::exchange(&kept.join(path), &live.root.join(path))? {
                carry(&kept, &live.root, path, &mut moved, &mut homeless)?;
            }
            let list = if homeless.is_empty() { &mut brought } else { &mut left };
            list.push(path.display());
        }
        moved.sync()?;
        if !brought.is_empty() {
            let message = format!("{name}: brought {} along", some_of(&brought));
            self.notices.push(Notice::new("local_files_brought", message));
        }
        if !left.is_empty() {
            let (left, kept) = (some_of(&left), kept.display());
            let message = format!("{name} has its own {left}, so the other stays in {kept}");
            self.notices.push(Notice::new("local_files_left", message));
        }
        Ok(Ok(()))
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
    } else {
        return None;
    })
}
