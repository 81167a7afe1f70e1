//! Which skills the catalog's search and filters find.

use anyy_library::{List, Listed, Source, StatusAmong, phrases};
use axum::Json;
use axum::response::IntoResponse;
use serde::Deserialize;
use serde_json::json;

use crate::dashboard::refused::{Answer, Refused};
use crate::dashboard::visit::Visit;

pub(super) const STATES: [&str; 8] =
    ["", "enabled", "disabled", "edited", "protected", "shadowed", "broken", "removed"];
pub(super) const SOURCES: [Source; 4] =
    [Source::Managed, Source::Local, Source::External, Source::Bundled];

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Filter {
    pub(super) q: String,
    pub(super) state: String,
    pub(super) source: String,
    pub(super) page: Option<usize>,
}

/// A skill, and whether it is the one that its name stands for.
pub(super) type Row<'a> = (&'a Listed, bool);

/// What a search finds. The catalog knows of neither edits nor removed skills, so those are looked
/// for only when they are wanted.
pub(super) struct Found<'a> {
    pub(super) listed: Vec<Row<'a>>,
    pub(super) edited: Option<Vec<Row<'a>>>,
    pub(super) removed: Option<Vec<Row<'a>>>,
}

impl Filter {
    pub(super) fn of(visit: &Visit) -> Answer<Self> {
        let filter: Self = visit.query()?;
        let Self { state, source, .. } = &filter;
        let is_source = source.is_empty() || SOURCES.map(phrases::source).contains(&&**source);
        if !STATES.contains(&&**state) || !is_source {
            return Err(Refused::malformed("there is no such state or source to filter by"));
        }
        Ok(filter)
    }
}

impl<'a> Found<'a> {
    /// `None` for a state that was not looked for.
    pub(super) fn rows(&self, source: &str, state: &str) -> Option<impl Iterator<Item = Row<'a>>> {
        let (rows, state) = match state {
            "edited" => (self.edited.as_ref()?, ""),
            "removed" => (self.removed.as_ref()?, ""),
            _ => (&self.listed, state),
        };
        Some(rows.iter().copied().filter(move |(it, _)| is_from(it, source) && is_in(it, state)))
    }
}

/// What the page's script asks for once the page is drawn, since it takes longer to find.
pub(crate) fn counts(visit: &Visit) -> Answer {
    let Filter { q, source, .. } = Filter::of(visit)?;
    let [listed, removed] = [false, true].map(|removed| visit.send(List { removed }));
    let (listed, removed) = (listed?.skills, removed?.skills);
    let [listed, removed] = [&listed, &removed].map(|skills| {
        Vec::from_iter(search(skills, &q).into_iter().filter(|(it, _)| is_from(it, &source)))
    });
    let edited = Vec::from_iter(edited(visit, &listed)?.into_iter().map(|(it, _)| &it.name));
    Ok(Json(json!({ "edited": edited, "removed": removed.len() })).into_response())
}

/// Those that have every word. The ones that have them all in their name come first.
pub(super) fn search<'a>(skills: &'a [Listed], query: &str) -> Vec<Row<'a>> {
    let query = query.to_lowercase();
    let words: Vec<&str> = query.split_whitespace().collect();
    let (mut by_name, mut by_description) = (vec![], vec![]);
    for (at, skill) in skills.iter().enumerate() {
        let row = (skill, at == 0 || skills[at - 1].name != skill.name);
        let mut missing = words.iter().filter(|it| !skill.name.as_str().contains(**it)).peekable();
        if missing.peek().is_none() {
            by_name.push(row);
        } else {
            let description = skill.description.to_lowercase();
            by_description.extend(missing.all(|it| description.contains(*it)).then_some(row));
        }
    }
    [by_name, by_description].concat()
}

fn is_from(skill: &Listed, source: &str) -> bool {
    source.is_empty() || phrases::source(skill.source) == source
}

fn is_in(skill: &Listed, state: &str) -> bool {
    match state {
        "" => true,
        "enabled" => skill.enabled,
        _ => phrases::states(skill).any(|it| it == state),
    }
}

pub(super) fn edited<'a>(visit: &Visit, rows: &[Row<'a>]) -> Answer<Vec<Row<'a>>> {
    let managed = rows.iter().copied().filter(|(it, _)| it.source == Source::Managed);
    let names = managed.clone().map(|(it, _)| it.name.clone()).collect();
    let edits = visit.send(StatusAmong { names })?.skills;
    Ok(managed
        .filter(|(it, _)| edits.binary_search_by_key(&&it.name, |it| &it.name).is_ok())
        .collect())
}
