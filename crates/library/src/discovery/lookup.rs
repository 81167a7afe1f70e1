//! What a typed name stands for, where that is no managed skill.

use std::collections::HashSet;

use anyy_names::SkillName;
use anyy_store::Store;

use super::{Discovered, DiscoveryError, Found, all, describe};
use crate::{Client, Error, Notice, Result, Source, paths, select};

/// The discovered skill that `name` stands for, unless an installed skill has that name. It is a
/// broken one only if there is no other.
pub(crate) fn find(client: &Client, store: &Store, name: &str) -> Result<Option<Found>> {
    find_and_tell(client, store, name, &mut vec![])
}

/// [`find`], with a notice if the skill may not be the one that the user has in mind.
pub(crate) fn find_and_tell(
    client: &Client,
    store: &Store,
    name: &str,
    notices: &mut Vec<Notice>,
) -> Result<Option<Found>> {
    let Ok(name) = name.parse::<SkillName>() else { return Ok(None) };
    if store.skill(&name)?.state.in_force().is_some() {
        return Ok(None);
    }
    let mut skills = beside_installed(client, store)?;
    skills.retain(|it| it.name == name);
    skills.sort_by_key(|it| it.entry.is_err());
    let mut skills = skills.into_iter();
    let Some(found) = skills.next() else { return Ok(None) };
    let other = skills.find(|it| it.entry.is_ok() && (it.trusted || found.trusted));
    let other = other.map(|it| match it.source {
        Source::Bundled => "the bundled skill".into(),
        source => describe(source, &it.folder),
    });
    let this = format!("{name} is {}", describe(found.source, &found.folder));
    if !found.trusted {
        let instead = other.map(|it| format!("; in the catalog, the name belongs to {it}"));
        let message =
            format!("{this}, whose workspace is not trusted{}", instead.unwrap_or_default());
        notices.push(Notice::new("untrusted_skill", message));
    } else if let Some(other) = other {
        notices.push(Notice::new("shadows_another", format!("{this}, which shadows {other}")));
    }
    Ok(Some(found))
}

/// Refuses `name` if it is only what the folder of a dropped-in skill is called.
pub(crate) fn refuse_folder_name(client: &Client, store: &Store, name: &SkillName) -> Result<()> {
    let folder = client.profile.checkout(name);
    if store.skill(name)?.state.in_force().is_some() || !folder.is_dir() {
        return Ok(());
    }
    let skills = beside_installed(client, store)?;
    match skills.iter().find(|it| paths::is_same_folder(&it.folder, &folder)) {
        Some(found) if skills.iter().all(|it| it.name != *name) => {
            Err(DiscoveryError::OtherName { folder, name: found.name.clone() }.into())
        }
        _ => Ok(()),
    }
}

fn beside_installed(client: &Client, store: &Store) -> Result<Vec<Found>> {
    let installed = installed(store)?;
    Ok(all(client, &|name| installed.contains(name)).skills)
}

pub(crate) fn installed(store: &Store) -> Result<HashSet<SkillName>> {
    let skills = store.skills()?.into_iter().filter(|(_, it)| it.state.in_force().is_some());
    Ok(skills.map(|(name, _)| name).collect())
}

/// Requests look among the managed skills. Where one found none of a name, this says whether the
/// name belongs to a skill that management must leave alone, or is close to one.
pub(crate) fn explain(client: &Client, error: Error) -> Error {
    let (name, similar) = match error {
        Error::NoSuchSkill { name, similar } => (name, similar),
        Error::NotManaged(name) if client.profile.checkout(&name).is_symlink() => {
            return DiscoveryError::LinkedIn { folder: client.profile.checkout(&name), name }
                .into();
        }
        error => return error,
    };
    let installed = client.read(installed).unwrap_or_default();
    let Discovered { skills, notices, .. } = all(client, &|name| installed.contains(name));
    let named = skills.iter().filter(|it| it.name.as_str() == name);
    if let Some(found) = named.min_by_key(|it| it.entry.is_err()) {
        let (name, from, folder) = (found.name.clone(), found.source, found.folder.clone());
        return DiscoveryError::ReadOnly { name, from, folder }.into();
    }
    notices.into_iter().for_each(|notice| client.notify(notice));
    let names = similar.into_iter().chain(skills.into_iter().map(|it| it.name));
    Error::NoSuchSkill { similar: select::closest(&name, names), name }
}
