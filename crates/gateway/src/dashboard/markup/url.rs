//! Addresses within the Dashboard. Each is relative to the page's `base`.

use std::fmt::{self, Display, Write};

use anyy_library::SkillName;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'/').remove(b'_');

#[derive(Clone)]
pub(crate) struct Url(String);

impl Url {
    pub(crate) fn to(path: &'static str) -> Self {
        Self(path.into())
    }

    /// `page` is empty, or starts with a slash.
    pub(crate) fn skill(name: &SkillName, page: &'static str) -> Self {
        Self(format!("skills/{name}{page}"))
    }

    pub(crate) fn api(name: &SkillName, action: &'static str) -> Self {
        Self(format!("api/skills/{name}/{action}"))
    }

    /// An empty value is left out.
    pub(crate) fn with(&self, key: &'static str, value: impl Display) -> Self {
        let (mut url, value) = (self.0.clone(), value.to_string());
        if !value.is_empty() {
            let joint = if url.contains('?') { '&' } else { '?' };
            let _ = write!(url, "{joint}{key}={}", utf8_percent_encode(&value, ESCAPED));
        }
        Self(url)
    }

    pub(crate) fn with_some(&self, key: &'static str, value: Option<impl Display>) -> Self {
        value.map_or_else(|| self.clone(), |value| self.with(key, value))
    }
}

impl Display for Url {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
