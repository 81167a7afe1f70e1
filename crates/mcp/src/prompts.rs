//! Each skill as a prompt. A person picks a prompt, so those that a model may not start are here too.

use anyy_library::{Client, Content, ENTRY_FILE, ReadShelved};
use rmcp::ErrorData;
use rmcp::model::{
    GetPromptRequestParams, GetPromptResult, ListPromptsResult, Prompt, PromptArgument,
    PromptMessage, Role,
};

use crate::page::Page;
use crate::server::failure;
use crate::uri;

const PAGE_SIZE: usize = 500;
const ARGUMENT: &str = "arguments";

pub(crate) fn list(client: &Client, cursor: Option<&str>) -> Result<ListPromptsResult, ErrorData> {
    let page = Page::read(client, cursor, PAGE_SIZE, |_| true)?;
    let argument =
        PromptArgument::new(ARGUMENT).with_description("What to use it on").with_required(false);
    let prompts = page.skills.into_iter().map(|skill| {
        Prompt::new(skill.name.as_str(), Some(skill.description), Some(vec![argument.clone()]))
    });
    let all = ListPromptsResult::with_all_items(prompts.collect());
    Ok(ListPromptsResult { next_cursor: page.next, ..all })
}

pub(crate) fn get(
    client: &Client,
    request: GetPromptRequestParams,
) -> Result<GetPromptResult, ErrorData> {
    let read = ReadShelved { name: request.name.clone(), path: ENTRY_FILE.into() };
    let Some((skill, Content::Text(text))) = client.send(read).map_err(failure)? else {
        let message = format!("no skill named \"{:.100}\" is served", request.name);
        return Err(ErrorData::invalid_params(message, None));
    };
    let mut prompt = format!(
        "Follow the skill {} below. Its relative paths start at {}, which is also served as {}\n\n{}",
        skill.name,
        skill.folder().display(),
        uri::of(&skill.name, ""),
        text.trim_start_matches('\u{feff}'),
    );
    let arguments = request.arguments.as_ref().and_then(|it| it.get(ARGUMENT)?.as_str());
    if let Some(arguments) = arguments.filter(|it| !it.trim().is_empty()) {
        prompt += &format!("\n\nThe request: {arguments}");
    }
    let messages = vec![PromptMessage::new_text(Role::User, prompt)];
    Ok(GetPromptResult::new(messages).with_description(skill.description))
}
