//! One line of a transcript or of a review.

use anyy_library::{BlobId, Examined, InForce, Label, OperationId, SkillName, SkillPath, Time};
use genai::chat::MessageContent;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{ModelChoice, Selection};

pub(crate) const FORMAT: u64 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(crate) enum Record {
    /// A transcript's first line.
    Conversation {
        format: u64,
        id: String,
        time: Time,
    },
    /// A review's first line.
    Review(Charter),
    /// The skills of each admission from here on.
    Skills {
        skills: Vec<InForce>,
    },
    Message(Message),
    Reply(Reply),
    Seen(Seen),
    /// The answer to the call at this index in the last reply.
    Result {
        call: usize,
        text: String,
        /// Its text may hold a secret, and is not stored.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        withheld: bool,
    },
    /// A review is started, or started again.
    Attempt {
        time: Time,
    },
    /// A review will not run again.
    Ended {
        error: Option<String>,
    },
    /// The user has been told of these changes.
    Shown {
        operations: Vec<OperationId>,
    },
    #[serde(other)]
    Unknown,
}

/// A message, as it was admitted.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Message {
    pub(crate) time: Time,
    pub(crate) model: ModelChoice,
    pub(crate) selection: Selection,
    pub(crate) input: String,
    /// What the model gets in its place, if `/skill:` was expanded.
    pub(crate) expanded: Option<String>,
    pub(crate) expansion_error: Option<String>,
}

/// A review, as it was admitted.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Charter {
    pub(crate) format: u64,
    pub(crate) conversation: String,
    pub(crate) number: usize,
    pub(crate) time: Time,
    /// Whether the user asked for it.
    pub(crate) requested: bool,
    /// How many of the conversation's messages it looks at.
    pub(crate) messages: usize,
    pub(crate) workspace: String,
    pub(crate) model: ModelChoice,
    pub(crate) selection: Selection,
    pub(crate) instructions: String,
    pub(crate) max_steps: usize,
}

/// A model's whole reply to one request.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Reply {
    pub(crate) text: String,
    pub(crate) calls: Vec<Call>,
    /// Why the model stopped, if that was before the reply's end.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) cut_short: Option<String>,
    /// As it came, with the IDs and signed thoughts that its provider wants back.
    #[serde(skip)]
    pub(crate) original: Option<MessageContent>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Call {
    pub(crate) tool: String,
    pub(crate) arguments: Value,
}

/// The content of one of a skill's files, which a model was given or wrote.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Seen {
    pub access: Access,
    pub name: SkillName,
    pub path: SkillPath,
    /// The ID of the whole file, even if only some of its lines were read.
    pub content: BlobId,
    /// The revision that was current, and only if it has exactly this content at this path.
    pub revision: Option<Label>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Access {
    /// By `/skill:`.
    Invoked,
    Read,
    Written,
}

impl Seen {
    pub(crate) fn new(
        access: Access,
        name: &SkillName,
        path: SkillPath,
        bytes: &[u8],
        examined: Option<&Examined>,
    ) -> Self {
        let content = BlobId::of(bytes);
        let revision = examined.filter(|it| it.content == Some(content)).and_then(|it| it.revision);
        Self { access, name: name.clone(), path, content, revision }
    }
}

impl Charter {
    pub(crate) fn id(&self) -> String {
        format!("{}-{}", self.conversation, self.number)
    }
}

impl Record {
    /// The record as it may be stored: `scrub` has been over all its free text.
    pub(super) fn scrubbed(&self, scrub: &dyn Fn(&mut String)) -> Self {
        let mut record = self.clone();
        match &mut record {
            Self::Message(Message { input, expanded, .. }) => {
                [input].into_iter().chain(expanded).for_each(scrub);
            }
            Self::Reply(Reply { text, calls, .. }) => {
                scrub(text);
                calls.iter_mut().for_each(|call| scrub_value(&mut call.arguments, scrub));
            }
            Self::Result { text, withheld: true, .. } => {
                *text = "[This result may have held a secret, and was not stored.]".into();
            }
            Self::Result { text, .. } => scrub(text),
            _ => {}
        }
        record
    }
}

fn scrub_value(value: &mut Value, scrub: &dyn Fn(&mut String)) {
    match value {
        Value::String(text) => scrub(text),
        Value::Array(items) => items.iter_mut().for_each(|it| scrub_value(it, scrub)),
        Value::Object(fields) => fields.values_mut().for_each(|it| scrub_value(it, scrub)),
        _ => {}
    }
}
