//! Whose a file is. Only a path without links is judged.

use std::path::{Path, PathBuf};

use anyy_library::{ENTRY_FILE, Examined, Profile, SkillName};

use super::{Answered, examine, refusal};
use crate::storage::is_secret;
use crate::turn::Turn;

pub(super) enum Place {
    /// The skill, and what is known of the file unless the path is a folder.
    Skill(SkillName, Option<Examined>),
    Workspace,
    Outside,
    /// Why it is not to be read unasked, or stored.
    Secret(&'static str),
}

impl Turn<'_> {
    /// The absolute path that the model means. A relative one that the workspace lacks is looked
    /// for in the skill in use.
    pub(super) fn locate(&self, typed: &str) -> PathBuf {
        if let Some(path) = self.client.caller().expand_home(Path::new(typed)) {
            return path;
        }
        let in_workspace = self.admission.workspace.join(typed);
        let in_skill = self.progress.skill_in_use.as_ref().map(|folder| folder.join(typed));
        in_skill.filter(|it| !in_workspace.exists() && it.exists()).unwrap_or(in_workspace)
    }

    /// `real` is where `typed` leads.
    pub(super) fn place_of(&self, typed: &Path, real: &Path) -> Answered<Place> {
        if is_secret(typed) || is_secret(real) {
            return Ok(Place::Secret("holds secrets"));
        }
        let profile = self.client.profile();
        let usual_home = self.client.caller().home.as_deref().map(Profile::usual_home);
        let homes = usual_home.as_deref().into_iter().chain([profile.home()]);
        let private = homes.map(Profile::folder_of_all).chain([profile.root().to_owned()]);
        let private: Vec<PathBuf> = private.filter_map(|it| it.canonicalize().ok()).collect();
        let is_private = |path: &Path| private.iter().any(|it| path.starts_with(it));

        // A skill's folder that holds the profile does not make the profile part of the skill.
        let skill = self.skill_around(real).filter(|it| is_private(&it.1) == is_private(real));
        if let Some((name, folder)) = skill {
            if real.is_dir() {
                return Ok(Place::Skill(name, None));
            }
            let path = real.strip_prefix(&folder).unwrap_or(real).to_string_lossy();
            let examined = examine(self.client, &name, &folder, &path).map_err(refusal)?;
            return Ok(match examined.is_local {
                true => Place::Secret("is local to your copy of a skill"),
                false => Place::Skill(name, Some(examined)),
            });
        }
        let workspace = self.admission.workspace.canonicalize();
        Ok(if is_private(real) {
            Place::Secret("is private to an anyy profile")
        } else if workspace.is_ok_and(|workspace| real.starts_with(workspace)) {
            Place::Workspace
        } else {
            Place::Outside
        })
    }

    /// The name and the real folder of the skill that `real` lies in: one that was in force at
    /// admission, or one that has been installed since.
    fn skill_around(&self, real: &Path) -> Option<(SkillName, PathBuf)> {
        let admitted = self.admission.skills.iter();
        let admitted = admitted.filter_map(|it| Some((&it.name, it.folder().canonicalize().ok()?)));
        let nearest = admitted.filter(|it| real.starts_with(&it.1)).max_by(|a, b| a.1.cmp(&b.1));
        let installed_since = || {
            let checkouts = self.client.profile().skills().canonicalize().ok()?;
            let name = real.strip_prefix(&checkouts).ok()?.iter().next()?;
            let (folder, name) = (checkouts.join(name), name.to_str()?.parse().ok()?);
            let entry = examine(self.client, &name, &folder, ENTRY_FILE).ok()?;
            (entry.enabled && entry.revision.is_some()).then_some((name, folder))
        };
        nearest.map(|(name, folder)| (name.clone(), folder)).or_else(installed_since)
    }
}
