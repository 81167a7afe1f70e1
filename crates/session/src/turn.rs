//! The model loop, for a message and for a review alike.

use std::path::PathBuf;

use anyy_library::{Caller, Channel, Client};
use genai::chat::ChatRequest;

use crate::admission::Admission;
use crate::model::{self, Model};
use crate::storage::{Journal, Record, Reply};
use crate::{CancellationToken, Environment, Error, Host, Result, tools};

pub(crate) struct Turn<'a> {
    /// Its actor is the conversation or the review.
    pub(crate) client: &'a Client,
    pub(crate) environment: &'a Environment,
    pub(crate) admission: &'a Admission,
    pub(crate) journal: &'a mut Journal,
    pub(crate) host: &'a mut dyn Host,
    pub(crate) cancel: &'a CancellationToken,
    pub(crate) progress: Progress,
}

#[derive(Default)]
pub(crate) struct Progress {
    /// Those that scripts made too.
    pub(crate) tool_calls: usize,
    /// The folder of the skill whose entry file was loaded last.
    pub(crate) skill_in_use: Option<PathBuf>,
    /// What the call in hand has read or written, to be stored with its result.
    pub(crate) seen: Vec<Record>,
    /// Whether the call in hand has touched a secret file.
    pub(crate) met_secret: bool,
}

impl Turn<'_> {
    /// Goes on from the journal's end until the model answers without calling a tool.
    pub(crate) fn run(
        &mut self,
        model: &Model,
        opening: Option<&str>,
        max_steps: usize,
    ) -> Result<String> {
        let tools = tools::definitions(&self.admission.selection);
        for _ in 0..max_steps {
            let mut request = ChatRequest::new(model::messages(opening, &self.journal.records))
                .with_system(&self.admission.instructions);
            request.tools = (!tools.is_empty()).then(|| tools.clone());
            let reply = model.ask(&request, self.host, self.cancel)?;
            let Reply { text, calls, cut_short, .. } = reply.clone();
            // Stored before any call runs, so that no change is made without a trace here.
            self.journal.append(vec![Record::Reply(reply)])?;
            if let Some(reason) = cut_short {
                return Err(Error::Incomplete(reason));
            } else if calls.is_empty() {
                return Ok(text);
            }
            for (index, call) in calls.into_iter().enumerate() {
                if self.cancel.is_cancelled() {
                    return Err(Error::Interrupted);
                }
                let text = self.call_directly(call).unwrap_or_else(|it| format!("error: {it}"));
                let withheld = std::mem::take(&mut self.progress.met_secret);
                let mut records = std::mem::take(&mut self.progress.seen);
                records.push(Record::Result { call: index, text, withheld });
                self.journal.append(records)?;
            }
        }
        Err(Error::TooManySteps(max_steps))
    }
}

/// `client`, with its changes credited to the conversation or the review that has this ID.
pub(crate) fn acting_as(client: &Client, channel: Channel, id: String, folder: PathBuf) -> Client {
    let mut caller = Caller { folder, ..client.caller().clone() };
    (caller.actor.channel, caller.actor.via) = (channel, Some(id));
    client.for_caller(caller)
}
