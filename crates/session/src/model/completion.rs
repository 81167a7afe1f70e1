//! The tool calls and the end of a reply in the OpenAI format, as compatible servers really send it.
//!
//! `genai` drops a call that has no index, repeats one whose index is not the next, and loses a
//! whole reply that no `[DONE]` follows.

use genai::chat::{ContentPart, MessageContent, StopReason, ToolCall};
use serde_json::Value;

use super::MAX_REPLY_BYTES;

/// What a call counts towards a reply's size, beside its text. It bounds their number.
const CALL_BYTES: usize = 1 << 10;

#[derive(Default)]
pub(super) struct Completion {
    calls: Vec<Call>,
    reason: Option<String>,
    /// Of the calls.
    pub(super) size: usize,
}

#[derive(Default)]
struct Call {
    index: Option<u64>,
    id: String,
    name: String,
    arguments: String,
}

impl Completion {
    pub(super) fn add(&mut self, frame: &Value) {
        let choice = &frame["choices"][0];
        if let Some(reason) = choice["finish_reason"].as_str().filter(|it| !it.is_empty()) {
            self.reason = Some(reason.to_owned());
        }
        for piece in choice["delta"]["tool_calls"].as_array().into_iter().flatten() {
            if self.size <= MAX_REPLY_BYTES {
                self.join(Call::of(piece));
            }
        }
    }

    fn join(&mut self, piece: Call) {
        self.size += piece.arguments.len();
        let last =
            self.calls.iter_mut().rfind(|it| piece.index.is_none() || it.index == piece.index);
        match last.filter(|call| !call.is_ended_by(&piece)) {
            Some(call) => {
                call.arguments += &piece.arguments;
                for (known, given) in [(&mut call.id, piece.id), (&mut call.name, piece.name)] {
                    if known.is_empty() {
                        self.size += given.len();
                        *known = given;
                    }
                }
            }
            None => {
                self.size += CALL_BYTES + piece.id.len() + piece.name.len();
                self.calls.push(piece);
            }
        }
    }

    /// The reply with this text, or why it is not whole. `is_done` tells whether `[DONE]` came.
    pub(super) fn finish(
        self,
        text: String,
        is_done: bool,
    ) -> Result<(MessageContent, Option<StopReason>), &'static str> {
        match self.reason.as_deref() {
            Some("error" | "abort") => return Err("the server gave it up"),
            None if !is_done || text.is_empty() && self.calls.is_empty() => {
                return Err(super::ENDED_EARLY);
            }
            _ => {}
        }
        let calls =
            self.calls.into_iter().enumerate().map(|(at, Call { id, name, arguments, .. })| {
                ContentPart::ToolCall(ToolCall {
                    call_id: if id.is_empty() { format!("call_{at}") } else { id },
                    fn_name: name,
                    fn_arguments: serde_json::from_str(&arguments)
                        .unwrap_or(Value::String(arguments)),
                    thought_signatures: None,
                })
            });
        let content = [ContentPart::Text(text)].into_iter().chain(calls).collect();
        Ok((content, self.reason.map(StopReason::from)))
    }
}

impl Call {
    fn of(piece: &Value) -> Self {
        let text = |value: &Value| match value {
            Value::Null => String::new(),
            Value::String(text) => text.clone(),
            other => other.to_string(),
        };
        Self {
            index: piece["index"].as_u64(),
            id: text(&piece["id"]),
            name: text(&piece["function"]["name"]),
            arguments: text(&piece["function"]["arguments"]),
        }
    }

    /// Some servers give every call the same index, or none. Others repeat the name in each piece.
    fn is_ended_by(&self, piece: &Self) -> bool {
        let is_another =
            if piece.id.is_empty() { piece.index.is_none() } else { piece.id != self.id };
        is_another && !piece.name.is_empty() && !self.name.is_empty()
    }
}
