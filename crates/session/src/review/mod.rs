//! Self-review: a second look at a conversation, which may record a lesson in a skill.
//!
//! A review's journal opens with all that it was admitted with, and whoever holds its lock goes on
//! from its end. What it changed is known only from the operation log.

mod brief;

use std::path::PathBuf;
use std::time::Duration;

use anyy_library::{AuditLog, Channel, Client, OperationView, disk};
use serde::Serialize;

use crate::admission::{self, Admission};
use crate::host::Nobody;
use crate::model::{Model, OWN_KEY};
use crate::storage::{self, Charter, FORMAT, Journal, Record};
use crate::turn::{self, Progress, Turn};
use crate::{Answer, CancellationToken, Chat, Environment, Error, ModelChoice, Result, Tool};

const MAX_ATTEMPTS: usize = 3;

/// An admitted review, which no other process can run or report while this exists.
pub struct Review {
    charter: Charter,
    journal: Journal,
    client: Client,
    environment: Environment,
    model: ModelChoice,
    timeout: Duration,
    /// Why the last attempt in this process failed.
    setback: Option<String>,
}

/// What the user has yet to be told of a review.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    pub id: String,
    pub requested: bool,
    pub state: State,
    pub error: Option<String>,
    /// Oldest first, as the log has them.
    pub operations: Vec<OperationView>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    /// It goes on in a later chat.
    Pending,
    Finished,
    Abandoned,
}

impl Chat {
    /// Whether reviews run without being asked for.
    pub fn reviews_by_itself(&self) -> bool {
        self.review.enabled
    }

    /// Admits a review if the turn that gave `answer` calls for one, and it could change a skill.
    pub fn review_after(&self, answer: &Answer) -> Result<Option<Review>> {
        if !self.review.enabled || answer.tool_calls < self.review.after_tool_calls {
            return Ok(None);
        }
        match self.admit_review(false) {
            Err(Error::ReviewCannotManage) => Ok(None),
            review => review.map(Some),
        }
    }

    pub fn request_review(&self) -> Result<Review> {
        self.admit_review(true)
    }

    fn admit_review(&self, requested: bool) -> Result<Review> {
        let selection = self.selection.clone().narrowed(|tool| self.review_tools.contains(&tool));
        let messages = self.inputs().count();
        if !selection.has(Tool::SkillManage) {
            return Err(Error::ReviewCannotManage);
        } else if messages == 0 {
            return Err(Error::NothingToReview);
        }
        let (admission, ..) = admission::admit(&self.client, brief::ROLE, selection, "")?;
        let profile = self.client.profile();
        let charter = Charter {
            format: FORMAT,
            conversation: self.id.clone(),
            number: storage::last_review(profile, &self.id)? + 1,
            time: self.client.now(),
            workspace: admission.workspace.to_string_lossy().into_owned(),
            model: self.model.choice.clone(),
            selection: admission.selection,
            instructions: self.environment.hide_keys(admission.instructions),
            max_steps: self.review.max_steps,
            requested,
            messages,
        };
        let [path, _] = storage::review(profile, &self.id, charter.number);
        let first = [Record::Review(charter.clone()), Record::Skills { skills: admission.skills }];
        Ok(self.take_on(charter, Journal::create(profile, path, &self.environment, first.into())?))
    }

    /// The reviews, of any conversation, that were interrupted or never told of, and that no other
    /// chat has in hand. One that cannot be opened stops no chat.
    pub fn leftover_reviews(&self) -> Vec<Review> {
        let files = disk::children(&storage::pending(self.client.profile())).unwrap_or_default();
        let files = files.into_iter().filter(|it| it.extension().is_some_and(|it| it == "jsonl"));
        let open = |path: PathBuf| {
            // Its last holder may have filed it away while this waited to open it.
            let journal =
                Journal::open(path, &self.environment).ok()?.filter(|it| it.path().exists())?;
            let Record::Review(charter) = journal.records.first()?.clone() else { return None };
            Some(self.take_on(charter, journal))
        };
        files.filter_map(open).collect()
    }

    fn take_on(&self, charter: Charter, journal: Journal) -> Review {
        // A conversation is shown only to a model that the user has sent it to.
        let is_ours = charter.conversation == self.id;
        let model = if is_ours { &self.model.choice } else { &charter.model }.clone();
        let mut environment = self.environment.clone();
        if model.base_url != self.model.choice.base_url {
            environment = environment.without_key(OWN_KEY);
        }
        let folder = charter.workspace.clone().into();
        // The conversation's own requests turn up the same notices, when they can be shown.
        let client = turn::acting_as(&self.client, Channel::Review, charter.id(), folder);
        let (client, timeout) = (client.on_notice(drop), self.timeout);
        Review { charter, journal, client, environment, model, timeout, setback: None }
    }
}

