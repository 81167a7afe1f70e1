//! A revision that anyy itself makes of a checkout, by changing some of its files.

use std::collections::BTreeMap;

use anyy_names::{ENTRY_FILE, SkillName, SkillPath};
use anyy_package::{File, Frontmatter};
use anyy_store::{Action, Kind, Tree};

use super::{Target, TargetRevision, Transaction};
use crate::checkout::Checkout;
use crate::{Notice, Result, entry, news};

impl Transaction<'_> {
    /// Puts `tree` in place of `old`, which has all its files but those that were `written`.
    /// Hand edits become a revision of their own first, so that this one is not credited with them.
    pub(crate) fn put_edit(
        &mut self,
        name: &SkillName,
        mut old: Checkout,
        tree: Tree,
        written: &BTreeMap<SkillPath, File>,
        frontmatter: &Frontmatter,
    ) -> Result<()> {
        // Edits that left the skill unusable cannot be made current, so `put` takes a snapshot.
        if old.needs_snapshot() && entry::read(name, old.entry_file()).is_ok() {
            self.save_in_passing(name, &mut old)?;
        }
        let mut notices = news::notices(self.store(), &old, name, written, &tree);
        if written.contains_key(ENTRY_FILE) {
            notices.extend(frontmatter.notices.iter().map(|it| Notice::new(it.code(), it)));
        }
        self.outcome.notices.extend(notices);
        self.tell_if_disabled(name)?;
        let kept = old.files.iter().filter(|(path, _)| tree.files.contains_key(*path));
        let kept = kept.map(|(path, it)| (path, &it.bytes[..]));
        let bytes = kept.chain(written.iter().map(|(path, it)| (path, &it.bytes[..]))).collect();
        let revision = TargetRevision::New(Kind::Edit, None);
        self.put(name, Action::Edited, &old, Target { tree, frontmatter, bytes, revision })
    }
}
