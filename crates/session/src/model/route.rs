//! From a model's name and a base URL to a wire format, an address and a key.

use genai::adapter::AdapterKind;
use reqwest::Url;
use serde::{Deserialize, Serialize};

use crate::{Environment, Error, Result};

/// The key for a server that the user names.
pub(crate) const OWN_KEY: &str = "ANYY_API_KEY";

/// A model, as the user named it. It holds no secret.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ModelChoice {
    pub name: String,
    pub base_url: Option<String>,
}

pub(super) struct Route {
    pub(super) kind: AdapterKind,
    /// Without the provider.
    pub(super) name: String,
    /// It ends in a slash.
    pub(super) url: Url,
    pub(super) is_providers_own: bool,
    pub(super) key: Option<String>,
    /// Where the key came from, or would have.
    key_variable: &'static str,
    /// A variable whose key the user may expect to be sent, when none is.
    pub(super) withheld_key: Option<&'static str>,
}

impl Route {
    pub(super) fn new(choice: &ModelChoice, environment: &Environment) -> Result<Self> {
        let (kind, name) = wire_format(choice)?;
        let (own_url, usual): (_, &[&'static str]) = match kind {
            AdapterKind::Anthropic => ("https://api.anthropic.com/v1/", &["ANTHROPIC_API_KEY"]),
            AdapterKind::OpenAI | AdapterKind::OpenAIResp => {
                ("https://api.openai.com/v1/", &["OPENAI_API_KEY"])
            }
            AdapterKind::Ollama => ("http://localhost:11434/", &[]),
            _ => (
                "https://generativelanguage.googleapis.com/v1beta/",
                &["GEMINI_API_KEY", "GOOGLE_API_KEY"],
            ),
        };
        let url = base_url(choice.base_url.as_deref().unwrap_or(own_url))?;
        let is_providers_own = url.origin() == base_url(own_url)?.origin();
        // A provider's key never leaves this machine for anyone else.
        let variables = match (is_providers_own, is_loopback(&url)) {
            (true, _) => usual.to_vec(),
            (false, true) => [&[OWN_KEY], usual].concat(),
            (false, false) => vec![OWN_KEY],
        };
        let found = variables.iter().find_map(|&it| Some((it, environment.key(it)?)));
        let key_variable = found.map(|it| it.0).or(variables.first().copied()).unwrap_or(OWN_KEY);
        let key = found.map(|(_, key)| key.to_owned());
        let mut expected = [OWN_KEY].into_iter().chain(usual.iter().copied());
        let withheld_key =
            expected.find(|it| key.is_none() && !is_providers_own && environment.is_set(it));
        match &key {
            None if is_providers_own && !usual.is_empty() => {
                Err(Error::NoKey { model: choice.name.clone(), variable: key_variable })
            }
            Some(key) if !key.bytes().all(|byte| byte.is_ascii_graphic()) => {
                Err(Error::BadKey(key_variable))
            }
            _ => Ok(Self {
                kind,
                name: name.to_owned(),
                url,
                is_providers_own,
                key,
                key_variable,
                withheld_key,
            }),
        }
    }

    /// What to do if the server wants a key, or another.
    pub(super) fn key_advice(&self) -> String {
        let variable = self.key_variable;
        match (&self.key, self.withheld_key) {
            (Some(_), _) => format!("check the key in {variable}"),
            (None, Some(OWN_KEY)) => {
                format!("to send it {OWN_KEY}, pass `--base-url {}`", self.server())
            }
            (None, _) => format!("if this server needs a key, run `export {variable}=...`"),
        }
    }

    pub(super) fn server(&self) -> String {
        self.url.as_str().trim_end_matches('/').to_owned()
    }
}

/// `genai` takes any name that it does not know for Ollama's, which would turn a slip into a
/// puzzling refusal to connect.
fn wire_format(choice: &ModelChoice) -> Result<(AdapterKind, &str)> {
    use AdapterKind::{Anthropic, Gemini, GeminiIx, Ollama, OpenAI, OpenAIResp};
    let (provider, name) = choice.name.split_once("::").unwrap_or(("", &choice.name));
    let is_elsewhere = choice.base_url.is_some();
    let guess = AdapterKind::from_model(name).ok();
    let kind = match (&*provider.to_lowercase(), guess) {
        _ if name.is_empty() || name.contains("::") => None,
        ("anthropic", _) => Some(Anthropic),
        ("ollama", _) => Some(Ollama),
        ("openai_resp", _) => Some(OpenAIResp),
        ("openai", Some(OpenAIResp)) | ("gemini", Some(GeminiIx)) if !is_elsewhere => guess,
        ("openai", _) => Some(OpenAI),
        ("gemini", _) => Some(Gemini),
        ("", _) if is_elsewhere => Some(OpenAI),
        ("", _) if name.starts_with("ft:") => Some(OpenAI),
        ("", _) if name.contains(':') => Some(Ollama),
        ("", Some(Anthropic | Gemini | GeminiIx | OpenAI | OpenAIResp)) => guess,
        _ => None,
    };
    kind.map(|kind| (kind, name)).ok_or_else(|| Error::UnknownModel(choice.name.clone()))
}

/// The URL is stored and shown, so there must be no place in it for a key.
fn base_url(text: &str) -> Result<Url> {
    let url = Url::parse(text).ok().filter(|it| matches!(it.scheme(), "http" | "https"));
    let mut url = url.ok_or(Error::BadBaseUrl("is not an http or https URL"))?;
    if !url.username().is_empty() || url.password().is_some() {
        return Err(Error::BadBaseUrl("must not hold a user name or a password"));
    } else if url.query().is_some() || url.fragment().is_some() {
        return Err(Error::BadBaseUrl("must not have a query or a fragment"));
    }
    let path = url.path().trim_end_matches('/').trim_end_matches("/chat/completions");
    url.set_path(&format!("{path}/"));
    Ok(url)
}

pub(super) fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse().is_ok_and(|it: std::net::IpAddr| it.is_loopback())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Makes no connection.
    fn route(name: &str, base_url: Option<&str>, variables: &[&str]) -> Route {
        let choice = ModelChoice { name: name.into(), base_url: base_url.map(Into::into) };
        let environment = Environment::new(variables.iter().map(|it| (it.into(), it.into())));
        Route::new(&choice, &environment).unwrap()
    }

