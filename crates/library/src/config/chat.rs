//! The `[model]` and `[review]` tables. Only a conversation minds a mistake in them.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use toml_edit::Item;

use super::File;
use crate::{Client, Result};

const KEYS: [(&str, &str); 2] = [
    ("model", "`name`, `base_url`, `timeout_seconds`"),
    ("review", "`enabled`, `after_tool_calls`, `toolsets`, `max_steps`"),
];

/// The `[model]` and `[review]` tables of `config.toml`, with their defaults filled in.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ChatSettings {
    pub model: Option<String>,
    pub base_url: Option<String>,
    /// How long a model may stay silent.
    pub timeout_seconds: u64,
    pub review: ReviewSettings,
}

/// When a conversation reviews itself, and with what.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ReviewSettings {
    /// Whether a review starts without being asked for.
    pub enabled: bool,
    pub after_tool_calls: usize,
    /// The names of the tools that a review may have.
    pub toolsets: Vec<String>,
    pub max_steps: usize,
}

impl Default for ChatSettings {
    fn default() -> Self {
        let toolsets = ["read", "skill_manage", "codemode"].map(String::from).into();
        let review = ReviewSettings { enabled: true, after_tool_calls: 5, toolsets, max_steps: 12 };
        Self { model: None, base_url: None, timeout_seconds: 300, review }
    }
}

impl ChatSettings {
    pub(crate) fn load(client: &Client) -> Result<Self> {
        let file = File::read(client)?;
        let document = file.document()?;
        let mut settings = Self::default();
        for (table, keys) in KEYS {
            let Some(item) = document.get(table) else { continue };
            let entries = item.as_table_like().ok_or_else(|| {
                file.mistake(item.span(), format!("`{table}` is a table, `[{table}]`, with {keys}"))
            })?;
            for (key, item) in entries.iter() {
                let set = settings.set(table, key, item);
                set.unwrap_or_else(|| Err(format!("is none of {keys}")))
                    .map_err(|cause| file.mistake(item.span(), format!("`{key}` {cause}")))?;
            }
        }
        Ok(settings)
    }

    /// `None` if there is no such key.
    fn set(&mut self, table: &str, key: &str, item: &Item) -> Option<Result<(), String>> {
        let review = &mut self.review;
        Some(match (table, key) {
            ("model", "name") => text(item).map(|it| self.model = it),
            ("model", "base_url") => text(item).map(|it| self.base_url = it),
            ("model", "timeout_seconds") => {
                number(item, 1..=3600).map(|it| self.timeout_seconds = it as u64)
            }
            ("model", "key" | "api_key") => {
                Err("is never read from a file; put it in an environment variable".into())
            }
            ("review", "enabled") => {
                item.as_bool().map(|it| review.enabled = it).ok_or("takes true or false".into())
            }
            ("review", "after_tool_calls") => {
                number(item, 0..=1000).map(|it| review.after_tool_calls = it)
            }
            ("review", "toolsets") => names(item).map(|it| review.toolsets = it),
            ("review", "max_steps") => number(item, 1..=100).map(|it| review.max_steps = it),
            _ => return None,
        })
    }
}

/// Blank text is none.
fn text(item: &Item) -> Result<Option<String>, String> {
    let text = item.as_str().ok_or("takes text in quotes")?.trim();
    Ok((!text.is_empty()).then(|| text.to_owned()))
}

fn number(item: &Item, range: RangeInclusive<usize>) -> Result<usize, String> {
    let number = item.as_integer().and_then(|it| usize::try_from(it).ok());
    number
        .filter(|it| range.contains(it))
        .ok_or_else(|| format!("takes a number from {} to {}", range.start(), range.end()))
}

fn names(item: &Item) -> Result<Vec<String>, String> {
    let names = item.as_array().map(|list| list.iter().map(|it| it.as_str().map(String::from)));
    names
        .and_then(Iterator::collect)
        .ok_or("takes a list of tools, like [\"read\", \"skill_manage\"]".into())
}