impl Review {
    /// Goes on from wherever the review was. Any failure is in the [`Report`].
    pub fn run(&mut self, cancel: &CancellationToken) {
        let ending = match self.attempt(cancel) {
            Ok(()) if self.ending().is_some() => return,
            Ok(()) => Ok(None),
            Err(Error::TooManySteps(_)) => Ok(Some(Error::TooManySteps(self.charter.max_steps))),
            Err(error @ Error::Incomplete(_)) => Ok(Some(error)),
            Err(error) if self.attempts() >= MAX_ATTEMPTS => Ok(Some(error)),
            Err(error) => Err(error),
        };
        let ended = ending.and_then(|error| {
            let error = error.map(|it| it.to_string());
            self.journal.append(vec![Record::Ended { error }])
        });
        self.setback = ended.err().map(|it| it.to_string());
    }

    fn attempt(&mut self, cancel: &CancellationToken) -> Result<()> {
        let (mut steps, mut last, mut skills) = (0, None, vec![]);
        for record in &self.journal.records {
            match record {
                Record::Reply(reply) => (steps, last) = (steps + 1, Some(reply)),
                Record::Skills { skills: admitted } => skills.clone_from(admitted),
                _ => {}
            }
        }
        if self.ending().is_some() {
            return Ok(());
        } else if let Some(answer) = last.filter(|it| it.calls.is_empty()) {
            return answer.cut_short.clone().map_or(Ok(()), |why| Err(Error::Incomplete(why)));
        } else if self.attempts() >= MAX_ATTEMPTS || cancel.is_cancelled() {
            return Err(Error::Interrupted);
        }
        self.journal.append(vec![Record::Attempt { time: self.client.now() }])?;
        let Charter { conversation, messages, max_steps, .. } = &self.charter;
        let model = Model::new(self.model.clone(), self.timeout, &self.environment)?;
        // From the disk, where it has no secrets for the review to put into a skill.
        let (transcript, _) =
            storage::read(&storage::transcript(self.client.profile(), conversation))?;
        let admission = Admission {
            instructions: self.charter.instructions.clone(),
            selection: self.charter.selection.clone(),
            workspace: self.charter.workspace.clone().into(),
            skills,
        };
        let mut turn = Turn {
            client: &self.client,
            environment: &self.environment,
            admission: &admission,
            journal: &mut self.journal,
            host: &mut Nobody,
            progress: Progress::default(),
            cancel,
        };
        let opening = brief::opening(&transcript, *messages);
        turn.run(&model, Some(&opening), max_steps.saturating_sub(steps)).map(drop)
    }

    fn attempts(&self) -> usize {
        self.journal.records.iter().filter(|it| matches!(it, Record::Attempt { .. })).count()
    }

    /// Once it has ended, why if it did not finish.
    fn ending(&self) -> Option<&Option<String>> {
        self.journal.records.iter().find_map(|record| match record {
            Record::Ended { error } => Some(error),
            _ => None,
        })
    }

    pub fn report(&self) -> Result<Report> {
        let (id, records) = (self.charter.id(), &self.journal.records);
        let mut operations = vec![];
        if records.iter().any(|it| matches!(it, Record::Reply(reply) if !reply.calls.is_empty())) {
            operations = self.client.send(AuditLog::default())?.operations;
        }
        let was_shown = |id| {
            records
                .iter()
                .any(|it| matches!(it, Record::Shown { operations } if operations.contains(&id)))
        };
        operations.retain(|it| {
            it.actor.channel == Channel::Review
                && it.actor.via.as_ref() == Some(&id)
                && !was_shown(it.id)
        });
        operations.reverse();
        let (state, error) = match self.ending() {
            None => (State::Pending, self.setback.clone()),
            Some(None) => (State::Finished, None),
            Some(error) => (State::Abandoned, error.clone()),
        };
        Ok(Report { id, requested: self.charter.requested, state, error, operations })
    }

    /// Call this once the user has seen `report`. Until then, the next chat shows it again.
    pub fn acknowledge(&mut self, report: &Report) -> Result<()> {
        if !report.operations.is_empty() {
            let operations = report.operations.iter().map(|it| it.id).collect();
            self.journal.append(vec![Record::Shown { operations }])?;
        }
        if report.state == State::Pending {
            return Ok(());
        }
        let Charter { conversation, number, .. } = &self.charter;
        let [_, filed] = storage::review(self.client.profile(), conversation, *number);
        self.journal.move_to(filed)
    }
}