    #[test]
    fn a_name_says_which_provider_serves_it() {
        let keys = ["ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GOOGLE_API_KEY", OWN_KEY];
        for (name, kind, key) in [
            ("claude-sonnet-4-5", AdapterKind::Anthropic, Some("ANTHROPIC_API_KEY")),
            ("gpt-4o-mini", AdapterKind::OpenAI, Some("OPENAI_API_KEY")),
            ("openai::gpt-5", AdapterKind::OpenAIResp, Some("OPENAI_API_KEY")),
            ("gemini-2.5-pro", AdapterKind::Gemini, Some("GOOGLE_API_KEY")),
            ("deepseek-r1:8b", AdapterKind::Ollama, None),
            ("ollama::llama3.2", AdapterKind::Ollama, None),
        ] {
            let route = route(name, None, &keys);
            assert_eq!((route.kind, route.key.as_deref()), (kind, key), "{name}");
        }
    }

    #[test]
    fn a_providers_key_goes_to_no_other_machine() {
        let key = |url, variables: &[&str]| route("gpt-5", Some(url), variables).key;
        let usual = ["OPENAI_API_KEY"];
        assert_eq!(key("https://models.example/v1", &usual), None);
        assert_eq!(key("http://api.openai.com/v1", &usual), None);
        assert_eq!(key("http://localhost.example/v1", &usual), None);
        assert_eq!(key("http://[::1]:8080/v1", &usual).unwrap(), "OPENAI_API_KEY");
        assert_eq!(key("http://localhost:8080", &["ANTHROPIC_API_KEY"]), None);
        assert_eq!(key("https://models.example/v1", &[usual[0], OWN_KEY]).unwrap(), OWN_KEY);
    }
}
