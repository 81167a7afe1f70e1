//! What is wrong with a profile, what that costs, and what cures it.

use std::collections::{BTreeSet, HashSet};
use std::fmt;
use std::path::Path;

use anyy_names::{SkillName, SkillPath};
use anyy_store::{
    BlobId, Damage, Gap, GapKind, Held, Loss, Lost, RevisionId, Store, Survey, Use, disk,
};
use serde::{Deserialize, Serialize};

use super::heal;
use crate::{Profile, Result, audit};

const REPAIR: &str = "`anyy store repair`";
const FROM_EXPORT: &str = "`anyy store repair --from FILE`, with an export that holds it";

/// One thing that is wrong with a profile, and its cure.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fault {
    pub kind: FaultKind,
    pub message: String,
    /// The ID of the blob, tree, revision or operation at fault.
    pub object: Option<String>,
    /// Where in the log the damage starts.
    pub offset: Option<u64>,
    pub affects: Vec<Affected>,
    pub cure: String,
}

/// What a [`Fault`] is, to match on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FaultKind {
    MissingLog,
    ShortenedLog,
    DamagedLog,
    BrokenChain,
    UnsoundHistory,
    LostRevision,
    LostTree,
    LostBlob,
    WrongIndex,
    MissingCheckout,
}

/// A revision, or one of its files.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Affected {
    pub name: SkillName,
    pub revision: RevisionId,
    /// `None` if the revision itself is lost.
    pub number: Option<u64>,
    pub path: Option<SkillPath>,
}

/// Every fault that `survey` found, and those that lie outside the log.
pub(crate) fn all(profile: &Profile, store: &Store, survey: &Survey) -> Result<Vec<Fault>> {
    let mut faults = vec![];
    if store.has_lost_its_log()? {
        let cure = "put it back from a backup, or run `anyy audit import FILE` with an export";
        let message = format!("the log is missing from {}", profile.store().display());
        faults.push(Fault::new(FaultKind::MissingLog, message, cure));
    } else {
        faults.extend(store.lost_operations()?.iter().map(|note| Fault::of_lost_end(note)));
    }
    faults.extend(survey.damage.iter().map(Fault::of_damage));
    faults.extend(survey.gaps.iter().map(Fault::of_gap));
    if survey.gaps.is_empty()
        && survey.index_fault.is_none()
        && let Some(why) = audit::unsoundness(store)?
    {
        let message = format!("the history contradicts itself, and cannot be exported: {why}");
        let cure = "`anyy audit export --at ID` exports it up to an earlier operation; import \
                    that into a new profile, and make the later changes again";
        faults.push(Fault::new(FaultKind::UnsoundHistory, message, cure));
    }
    if !survey.losses.is_empty() {
        let mut at_hand = HashSet::new();
        let wanted: BTreeSet<Lost> = survey.losses.iter().map(|loss| loss.object).collect();
        for checkout in heal::checkouts(profile, store)? {
            at_hand.extend(heal::in_checkout(&checkout, &wanted).map(|(object, _)| object));
        }
        let of_loss = |loss: &Loss| Fault::of_loss(loss, at_hand.contains(&loss.object));
        let mut losses: Vec<&Loss> = survey.losses.iter().collect();
        losses.sort_by_key(|&loss| loss.uses.first().map(|it| (&it.name, &it.path, it.number)));
        faults.extend(losses.into_iter().map(of_loss));
    }
    faults.extend(survey.index_fault.iter().map(|cause| {
        let message = format!("the index disagrees with the log: {cause}");
        Fault::new(FaultKind::WrongIndex, message, REPAIR)
    }));
    faults.extend(missing_checkouts(profile, store)?.into_iter().map(|current| {
        let message =
            format!("the folder {} is missing", profile.checkout(&current.name).display());
        Fault { affects: vec![current], ..Fault::new(FaultKind::MissingCheckout, message, REPAIR) }
    }));
    Ok(faults)
}

