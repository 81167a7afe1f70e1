//! What scripts ask for. The pages make their changes here too.

pub(super) mod changes;
pub(super) mod downloads;
pub(super) mod reads;

use serde::de::DeserializeOwned;

use super::refused::{Answer, Refused};
use super::visit::Visit;

/// A yes or no, as a form, a shell or JSON spells it. One that is absent is a no.
fn flag(name: &str, value: Option<&str>) -> Answer<bool> {
    match value.map(|it| it.trim().to_ascii_lowercase()).as_deref() {
        Some("true" | "1" | "on" | "yes") => Ok(true),
        None | Some("false" | "0" | "off" | "no" | "") => Ok(false),
        Some(_) => Err(Refused::malformed(format!("{name} must be true or false"))),
    }
}

/// A misspelt field is refused, or a script would take another revision for the one it asked for.
fn query<T: DeserializeOwned>(visit: &Visit, known: &[&str]) -> Answer<T> {
    let mut names = visit.query::<Vec<(String, String)>>()?.into_iter().map(|(name, _)| name);
    match names.find(|name| !known.contains(&name.as_str())) {
        None => visit.query(),
        Some(name) => {
            let known = if known.is_empty() { "none".into() } else { known.join(", ") };
            Err(Refused::malformed(format!("the address has a field {name:?}, and takes {known}")))
        }
    }
}
