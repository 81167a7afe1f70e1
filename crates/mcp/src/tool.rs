//! `skill_manage`.

use anyy_library::{Channel, Client, Manage, ManageArguments, Refusal};
use rmcp::model::{CallToolResult, JsonObject, Tool, ToolAnnotations};
use serde_json::json;

pub(crate) const NAME: &str = "skill_manage";

/// A client's name goes into the log for ever.
const MAX_NAME_CHARACTERS: usize = 64;

pub(crate) fn describe() -> Tool {
    let schema = ManageArguments::schema().as_object().cloned().unwrap_or_default();
    // Nothing is lost, but what an agent follows is replaced, which a client may want to ask about.
    let hints = ToolAnnotations::new().read_only(false).destructive(true).open_world(false);
    Tool::new(NAME, ManageArguments::DESCRIPTION, schema).with_annotations(hints)
}

/// A refusal is a result and no protocol error, so that the model reads it.
pub(crate) fn call(client: &Client, via: &str, arguments: JsonObject) -> CallToolResult {
    let mut caller = client.caller().clone();
    let via: String = via.chars().filter(|it| !it.is_control()).take(MAX_NAME_CHARACTERS).collect();
    caller.actor.channel = Channel::Mcp;
    caller.actor.via = Some(via).filter(|it| !it.is_empty());
    let result = ManageArguments::parse(arguments.into())
        .and_then(|arguments| client.for_caller(caller).send(Manage { arguments }));
    match result {
        Ok(result) => CallToolResult::structured(json!(result)),
        Err(error) => CallToolResult::structured_error(json!({ "error": Refusal::from(error) })),
    }
}
