//! Why the record of a past moment may not be all that an agent read then.

use std::collections::{BTreeMap, HashMap, HashSet};

use anyy_names::SkillName;
use anyy_store::{Action, Change, SkillState, Store, Time};

use super::chain::settles_folder;
use crate::checkout::Checkout;
use crate::{Client, Label, Notice, Result, select, some_of};

/// What the log says of a past time.
pub(crate) struct Moment<'a> {
    client: &'a Client,
    store: &'a Store,
    time: Time,
    /// The last operation that is not later than `time`.
    position: u64,
    /// Every name in the log, which has a blank state until an operation names it.
    pub(crate) states: BTreeMap<SkillName, SkillState>,
    /// For each name, the first later change that compared its folder with the record.
    next_looks: HashMap<SkillName, (Time, Change)>,
}

impl<'a> Moment<'a> {
    /// Takes in every skill, or `only` one.
    pub(crate) fn new(
        client: &'a Client,
        store: &'a Store,
        time: Time,
        only: Option<&SkillName>,
    ) -> Result<Self> {
        let position = select::position_at(store, time)?;
        let (mut states, mut next_looks) = (BTreeMap::new(), HashMap::new());
        let positions = match only {
            Some(name) => store.positions_of_skill(name)?,
            None => (1..=store.operation_count()?).collect(),
        };
        for at in positions {
            let operation = store.operation(at)?.1;
            for change in operation.changes {
                let state = states.entry(change.name.clone()).or_default();
                if at <= position {
                    *state = change.state;
                } else if settles_folder(change.action) || change.snapshot.is_some() {
                    next_looks.entry(change.name.clone()).or_insert((operation.time, change));
                }
            }
        }
        Ok(Self { client, store, time, position, states, next_looks })
    }

    /// Says so if the replay takes in an operation whose clock read later than the moment.
    pub(crate) fn clock_notice(&self) -> Result<Option<Notice>> {
        for position in 1..self.position {
            let (id, operation) = self.store.operation(position)?;
            if operation.time > self.time {
                let message = format!(
                    "the clock ran backwards: operation {} is dated {}, and yet counts as before \
                     {}, since the log's order decides",
                    id.short(),
                    operation.time,
                    self.time,
                );
                return Ok(Some(Notice::new("clock_ran_backwards", message)));
            }
        }
        Ok(None)
    }

    /// Says so if the folder of a skill that was installed then may have had hand edits.
    pub(crate) fn edits_notice(&self, name: &SkillName) -> Result<Option<Notice>> {
        let evidence = match self.next_looks.get(name) {
            Some((time, change)) => self.found_by(*time, change)?,
            None => match Checkout::survey(&self.client.profile, self.store, name) {
                Ok(checkout) if checkout.is_pristine() => None,
                Ok(_) => Some(format!("it has some now, which `anyy skills diff {name}` shows")),
                Err(cause) => Some(format!("its folder cannot be checked: {cause}")),
            },
        };
        let message =
            |evidence| format!("hand edits to {name} may have been live then: {evidence}");
        Ok(evidence.map(|evidence| Notice::new("unrecorded_edits", message(evidence))))
    }

    /// Why skills may have been live then that the log does not show: [`Self::edits_notice`] of each,
    /// given those that are `edited` now, and folders that were found only later.
    pub(crate) fn doubts(&self, edited: &[SkillName]) -> Result<Vec<Notice>> {
        let (edited, mut notices, mut unmanaged) =
            (HashSet::<_>::from_iter(edited), vec![], vec![]);
        for (name, state) in &self.states {
            if state.in_force().is_none() {
                unmanaged.extend(self.may_have_been_unmanaged(name).then_some(name));
            } else if edited.contains(name) || self.next_looks.contains_key(name) {
                notices.extend(self.edits_notice(name)?);
            }
        }
        if !unmanaged.is_empty() {
            let names = some_of(&unmanaged);
            let message =
                format!("{names} may have been live then, in a folder that anyy found only later");
            notices.push(Notice::new("unmanaged_then", message));
        }
        Ok(notices)
    }

    /// How an export that ends at this moment may give a wrong picture of it.
    pub(crate) fn export_notices(&self, edited: &[SkillName]) -> Result<Vec<Notice>> {
        let mut notices = self.doubts(edited)?;
        if !notices.is_empty() && self.position < self.store.operation_count()? {
            let message = "this export's report cannot show what was recorded after its end; \
                           one without `--at` does";
            notices.push(Notice::new("ends_before_evidence", message));
        }
        notices.extend(self.clock_notice()?);
        Ok(notices)
    }

    /// Whether a name that was not installed then next turned out to have a folder.
    fn may_have_been_unmanaged(&self, name: &SkillName) -> bool {
        let found = |it: &Change| it.action == Action::Saved || it.snapshot.is_some();
        self.next_looks.get(name).is_some_and(|(_, it)| it.action != Action::Rescued && found(it))
    }

    fn found_by(&self, time: Time, change: &Change) -> Result<Option<String>> {
        let saved = change.state.revision.filter(|_| change.action == Action::Saved);
        let Some(id) = change.snapshot.or(saved) else {
            let reset = format!("its folder had to be put back at {time}");
            return Ok((change.action == Action::Reset).then_some(reset));
        };
        let revision = self.store.revision(id)?;
        // A file's time is that of its last edit, and so rules out no earlier one.
        let modified = revision.modified.values().min();
        let modified = modified.map(|time| format!(", and their files' times start at {time}"));
        let label = Label { id, number: revision.number };
        Ok(Some(format!("{label} recorded some at {time}{}", modified.unwrap_or_default())))
    }
}
