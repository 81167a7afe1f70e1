use anyy_names::SkillName;
use anyy_store::{Ref, RevisionId};
use serde::{Deserialize, Serialize};

use crate::catalog::{self, Audience};
use crate::{Client, Notice, Request, Result};

/// Lists every skill, managed or discovered, usable or not.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct List {
    /// Lists the uninstalled skills instead.
    pub removed: bool,
}

/// The answer to [`List`] and to [`ListAt`](crate::ListAt).
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Listing {
    /// By name. Of several with one name, the first is the one that the name stands for.
    pub skills: Vec<Listed>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notices: Vec<Notice>,
}

/// One skill of a [`Listing`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Listed {
    pub name: SkillName,
    pub description: String,
    pub source: Source,
    pub enabled: bool,
    pub protected: bool,
    pub removed: bool,
    /// For an uninstalled skill, the one that a rollback restores.
    pub revision: Option<RevisionId>,
    pub number: Option<u64>,
    /// The entry file, unless the skill is uninstalled, or bundled and not written out.
    pub location: Option<String>,
    /// Why the skill cannot be used as it is.
    pub problem: Option<String>,
    /// Whether the problem is that another skill has the name.
    pub shadowed: bool,
    /// False for the skills of a workspace that has not been trusted.
    pub trusted: bool,
    /// False if the skill sets `disable-model-invocation`.
    pub model_invocable: bool,
}

/// Where a skill comes from, in order of precedence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    Managed,
    /// Dropped into the profile's `skills/`, or part of the caller's workspace.
    Local,
    /// Below a configured root.
    External,
    Bundled,
}

impl Listed {
    /// A row with all that the ref says, and nothing from the entry file.
    pub(crate) fn managed(name: SkillName, Ref { state, number }: Ref) -> Self {
        Self {
            name,
            description: String::new(),
            source: Source::Managed,
            enabled: !state.disabled,
            protected: state.protected,
            removed: state.removed,
            revision: state.revision,
            number,
            location: None,
            problem: None,
            shadowed: false,
            trusted: true,
            model_invocable: true,
        }
    }
}

impl Request for List {
    type Response = Listing;

    fn serve(self, client: &Client) -> Result<Listing> {
        if self.removed {
            client.read(catalog::removed)
        } else {
            catalog::listing(client, Audience::Person)
        }
    }
}
