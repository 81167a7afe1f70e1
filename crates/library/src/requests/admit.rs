use std::path::Path;

use anyy_names::SkillName;
use serde::{Deserialize, Serialize};

use super::catalog::{Reach, reach, render};
use crate::catalog::{self, Audience};
use crate::{Client, Label, Listed, Notice, Offered, Request, Result, discovery, entry};

/// Gives all that a message or a review takes from the library when it is accepted.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Admit {
    /// What follows `/skill:`, if the message starts so.
    pub invoke: Option<String>,
}

/// The answer to [`Admit`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Admitted {
    /// As in [`Offer`](crate::Offer).
    pub catalog: String,
    /// By name: the skills that `/skill:` recognises.
    pub skills: Vec<InForce>,
    /// The entry file of the skill to invoke, as it is on disk, or why it is unusable. `None` if
    /// the name is not recognised.
    pub entry: Option<Result<String, String>>,
    pub notices: Vec<Notice>,
}

/// A skill as it stood when a message was accepted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct InForce {
    pub name: SkillName,
    /// The entry file.
    pub location: String,
    /// Where a managed skill's ref pointed. Its checkout may have hand edits.
    pub revision: Option<Label>,
    /// Whether it is in the catalog.
    pub offered: bool,
}

impl InForce {
    /// The folder of its entry file.
    pub fn folder(&self) -> &Path {
        let location = Path::new(&self.location);
        location.parent().unwrap_or(location)
    }
}

impl Request for Admit {
    type Response = Admitted;

    fn serve(self, client: &Client) -> Result<Admitted> {
        let listing = catalog::listing(client, Audience::Model)?;
        let (mut skills, mut offers) = (Vec::<InForce>::new(), vec![]);
        for skill in listing.skills {
            let reach = reach(&skill).0;
            let offered = reach == Reach::Model;
            let Listed { name, description, location, revision, number, .. } = skill;
            // The first row of a name is the skill that the name stands for.
            let is_named =
                reach >= Reach::NameOnly && skills.last().is_none_or(|it| it.name != name);
            let Some(location) = location.filter(|_| is_named) else { continue };
            if offered {
                offers.push(Offered {
                    name: name.clone(),
                    description,
                    location: location.clone(),
                });
            }
            let revision = revision.zip(number).map(|(id, number)| Label { id, number });
            skills.push(InForce { name, location, revision, offered });
        }
        let invoked = skills.iter().find(|it| Some(it.name.as_str()) == self.invoke.as_deref());
        let entry = invoked.map(read_entry);
        Ok(Admitted { catalog: render(&offers), skills, entry, notices: listing.notices })
    }
}

fn read_entry(skill: &InForce) -> Result<String, String> {
    let bytes = discovery::read_entry(skill.folder())?;
    entry::read(&skill.name, bytes.as_deref()).map_err(|problem| problem.to_string())?;
    String::from_utf8(bytes.unwrap_or_default()).map_err(|error| error.to_string())
}
