//! Writing a damaged log out again as a sound one.

use std::ops::Range;

use crate::log::object::Key;
use crate::log::scan::{Record, Scan};
use crate::log::{FIRST_RECORD, Log};
use crate::rewrite::Generation;
use crate::survey::chain::{Chain, Link, Whereabouts};
use crate::survey::inventory::{Inventory, Mark};
use crate::{Ownership, Rewrite, SetAside, Spare, Store, StoreError};

type Result<T> = std::result::Result<T, StoreError>;

impl Store {
    /// Rebuilds the index, after switching to a new generation if the log has damage, or gaps
    /// that can be filled from the old index or from `spare`. Nothing is deleted: each damaged
    /// stretch is copied to `set-aside/`, whether or not it could be mended.
    pub fn repair(
        &mut self,
        _: &Ownership,
        spare: Spare<'_>,
        mut progress: impl FnMut(u64, u64),
    ) -> Result<()> {
        if !self.log.exists() {
            // Any index is then all that is left of the history.
            return Ok(());
        }
        let inventory = Inventory::take(&self.log, self.log.len, drop)?;
        let chain =
            Chain::follow(&inventory, &mut |id| self.indexed_text(id).or_else(|| spare(id)))?;
        let bad = inventory.marks.into_iter().filter(|(_, mark)| *mark == Mark::Bad);
        let damage: Vec<Range<u64>> =
            self.log.damaged_headers()?.into_iter().chain(bad.map(|(range, _)| range)).collect();
        let is_recovered = |link: &Link| matches!(link.text, Whereabouts::Recovered(_));
        if damage.is_empty() && !chain.links.iter().any(is_recovered) {
            // An earlier repair may have died before it synced its seal.
            self.log.write_again(self.log.len)?;
            self.log.sync()?;
            return self.rebuild_index();
        }
        let mut rewrite = Rewrite::begin(self, false)?;
        let (log, next) = (&rewrite.store.log, &mut rewrite.next);
        let mut links = chain.links.iter().peekable();
        let mut scan = Scan::new(log, FIRST_RECORD);
        while let Some(stretch) = scan.next()? {
            progress(stretch.range.end, log.len);
            if let Some(Record::Object(stored, payload)) = &stretch.record {
                next.add_object(stored.key, payload)?;
            } else if stretch.record.is_none()
                && let Some((key, payload, _)) =
                    log.mend_object(&stretch.range, |base: &Key| next.object(base).ok())?
            {
                next.add_object(key, &payload)?;
            }
            while let Some(link) = links.next_if(|link| link.offset < stretch.range.end) {
                add_link(next, log, link)?;
            }
        }
        for range in damage {
            log.copy_aside(SetAside::Damage, range)?;
        }
        rewrite.switch()
    }
}

/// The seal of a lost commit stays, so that the chain goes on from it and a copy can fill it in.
fn add_link(next: &mut Generation, log: &Log, link: &Link) -> Result<()> {
    link.with_commit(log, |commit| next.add_commit(commit)).unwrap_or_else(|| next.seal(link.id))
}
