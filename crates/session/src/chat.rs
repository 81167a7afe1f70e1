//! One conversation, open for messages.

use std::path::PathBuf;
use std::time::Duration;

use anyy_library::{Admit, Channel, Client, Notice, ReadChatSettings, ReviewSettings, SkillName};

use crate::admission::{self, Expansion};
use crate::model::{Model, OWN_KEY};
use crate::storage::{self, FORMAT, Journal, Message, Record};
use crate::turn::{self, Progress, Turn};
use crate::{
    CancellationToken, Choices, Environment, Error, Event, Host, ModelChoice, Result, Selection,
    Tool,
};

pub const MAX_MESSAGE_BYTES: usize = 1 << 20;
const MAX_STEPS: usize = 50;

const ROLE: &str = "You are a helpful assistant, working in the user's terminal.";

/// What is left out comes from the conversation that is resumed, or else from `config.toml`.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub resume: Option<String>,
    pub model: Option<String>,
    /// Empty for the provider's own.
    pub base_url: Option<String>,
    pub tools: Choices,
    /// No review runs unless it is asked for.
    pub no_review: bool,
}

pub struct Chat {
    pub(crate) id: String,
    pub(crate) client: Client,
    pub(crate) environment: Environment,
    pub(crate) model: Model,
    pub(crate) timeout: Duration,
    pub(crate) selection: Selection,
    pub(crate) review: ReviewSettings,
    pub(crate) review_tools: Vec<Tool>,
    /// `None` until the first message, so that a chat that is only opened leaves nothing behind.
    journal: Option<Journal>,
    /// Every admission finds the same notices again.
    told: Vec<Notice>,
}

#[derive(Clone, Debug)]
pub struct Answer {
    pub text: String,
    pub tool_calls: usize,
}

