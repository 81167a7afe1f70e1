use std::fmt::Write;

use anyy_names::SkillName;
use serde::{Deserialize, Serialize};

use crate::catalog::{self, Audience};
use crate::{Client, Listed, Notice, Request, Result, Source};

/// Builds what a model is told of the skills that it may use.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Catalog;

/// The answer to [`Catalog`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Offer {
    /// The `<available_skills>` element. Empty if there is no skill to offer.
    pub catalog: String,
    /// The size of `catalog`.
    pub bytes: usize,
    /// The skills in `catalog`, in its order.
    pub skills: Vec<Offered>,
    /// Every other skill.
    pub omitted: Vec<Omitted>,
    pub notices: Vec<Notice>,
}

/// A skill that a model is told of.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Offered {
    pub name: SkillName,
    pub description: String,
    pub location: String,
}

/// A skill that a model is not told of, and why.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Omitted {
    pub name: SkillName,
    pub source: Source,
    pub location: Option<String>,
    /// `shadowed`, `broken`, `disabled`, `untrusted` or `not_model_invocable`.
    pub code: String,
    pub reason: String,
}

impl Request for Catalog {
    type Response = Offer;

    fn serve(self, client: &Client) -> Result<Offer> {
        let listing = catalog::listing(client, Audience::Model)?;
        let (mut skills, mut omitted) = (vec![], vec![]);
        for skill in listing.skills {
            let objection = reach(&skill).1.map(|(code, why)| (code.into(), why.into()));
            let Listed { name, description, source, location, .. } = skill;
            match objection {
                Some((code, reason)) => {
                    omitted.push(Omitted { name, source, location, code, reason })
                }
                None => skills.push(Offered {
                    name,
                    description,
                    location: location.unwrap_or_default(),
                }),
            }
        }
        let catalog = render(&skills);
        Ok(Offer { bytes: catalog.len(), catalog, skills, omitted, notices: listing.notices })
    }
}

/// Who can start a skill. Each includes those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reach {
    Nobody,
    /// It is broken, but whoever names it is told why.
    NameOnly,
    Person,
    Model,
}

/// The one rule for every host, with the code and the reason if the skill is not in the catalog.
pub(super) fn reach(skill: &Listed) -> (Reach, Option<(&'static str, &str)>) {
    let broken = if skill.enabled && skill.trusted { Reach::NameOnly } else { Reach::Nobody };
    let (reach, code, reason) = match &skill.problem {
        Some(problem) if skill.shadowed => (Reach::Nobody, "shadowed", problem.as_str()),
        Some(problem) => (broken, "broken", problem.as_str()),
        None if !skill.enabled => (Reach::Nobody, "disabled", "it is disabled"),
        None if !skill.trusted => (Reach::Nobody, "untrusted", "its workspace is not trusted"),
        None if skill.location.as_ref().is_none_or(|it| it.contains(is_forbidden)) => {
            (broken, "broken", "its path has a control character")
        }
        None if !skill.model_invocable => {
            (Reach::Person, "not_model_invocable", "it sets disable-model-invocation")
        }
        None => return (Reach::Model, None),
    };
    (reach, Some((code, reason)))
}

pub(super) fn render(skills: &[Offered]) -> String {
    if skills.is_empty() {
        return String::new();
    }
    let mut xml = String::from("<available_skills>\n");
    for Offered { name, description, location } in skills {
        xml += "  <skill>\n";
        element(&mut xml, "name", name.as_str());
        element(&mut xml, "description", description);
        element(&mut xml, "location", location);
        xml += "  </skill>\n";
    }
    xml + "</available_skills>\n"
}

/// One line, whatever `text` holds.
fn element(xml: &mut String, tag: &str, text: &str) {
    xml.extend(["    <", tag, ">"]);
    let hidden = if text.is_ascii() { vec![] } else { anyy_package::hidden_runs(text) };
    let is_hidden = |at| {
        hidden.get(hidden.partition_point(|run| run.end <= at)).is_some_and(|run| run.start <= at)
    };
    for (at, c) in text.char_indices() {
        match c {
            '&' => *xml += "&amp;",
            '<' => *xml += "&lt;",
            '>' => *xml += "&gt;",
            ' '..='~' => xml.push(c),
            _ if is_forbidden(c) => xml.extend(c.escape_unicode()),
            _ if c.is_control() || is_hidden(at) => drop(write!(xml, "&#{};", u32::from(c))),
            _ => xml.push(c),
        }
    }
    xml.extend(["</", tag, ">\n"]);
}

/// What XML 1.0 cannot hold, even as a character reference.
fn is_forbidden(c: char) -> bool {
    c < ' ' && !matches!(c, '\t' | '\n' | '\r') || matches!(c, '\u{fffe}' | '\u{ffff}')
}
