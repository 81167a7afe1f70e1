//! Between our records and `genai`'s messages.

use genai::chat::{ChatMessage, ContentPart, MessageContent, ToolCall, ToolResponse};
use serde_json::json;

use crate::storage::{Call, Record, Reply};

const NO_RESULT: &str =
    "error: this call was interrupted. It may or may not have taken effect, so look first.";

/// A reply that is not whole loses its calls, whose arguments may be cut short.
pub(super) fn reply(content: MessageContent, cut_short: Option<String>) -> Reply {
    let mut parts = content.into_parts();
    let (mut text, mut calls) = (String::new(), vec![]);
    // Anthropic refuses a blank text block.
    parts.retain(|part| !matches!(part, ContentPart::Text(it) if it.trim().is_empty()));
    for part in &mut parts {
        match part {
            ContentPart::Text(more) => text += more,
            ContentPart::ToolCall(call) if cut_short.is_none() => {
                let arguments = call.fn_arguments.clone();
                call.fn_arguments = sendable(&arguments);
                calls.push(Call { tool: call.fn_name.clone(), arguments });
            }
            _ => {}
        }
    }
    let original = (!calls.is_empty()).then(|| MessageContent::from_parts(parts));
    Reply { text, calls, cut_short, original }
}

/// Providers refuse a history in which a call's arguments are not an object.
fn sendable(arguments: &serde_json::Value) -> serde_json::Value {
    if arguments.is_object() { arguments.clone() } else { json!({}) }
}

/// A history that every provider takes, wherever it was interrupted: each call has a result, and
/// messages that got no reply are joined to the next.
pub(crate) fn messages(opening: Option<&str>, records: &[Record]) -> Vec<ChatMessage> {
    let mut messages = vec![];
    let mut unanswered: Vec<&str> = opening.into_iter().collect();
    for (at, record) in records.iter().enumerate() {
        match record {
            Record::Message(it) => unanswered.push(it.expanded.as_ref().unwrap_or(&it.input)),
            Record::Reply(reply) if !reply.text.is_empty() || !reply.calls.is_empty() => {
                messages.extend(from_user(&mut unanswered));
                let content = reply.original.clone().unwrap_or_else(|| rebuild(reply, at));
                // One message each: Ollama's format has room for no more.
                let results = content.tool_calls().into_iter().enumerate().map(|(index, call)| {
                    ToolResponse::from_tool_call(call, result(&records[at + 1..], index)).into()
                });
                let results: Vec<ChatMessage> = results.collect();
                messages.push(ChatMessage::assistant(content));
                messages.extend(results);
            }
            _ => {}
        }
    }
    messages.extend(from_user(&mut unanswered));
    messages
}

fn from_user(texts: &mut Vec<&str>) -> Option<ChatMessage> {
    (!texts.is_empty()).then(|| ChatMessage::user(std::mem::take(texts).join("\n\n")))
}

/// A stored reply, which may be going to another provider than it came from.
fn rebuild(reply: &Reply, position: usize) -> MessageContent {
    let text = (!reply.text.is_empty()).then(|| ContentPart::Text(reply.text.clone()));
    let calls = reply.calls.iter().enumerate().map(|(index, call)| {
        ContentPart::ToolCall(ToolCall {
            call_id: format!("call_{position}_{index}"),
            fn_name: call.tool.clone(),
            fn_arguments: sendable(&call.arguments),
            thought_signatures: None,
        })
    });
    text.into_iter().chain(calls).collect()
}

fn result(after_reply: &[Record], index: usize) -> &str {
    let is_same_step = |it: &&Record| !matches!(it, Record::Reply(_) | Record::Message(_));
    let found = after_reply.iter().take_while(is_same_step).find_map(|record| match record {
        Record::Result { call, text, .. } if *call == index => Some(text.as_str()),
        _ => None,
    });
    found.unwrap_or(NO_RESULT)
}