impl Chat {
    /// Holds the conversation's lock until it is dropped, and never the profile's.
    pub fn open(client: &Client, mut environment: Environment, options: Options) -> Result<Self> {
        let profile = client.profile();
        let (settings, config) = (client.send(ReadChatSettings)?, profile.config());
        let (id, journal) = match &options.resume {
            Some(typed) => {
                let id = storage::find(profile, typed)?;
                let journal = Journal::open(storage::transcript(profile, &id), &environment)?;
                (id.clone(), Some(journal.ok_or(Error::InUse(id))?))
            }
            None => (storage::new_id()?, None),
        };
        let last = journal.iter().flat_map(messages).last();
        let given =
            |text: Option<String>| Some(text?.trim().to_owned()).filter(|it| !it.is_empty());
        // The user's own key is for the server that they name or have configured today.
        if options.base_url.is_none()
            && settings.base_url.is_some()
            && last.is_some_and(|it| it.model.base_url != settings.base_url)
        {
            environment = environment.without_key(OWN_KEY);
        }
        let (name, base_url) = match last.map(|it| it.model.clone()) {
            Some(model) => (Some(model.name), model.base_url),
            None => (settings.model, settings.base_url),
        };
        let choice = ModelChoice {
            name: given(options.model.or(name)).ok_or(Error::NoModel { config: config.clone() })?,
            base_url: given(options.base_url.or(base_url)),
        };
        let review_tools = settings.review.toolsets.iter().map(|name| {
            let unknown = |_| Error::UnknownToolset { config: config.clone(), name: name.clone() };
            name.parse().map_err(unknown)
        });
        let selection = last.map(|it| it.selection.clone()).unwrap_or_default();
        let (timeout, folder) =
            (Duration::from_secs(settings.timeout_seconds), client.caller().folder.clone());
        Ok(Self {
            client: turn::acting_as(client, Channel::Conversation, id.clone(), folder),
            model: Model::new(choice, timeout, &environment)?,
            selection: selection.changed_by(&options.tools),
            review_tools: review_tools.collect::<Result<_>>()?,
            review: ReviewSettings {
                enabled: settings.review.enabled && !options.no_review,
                ..settings.review
            },
            told: vec![],
            id,
            environment,
            timeout,
            journal,
        })
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    pub fn model(&self) -> &ModelChoice {
        &self.model.choice
    }

    /// Where the messages go.
    pub fn server(&self) -> String {
        self.model.server()
    }

    /// To be shown before the first message.
    pub fn key_notice(&self) -> Option<Notice> {
        self.model.key_notice()
    }

    pub fn selection(&self) -> &Selection {
        &self.selection
    }

    /// What the user has sent so far, oldest first.
    pub fn inputs(&self) -> impl Iterator<Item = &str> {
        self.journal.iter().flat_map(messages).map(|it| it.input.as_str())
    }

    /// The names that `/skill:` would recognise now.
    pub fn invocable(client: &Client) -> Result<Vec<SkillName>> {
        Ok(client.send(Admit::default())?.skills.into_iter().map(|it| it.name).collect())
    }

    /// Admits a message, stores it, and works on it until the model has answered.
    pub fn send(
        &mut self,
        input: &str,
        host: &mut dyn Host,
        cancel: &CancellationToken,
    ) -> Result<Answer> {
        if input.len() > MAX_MESSAGE_BYTES {
            return Err(Error::MessageTooLarge);
        } else if input.trim().is_empty() {
            return Err(Error::EmptyMessage);
        }
        let (admission, expansion, mut notices) =
            admission::admit(&self.client, ROLE, self.selection.clone(), input)?;
        let (expanded, seen, expansion_error) = match expansion {
            Some(Expansion::Done { text, seen }) => (Some(text), Some(seen), None),
            Some(Expansion::Failed(error)) => (None, None, Some(error)),
            None => (None, None, None),
        };
        let invoked =
            admission.skills.iter().find(|it| seen.iter().any(|seen| seen.name == it.name));
        let skill_in_use: Option<PathBuf> = invoked.map(|it| it.folder().to_owned());
        let message = Message {
            time: self.client.now(),
            model: self.model.choice.clone(),
            selection: self.selection.clone(),
            input: input.to_owned(),
            expanded: expanded.map(|text| self.environment.hide_keys(text)),
            expansion_error: expansion_error.clone(),
        };

        let journal = match self.journal.take() {
            Some(journal) => journal,
            None => self.create_journal()?,
        };
        let journal = self.journal.insert(journal);
        let stored_skills = journal.records.iter().rev().find_map(|record| match record {
            Record::Skills { skills } => Some(skills),
            _ => None,
        });
        let skills = (stored_skills != Some(&admission.skills))
            .then(|| Record::Skills { skills: admission.skills.clone() });
        let records = [skills, Some(Record::Message(message)), seen.map(Record::Seen)];
        journal.append(records.into_iter().flatten().collect())?;

        notices.extend(storage::damaged(journal.path(), journal.damaged));
        notices.retain(|notice| !self.told.contains(notice));
        self.told.extend(notices.clone());
        let code = "expansion_failed".to_owned();
        notices.extend(expansion_error.map(|message| Notice { code, message }));
        notices.iter().for_each(|notice| host.tell(Event::Notice(notice)));

        let mut turn = Turn {
            client: &self.client,
            environment: &self.environment,
            admission: &admission,
            progress: Progress { skill_in_use, ..Progress::default() },
            journal,
            host,
            cancel,
        };
        let text = turn.run(&self.model, None, MAX_STEPS)?;
        Ok(Answer { text, tool_calls: turn.progress.tool_calls })
    }

    fn create_journal(&self) -> Result<Journal> {
        let (profile, time) = (self.client.profile(), self.client.now());
        let header = Record::Conversation { format: FORMAT, id: self.id.clone(), time };
        Journal::create(
            profile,
            storage::transcript(profile, &self.id),
            &self.environment,
            vec![header],
        )
    }
}

fn messages(journal: &Journal) -> impl Iterator<Item = &Message> {
    journal.records.iter().filter_map(|record| match record {
        Record::Message(message) => Some(message),
        _ => None,
    })
}
