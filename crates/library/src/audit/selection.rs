//! How much of a store goes into an export, whatever its format.

use std::collections::HashSet;

use anyy_names::SkillName;
use anyy_store::{BlobId, Need, OperationId, Store, Time};
use serde::{Deserialize, Serialize};

use super::stored::Stored;
use super::{Absences, AuditError, Chain, Moment};
use crate::checkout::edited::{self, Cache};
use crate::{Client, Error, Notice, Result, select, some_of};

/// Where an export ends, if not at the head.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Until {
    /// At the last operation that is not later than this.
    Time(Time),
    Operation(OperationId),
    /// At the operation whose ID starts with these lower-case digits. Some, such as `20270131`,
    /// are also a time, which is what they mean if there is no such operation.
    Prefix {
        digits: String,
        otherwise: Option<Time>,
    },
}

impl Until {
    /// Reads an operation's ID, eight or more digits of one, or what `time` makes sense of.
    pub fn parse(text: &str, time: impl FnOnce(&str) -> Result<Time>) -> Result<Self> {
        let digits = text.trim().to_ascii_lowercase();
        if let Ok(id) = digits.parse() {
            Ok(Self::Operation(id))
        } else if (8..64).contains(&digits.len()) && digits.bytes().all(|b| b.is_ascii_hexdigit()) {
            Ok(Self::Prefix { digits, otherwise: time(text).ok() })
        } else {
            time(text).map(Self::Time)
        }
    }
}

/// A store's history up to some operation, and what an export of it leaves out.
pub(crate) struct Selection<'a> {
    pub(crate) source: Stored<'a>,
    pub(crate) chain: Chain,
    pub(crate) absences: Absences,
    /// What was purged after that operation.
    pub(super) erased: HashSet<BlobId>,
}

impl<'a> Selection<'a> {
    pub(crate) fn new(
        client: &Client,
        store: &'a Store,
        head: OperationId,
        with_snapshots: bool,
    ) -> Result<Self> {
        let mut source = Stored::new(store);
        let progress = |done, total| client.progress("Reading", done, total);
        let chain = Chain::read(&mut source, head, progress)?;
        let erased = erased_after(store, head)?;
        let (mut withheld, mut lost) = (HashSet::new(), HashSet::new());
        for (blob, need) in chain.needs.blobs() {
            let is_gone = || Ok::<_, Error>(store.offset_of(blob)?.is_none());
            match need {
                Need::Purged => false,
                Need::SnapshotOnly if !with_snapshots => withheld.insert(blob),
                _ if erased.contains(&blob) && is_gone()? => lost.insert(blob),
                // An import withheld it, or a repair found no copy of it.
                Need::SnapshotOnly if is_gone()? => withheld.insert(blob),
                _ => false,
            };
        }
        if !lost.is_empty() {
            let lost = chain.describe(&mut source, |blob| lost.contains(&blob))?;
            return Err(AuditError::PurgedSince(some_of(&lost)).into());
        }
        let absences = Absences::new(&mut source, &chain, |blob| withheld.contains(&blob))?;
        if with_snapshots && !withheld.is_empty() && !store.known_damage()?.is_empty() {
            return Err(AuditError::MayBeDamaged(some_of(&absences.withheld)).into());
        }
        Ok(Self { source, chain, absences, erased })
    }
}

/// Where an export ends, with the moment that it stands for if it was given a time.
pub(crate) fn head<'a>(
    client: &'a Client,
    store: &'a Store,
    until: Option<&Until>,
) -> Result<(OperationId, Option<Moment<'a>>)> {
    let latest = store.head()?.ok_or(AuditError::NoHistory)?;
    let time = match until {
        None => return Ok((latest, None)),
        Some(&Until::Operation(id)) => {
            store.position(id)?.ok_or_else(|| AuditError::NoSuchOperation(id.to_string()))?;
            return Ok((id, None));
        }
        Some(&Until::Time(time)) => time,
        Some(Until::Prefix { digits, otherwise }) => match starting_with(store, digits)?[..] {
            [] => otherwise.ok_or_else(|| AuditError::NoSuchOperation(digits.clone()))?,
            [only] => return Ok((only, None)),
            _ => return Err(AuditError::AmbiguousOperation(digits.clone()).into()),
        },
    };
    match select::position_at(store, time)? {
        0 => Err(AuditError::BeforeHistory(time).into()),
        position => {
            Ok((store.operation(position)?.0, Some(Moment::new(client, store, time, None)?)))
        }
    }
}

fn starting_with(store: &Store, digits: &str) -> Result<Vec<OperationId>> {
    let mut ids = vec![];
    for position in 1..=store.operation_count()? {
        let id = OperationId::of(&store.operation_text(position)?);
        ids.extend(id.to_string().starts_with(digits).then_some(id));
    }
    Ok(ids)
}

/// The blobs that any operation after `head` purged.
fn erased_after(store: &Store, head: OperationId) -> Result<HashSet<BlobId>> {
    let mut erased = HashSet::new();
    for position in store.position(head)?.unwrap_or(0) + 1..=store.operation_count()? {
        let changes = store.operation(position)?.1.changes;
        erased.extend(changes.into_iter().flat_map(|change| change.purged));
    }
    Ok(erased)
}

/// The skills whose hand edits no revision holds, and so no export.
pub(crate) fn edited_skills(client: &Client, store: &Store) -> Result<Vec<SkillName>> {
    // A folder that cannot be read is no reason to refuse a backup of the history.
    edited::names(&client.profile, store, Cache::OnlyRead)
}

/// Puts any doubts about the `moment` before an export's `notices`, and its `edited` skills after.
pub(crate) fn warn(
    notices: &mut Vec<Notice>,
    moment: Option<Moment<'_>>,
    edited: &[SkillName],
) -> Result<()> {
    if let Some(moment) = moment {
        notices.splice(..0, moment.export_notices(edited)?);
    }
    let message = format!(
        "the export does not hold the hand edits to {}, which no revision records; \
         `anyy skills status` shows them, and `anyy skills save --all` records them",
        some_of(edited)
    );
    notices.extend((!edited.is_empty()).then(|| Notice::new("unrecorded_edits", message)));
    Ok(())
}
