use std::fmt;

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::ManageError;
use crate::Result;

/// What a model passes to `skill_manage`. It reads the comments on the fields.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct ManageArguments {
    /// What to do.
    pub action: ManageAction,
    /// The skill. Every action needs it but `install`.
    pub name: Option<String>,
    /// A file inside the skill, such as references/api.md. For `patch` and `edit`, SKILL.md by
    /// default.
    pub file_path: Option<String>,
    /// For `create`, `edit` and `write_file`: the whole text of the file.
    pub content: Option<String>,
    /// For `patch`: the exact text to replace. It must occur once, unless `replace_all` is true.
    pub old_string: Option<String>,
    /// For `patch`: the text to put in its place. Empty deletes it.
    pub new_string: Option<String>,
    /// For `patch`: replace every occurrence.
    #[serde(default)]
    pub replace_all: bool,
    /// For `write_file`: whether the file is a program. Leave it out to keep the file as it is; a
    /// new file is not one.
    pub executable: Option<bool>,
    /// For `install`: a local ZIP file.
    pub path: Option<String>,
    /// Lets `install` replace a skill, and `edit` or `write_file` drop most of a file or its
    /// executable bit.
    #[serde(default)]
    pub force: bool,
    /// For `rollback`: the revision to return to, such as v3. By default the one before the current.
    pub revision: Option<String>,
    /// Refuses the change unless the skill is still at this revision, such as v3.
    pub expected_revision: Option<String>,
    /// Why, in one line, for the skill's history.
    pub message: Option<String>,
    /// False saves the change without reloading the shared catalog. True by default.
    pub reload: Option<bool>,
}

/// What one call does. [`ManageArguments::DESCRIPTION`] explains each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ManageAction {
    Install,
    Create,
    Edit,
    Patch,
    WriteFile,
    RemoveFile,
    Rollback,
    Uninstall,
    #[default]
    History,
}

impl ManageAction {
    /// Of the arguments that say what to change, those that it needs and those that it may have.
    fn takes(self) -> (&'static [&'static str], &'static [&'static str]) {
        match self {
            Self::Install => (&["path"], &["name"]),
            Self::Create | Self::Edit => (&["name", "content"], &["file_path"]),
            Self::Patch => (&["name", "old_string", "new_string"], &["file_path"]),
            Self::WriteFile => (&["name", "file_path", "content"], &[]),
            Self::RemoveFile => (&["name", "file_path"], &[]),
            Self::Rollback => (&["name"], &["revision"]),
            Self::Uninstall => (&["name"], &[]),
            Self::History => (&["name"], &["file_path"]),
        }
    }
}

impl fmt::Display for ManageAction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl ManageArguments {
    /// What a model is told of the tool.
    pub const DESCRIPTION: &str = "\
Create and change the user's managed agent skills. Every change is one revision, which can be \
rolled back. Read a file before you change it, prefer `patch` to rewriting it, and say why in \
`message`.

Actions:
- patch: replace `old_string` with `new_string` in SKILL.md, or in `file_path`
- create: make a new skill; `content` is its SKILL.md, with `name` and `description` in YAML frontmatter
- edit: replace all of SKILL.md, or of `file_path`, with `content`
- write_file: add or replace `file_path`, with `content`
- remove_file: delete `file_path`
- history: list the newest revisions, and give the `location` of SKILL.md on disk
- rollback: return to the previous revision, or to `revision`; it also restores an uninstalled skill
- install: install the local ZIP at `path`
- uninstall: remove the skill, and keep its history

It cannot enable a skill, write a local file such as .env, or change a skill that is protected, \
external or bundled. In the result, `reload` or `reload_error` says whether the shared catalog has \
the change.";

