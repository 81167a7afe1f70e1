//! The caller's environment variables, and the keys among them.

use std::collections::BTreeMap;
use std::ffi::OsString;

/// Anything shorter is a placeholder such as `ollama`, and hiding it would garble ordinary text.
const MIN_KEY_BYTES: usize = 16;

/// It has no `Debug`, so that nothing can print it.
#[derive(Clone, Default)]
pub struct Environment {
    keys: BTreeMap<String, String>,
    unusable: Option<&'static str>,
    others: Vec<(OsString, OsString)>,
}

impl Environment {
    pub fn new(variables: impl IntoIterator<Item = (OsString, OsString)>) -> Self {
        let mut environment = Self::default();
        for (name, value) in variables {
            let text = name.to_string_lossy();
            if text.ends_with("_API_KEY") || text == "ANTHROPIC_AUTH_TOKEN" {
                let key = value.to_string_lossy().trim().to_owned();
                environment.keys.extend((!key.is_empty()).then(|| (text.into_owned(), key)));
            } else {
                environment.others.push((name, value));
            }
        }
        environment
    }

    pub(crate) fn key(&self, variable: &str) -> Option<&str> {
        self.keys.get(variable).map(String::as_str).filter(|_| self.unusable != Some(variable))
    }

    pub(crate) fn is_set(&self, variable: &str) -> bool {
        self.keys.contains_key(variable)
    }

    /// That key is no longer given out, and is still hidden in text.
    pub(crate) fn without_key(self, variable: &'static str) -> Self {
        Self { unusable: Some(variable), ..self }
    }

    /// What a command is given.
    pub(crate) fn without_keys(&self) -> impl Iterator<Item = (&OsString, &OsString)> {
        self.others.iter().map(|(name, value)| (name, value))
    }

    /// `text` with each key replaced by the name of its variable.
    pub(crate) fn hide_keys(&self, mut text: String) -> String {
        for (name, key) in self.keys.iter().filter(|(_, key)| key.len() >= MIN_KEY_BYTES) {
            if text.contains(key) {
                text = text.replace(key, &format!("[{name}]"));
            }
        }
        text
    }
}
