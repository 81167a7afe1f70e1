//! The skills extension: each skill's manifest, and its files as resources.
//!
//! Models read these listings, so a skill that only a person may start is not in them. It is still
//! served to whoever has its URI, as its prompt needs.

use anyy_library::{Client, Content, ENTRY_FILE, Manifest, Manifests, Shelf, Shelved};
use rmcp::ErrorData;
use rmcp::model::{
    GetSkillResult, ListResourceTemplatesResult, ListResourcesResult, ListSkillsResult,
    ReadResourceResult, Resource, ResourceContents, ResourceTemplate, Skill, SkillFrontmatter,
    SkillResource, SkillResources,
};
use serde_json::Value;

use crate::page::Page;
use crate::server::failure;
use crate::uri;

const RESOURCES_IN_A_PAGE: usize = 500;
/// Fewer, since each file of each is hashed while changes wait.
const SKILLS_IN_A_PAGE: usize = 100;

pub(crate) fn list_skills(
    client: &Client,
    cursor: Option<&str>,
) -> Result<ListSkillsResult, ErrorData> {
    let page = Page::read(client, cursor, SKILLS_IN_A_PAGE, |it| it.model_invocable)?;
    let skills = skills(client, page.skills)?;
    Ok(ListSkillsResult { next_cursor: page.next, ..ListSkillsResult::with_all_items(skills) })
}

pub(crate) fn get_skill(client: &Client, uri: &str) -> Result<GetSkillResult, ErrorData> {
    let missing = || ErrorData::invalid_params(not_served(uri), None);
    let name = uri::parse(uri).and_then(|it| it.name.parse().ok()).ok_or_else(missing)?;
    let shelved = client.send(Shelf { name: Some(name) }).map_err(failure)?;
    let skill = skills(client, shelved)?.into_iter().find(|it| it.uri == uri);
    skill.map(GetSkillResult::new).ok_or_else(missing)
}

/// Only the entry files. The manifests and the template lead to the rest.
pub(crate) fn list(
    client: &Client,
    cursor: Option<&str>,
) -> Result<ListResourcesResult, ErrorData> {
    let page = Page::read(client, cursor, RESOURCES_IN_A_PAGE, |it| it.model_invocable)?;
    let resources = page.skills.into_iter().map(|skill| {
        Resource::new(uri::of(&skill.name, ENTRY_FILE), skill.name.as_str())
            .with_description(skill.description)
            .with_mime_type(media_type(ENTRY_FILE, true))
    });
    let all = ListResourcesResult::with_all_items(resources.collect());
    Ok(ListResourcesResult { next_cursor: page.next, ..all })
}

pub(crate) fn templates() -> ListResourceTemplatesResult {
    let template = ResourceTemplate::new(uri::TEMPLATE, "skill-file")
        .with_description("A file of a skill, such as SKILL.md or references/api.md");
    ListResourceTemplatesResult::with_all_items(vec![template])
}

pub(crate) fn read(client: &Client, uri: &str) -> Result<ReadResourceResult, ErrorData> {
    let missing = || ErrorData::resource_not_found(not_served(uri), None);
    let request = uri::parse(uri).ok_or_else(missing)?;
    let path = request.path.clone();
    let contents = match client.send(request).map_err(failure)?.ok_or_else(missing)?.1 {
        Content::Text(text) => {
            ResourceContents::text(text, uri).with_mime_type(media_type(&path, true))
        }
        Content::Binary(base64) => {
            ResourceContents::blob(base64, uri).with_mime_type(media_type(&path, false))
        }
    };
    Ok(ReadResourceResult::new(vec![contents]))
}

fn skills(client: &Client, skills: Vec<Shelved>) -> Result<Vec<Skill>, ErrorData> {
    client.send(Manifests { skills }).map_err(failure)?.into_iter().map(skill).collect()
}

fn skill(Manifest { name, frontmatter, files }: Manifest) -> Result<Skill, ErrorData> {
    let frontmatter: SkillFrontmatter = serde_json::from_value(Value::Object(frontmatter))
        .map_err(|cause| ErrorData::internal_error(format!("{name}: {cause}"), None))?;
    let files = files.iter().map(|file| {
        let digest = format!("sha256:{}", file.sha256);
        SkillResource::new(uri::of(&name, file.path.as_str()), digest, file.size)
    });
    Ok(Skill::new(uri::of(&name, ENTRY_FILE), frontmatter, SkillResources::Files(files.collect())))
}

fn not_served(uri: &str) -> String {
    format!("nothing is served at {uri:.200}")
}

fn media_type(path: &str, is_text: bool) -> &'static str {
    match &*path.rsplit('.').next().unwrap_or_default().to_ascii_lowercase() {
        "md" | "markdown" => "text/markdown",
        "html" | "htm" => "text/html",
        "csv" => "text/csv",
        "json" => "application/json",
        "yaml" | "yml" => "application/yaml",
        "xml" => "application/xml",
        "pdf" => "application/pdf",
        "svg" => "image/svg+xml",
        "png" => "image/png",
        "jpg" | "jpeg" => "image/jpeg",
        "gif" => "image/gif",
        "webp" => "image/webp",
        _ if is_text => "text/plain",
        _ => "application/octet-stream",
    }
}