    /// Reads a tool call. Some models fill in every argument, so null stands for one that is left
    /// out, and so does an empty string that is no file's text.
    pub fn parse(arguments: Value) -> Result<Self> {
        let Value::Object(mut given) = arguments else {
            return Err(invalid(
                "the arguments are not a JSON object",
                "send one, with an `action`",
            ));
        };
        given.retain(|key, value| {
            !value.is_null() && (value != "" || matches!(&**key, "content" | "new_string"))
        });
        let known = properties();
        for (key, value) in &given {
            let Some(property) = known.get(key) else {
                let hint = format!("the arguments are {}", quoted(known.keys()));
                return Err(invalid(format!("there is no argument `{key:.64}`"), hint));
            };
            let (is_right, wanted) = match property["type"].as_str() {
                Some("boolean") => (value.is_boolean(), "true or false"),
                _ => (value.is_string(), "a string"),
            };
            if !is_right {
                let hint = property["description"].as_str().unwrap_or_default();
                return Err(invalid(format!("`{key}` must be {wanted}"), hint));
            }
        }
        let arguments: Self = serde_json::from_value(given.into()).map_err(|_| {
            let actions = known["action"]["enum"].as_array().into_iter().flatten();
            let hint = format!("use one of {}", quoted(actions.filter_map(Value::as_str)));
            invalid("`action` is missing or unknown", hint)
        })?;
        arguments.check().map(|()| arguments)
    }

    /// A flat JSON Schema, with nothing in it that some provider refuses.
    pub fn schema() -> Value {
        json!({ "type": "object", "properties": properties(), "required": ["action"] })
    }

    /// An argument that belongs to another action is refused: `uninstall` with a `file_path`
    /// was not meant to remove the whole skill.
    pub(crate) fn check(&self) -> Result<()> {
        let action = self.action;
        let (needed, optional) = action.takes();
        let usage = || {
            let more = if optional.is_empty() { "" } else { ", and may have " };
            format!("`{action}` takes {}{more}{}", quoted(needed), quoted(optional))
        };
        for (key, value) in [
            ("path", &self.path),
            ("revision", &self.revision),
            ("name", &self.name),
            ("file_path", &self.file_path),
            ("content", &self.content),
            ("old_string", &self.old_string),
            ("new_string", &self.new_string),
        ] {
            let is_stray = !needed.contains(&key) && !optional.contains(&key);
            if needed.contains(&key) && value.is_none() {
                return Err(invalid(format!("`{action}` needs `{key}`"), usage()));
            } else if is_stray && value.as_ref().is_some_and(|it| !it.is_empty()) {
                return Err(invalid(format!("`{action}` takes no `{key}`"), usage()));
            }
        }
        if self.executable == Some(true) && action != ManageAction::WriteFile {
            let hint = "a file keeps its executable bit, which only `write_file` sets";
            return Err(invalid(format!("`{action}` takes no `executable`"), hint));
        } else if [&self.content, &self.new_string]
            .into_iter()
            .flatten()
            .any(|it| it.contains('\0'))
        {
            let problem = "the text has a NUL character, which would make the file a binary one";
            return Err(invalid(problem, "leave it out, or write an escape such as \\0"));
        }
        Ok(())
    }
}

fn properties() -> Map<String, Value> {
    let settings = SchemaSettings::default().with(|it| it.inline_subschemas = true);
    let schema = settings.into_generator().into_root_schema_for::<ManageArguments>();
    let derived = schema.get("properties").and_then(Value::as_object).into_iter().flatten();
    let flat = derived.map(|(key, property)| {
        // An optional argument is derived as `[TYPE, "null"]`.
        let kind = property["type"].get(0).unwrap_or(&property["type"]);
        let description = property["description"].as_str().unwrap_or_default().replace('\n', " ");
        let mut flat = json!({ "type": kind, "description": description });
        if let Some(choices) = property.get("enum") {
            flat["enum"] = choices.clone();
        }
        (key.clone(), flat)
    });
    flat.collect()
}

fn quoted(words: impl IntoIterator<Item = impl fmt::Display>) -> String {
    words.into_iter().map(|it| format!("`{it}`")).collect::<Vec<_>>().join(", ")
}

pub(super) fn invalid(problem: impl Into<String>, hint: impl Into<String>) -> crate::Error {
    ManageError::Arguments { problem: problem.into(), hint: hint.into() }.into()
}