/// The current revisions that have no folder.
pub(crate) fn missing_checkouts(profile: &Profile, store: &Store) -> Result<Vec<Affected>> {
    let mut missing = vec![];
    for (name, skill) in store.skills()? {
        if let Some(revision) = skill.state.in_force()
            && !disk::exists(&profile.checkout(&name))?
        {
            missing.push(Affected { name, revision, number: skill.number, path: None });
        }
    }
    Ok(missing)
}

impl Fault {
    fn new(kind: FaultKind, message: String, cure: impl Into<String>) -> Self {
        Self { kind, message, object: None, offset: None, affects: vec![], cure: cure.into() }
    }

    fn of_lost_end(note: &Path) -> Self {
        let message = "the log has lost its end, and with it changes that were made".to_owned();
        let cure = format!(
            "`anyy audit import FILE`, with an export that holds them; or delete {} to go on \
             without them",
            note.display()
        );
        Self::new(FaultKind::ShortenedLog, message, cure)
    }

    /// A snapshot's file that the store lacks, which is told of only once it is healed.
    pub(crate) fn of_absent(blob: BlobId) -> Self {
        let message = format!("blob {} of a snapshot is absent", blob.short());
        Self::new(FaultKind::LostBlob, message, FROM_EXPORT).about(blob, &[])
    }

    fn of_damage(Damage { range, held }: &Damage) -> Self {
        let what = match held {
            Held::Header => ", in one copy of its header".to_owned(),
            Held::Seal(id) => format!(", in the seal of operation {}", id.short()),
            Held::Operation(id) => format!(", in operation {}", id.short()),
            Held::Object(short) => format!(", in object {short}"),
            Held::Unknown => String::new(),
        };
        let message =
            format!("the log is damaged at bytes {} to {}{what}", range.start, range.end - 1);
        Self { offset: Some(range.start), ..Self::new(FaultKind::DamagedLog, message, REPAIR) }
    }

    fn of_gap(gap: &Gap) -> Self {
        let (what, cure) = match gap.kind {
            GapKind::Recoverable => ("is damaged", REPAIR),
            GapKind::Lost => ("is lost, which breaks the chain", FROM_EXPORT),
            GapKind::Stray => (
                "does not follow the one before it",
                "restore an export into a new profile, with `anyy audit import FILE`",
            ),
        };
        let message = format!("operation {} {what}", gap.operation.short());
        Self::new(FaultKind::BrokenChain, message, cure).about(gap.operation, &gap.uses)
    }

    /// `is_at_hand` says that a checkout has a good copy.
    pub(crate) fn of_loss(loss: &Loss, is_at_hand: bool) -> Self {
        let (kind, what) = match loss.object {
            Lost::Revision(id) => (FaultKind::LostRevision, format!("revision {}", id.short())),
            Lost::Tree(id) => (FaultKind::LostTree, format!("tree {}", id.short())),
            Lost::Blob(id) => (FaultKind::LostBlob, format!("blob {}", id.short())),
        };
        let cure = match loss.uses.iter().find_map(|it| it.origin.as_ref()) {
            _ if loss.is_mendable || is_at_hand => REPAIR.to_owned(),
            Some(package) => format!("{FROM_EXPORT}, or with the package {package}"),
            None => FROM_EXPORT.to_owned(),
        };
        Self::new(kind, format!("{what} cannot be read"), cure).about(loss.object, &loss.uses)
    }

    fn about(self, object: impl fmt::Display, uses: &[Use]) -> Self {
        let affects = uses.iter().cloned().map(|Use { name, revision, number, path, .. }| {
            Affected { name, revision, number, path }
        });
        Self { object: Some(object.to_string()), affects: affects.collect(), ..self }
    }
}

impl Affected {
    /// `v3`, or the start of the ID if the number is lost.
    pub fn version(&self) -> String {
        self.number.map_or_else(|| self.revision.short(), |number| format!("v{number}"))
    }
}

impl fmt::Display for Affected {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.iter().try_for_each(|path| write!(f, "{path} of "))?;
        write!(f, "{} {}", self.name, self.version())
    }
}
