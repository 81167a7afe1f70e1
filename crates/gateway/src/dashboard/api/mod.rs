//! What scripts ask for. The pages make their changes here too.

pub(super) mod changes;
pub(super) mod downloads;
pub(super) mod reads;

use super::refused::{Answer, Refused};

/// A yes or no, as a form, a shell or JSON spells it. One that is absent is a no.
fn flag(name: &str, value: Option<&str>) -> Answer<bool> {
    match value.map(|it| it.trim().to_ascii_lowercase()).as_deref() {
        Some("true" | "1" | "on" | "yes") => Ok(true),
        None | Some("false" | "0" | "off" | "no" | "") => Ok(false),
        Some(_) => Err(Refused::malformed(format!("{name} must be true or false"))),
    }
}
