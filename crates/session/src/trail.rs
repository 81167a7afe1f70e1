//! What a conversation and its reviews had, read and changed, for an auditor.

use anyy_library::{AuditLog, Channel, Client, InForce, Notice, OperationView, Time};
use serde::Serialize;

use crate::storage::{self, Record};
use crate::{ModelChoice, Result, Seen, Selection};

/// It holds none of what was said.
#[derive(Clone, Debug, Serialize)]
pub struct Trail {
    pub conversation: String,
    /// Oldest first.
    pub admissions: Vec<TrailEntry>,
    /// Newest first.
    pub operations: Vec<OperationView>,
    pub notices: Vec<Notice>,
}

/// One message or review.
#[derive(Clone, Debug, Serialize)]
pub struct TrailEntry {
    /// The message's number, or that of the last one that the review looked at.
    pub message: usize,
    /// The review's ID.
    pub review: Option<String>,
    pub time: Time,
    pub model: ModelChoice,
    pub selection: Selection,
    /// Empty without a reader.
    pub catalog: Vec<InForce>,
    pub expansion_error: Option<String>,
    pub files: Vec<Seen>,
}

impl Trail {
    /// `filter` narrows the operations. The conversation may be open in a chat.
    pub fn of(client: &Client, conversation: &str, filter: AuditLog) -> Result<Self> {
        let profile = client.profile();
        let id = storage::find(profile, conversation)?;
        let reviews = (1..=storage::last_review(profile, &id)?)
            .filter_map(|it| storage::review(profile, &id, it).into_iter().find(|it| it.exists()));
        let (mut admissions, mut notices) = (vec![], vec![]);
        for path in [storage::transcript(profile, &id)].into_iter().chain(reviews) {
            let (records, damaged) = storage::read(&path)?;
            admissions.extend(entries(records));
            notices.extend(storage::damaged(&path, damaged));
        }
        admissions.sort_by_key(|it| it.message);

        let limit = filter.limit.unwrap_or(usize::MAX);
        let mut operations = client.send(AuditLog { limit: None, ..filter })?.operations;
        operations.retain(|OperationView { actor, .. }| {
            matches!(actor.channel, Channel::Conversation | Channel::Review)
                && actor.via.as_ref().and_then(|via| via.split('-').next()) == Some(&id)
        });
        operations.truncate(limit);
        Ok(Self { conversation: id, admissions, operations, notices })
    }
}

fn entries(records: Vec<Record>) -> Vec<TrailEntry> {
    let (mut entries, mut catalog) = (Vec::<TrailEntry>::new(), vec![]);
    for record in records {
        match (record, entries.last_mut()) {
            (Record::Skills { skills }, last) => {
                catalog = skills.into_iter().filter(|it| it.offered).collect();
                // A review's skills follow it, and a message's go before.
                if let Some(review) = last.filter(|it| it.review.is_some()) {
                    review.catalog.clone_from(&catalog);
                }
            }
            (Record::Seen(seen), Some(last)) => last.files.push(seen),
            (Record::Message(it), _) => entries.push(TrailEntry {
                message: entries.len() + 1,
                review: None,
                time: it.time,
                model: it.model,
                selection: it.selection,
                catalog: catalog.clone(),
                expansion_error: it.expansion_error,
                files: vec![],
            }),
            (Record::Review(it), _) => entries.push(TrailEntry {
                message: it.messages,
                review: Some(it.id()),
                time: it.time,
                model: it.model,
                selection: it.selection,
                catalog: vec![],
                expansion_error: None,
                files: vec![],
            }),
            _ => {}
        }
    }
    entries
}
