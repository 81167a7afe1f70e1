use std::path::Path;

use anyy_names::{ENTRY_FILE, SkillName};
use anyy_store::{Actor, Channel, Kind, RevisionId, Time};
use serde::{Deserialize, Serialize};

use super::{History, RevisionView, install, rollback, uninstall};
use crate::change::Transaction;
use crate::manage::{self, ManageAction, ManageArguments, ManageError, edit, rules};
use crate::{Client, Error, Outcome, Reload, Request, Result};

/// All of them go into a model's context.
const MAX_REVISIONS: usize = 20;

/// One call of the `skill_manage` tool.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Manage {
    pub arguments: ManageArguments,
}

/// The answer to [`Manage`].
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub enum ManageResult {
    /// Where hand edits were saved first, that change comes before the tool's own.
    Change(Outcome),
    History(RecentHistory),
}

/// As much of a skill's history as a model is given.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RecentHistory {
    pub name: SkillName,
    pub removed: bool,
    /// The entry file, unless the skill is uninstalled.
    pub location: Option<String>,
    /// Newest first.
    pub revisions: Vec<RecentRevision>,
    /// Whether older revisions were left out.
    pub truncated: bool,
}

/// The part of a [`RevisionView`] that a model is given.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RecentRevision {
    pub id: RevisionId,
    pub number: u64,
    pub kind: Kind,
    pub time: Time,
    pub actor: Actor,
    pub message: Option<String>,
    pub current: bool,
}

impl ManageResult {
    /// `None` for the action `history`.
    pub fn outcome(&self) -> Option<&Outcome> {
        match self {
            Self::Change(outcome) => Some(outcome),
            Self::History(_) => None,
        }
    }
}

impl Request for Manage {
    type Response = ManageResult;

    fn serve(self, client: &Client) -> Result<ManageResult> {
        match self.arguments.action {
            ManageAction::History => self.history(client).map(ManageResult::History),
            _ => self.change(client).map(ManageResult::Change),
        }
    }

    fn reword(error: Error) -> Error {
        manage::for_a_model(error)
    }
}

impl Manage {
    fn change(&self, client: &Client) -> Result<Outcome> {
        if let Some(first) = client.first_outcome(self.reload())? {
            return Ok(first);
        }
        let arguments = &self.arguments;
        let action = arguments.action;
        if client.caller.actor.channel == Channel::Review
            && matches!(action, ManageAction::Install | ManageAction::Uninstall)
        {
            return Err(ManageError::NotInReview(action).into());
        }
        arguments.check()?;
        if action == ManageAction::Install {
            return self.install(client);
        }
        let name = self.name()?;
        if action != ManageAction::Create {
            client.require_profile_with(name.as_str())?;
        }
        let path = edit::check(arguments, &name)?;
        let revision = arguments.revision.as_deref().map(rules::rev).transpose()?;
        self.commit(client, &name, |transaction| match action {
            ManageAction::Rollback => rollback::roll_back(transaction, name.as_str(), revision),
            ManageAction::Uninstall => uninstall::uninstall(transaction, name.as_str()),
            _ => edit::apply(transaction, arguments, &name, &path),
        })
    }

    fn install(&self, client: &Client) -> Result<Outcome> {
        let typed = Path::new(self.arguments.path.as_deref().unwrap_or_default());
        let path = client.caller.expand_home(typed).unwrap_or_else(|| typed.to_owned());
        // A pipe may never end, and standard input is an MCP client's connection.
        if fs_err::metadata(client.locate(&path)).is_ok_and(|it| !it.is_file() && !it.is_dir()) {
            return Err(ManageError::NotAFile(path).into());
        }
        let package = install::Checked::open(client, &path)?;
        let name = package.name.clone();
        if self.arguments.name.as_ref().is_some_and(|it| it != name.as_str()) {
            let problem = format!("{} holds {name}, not the skill in `name`", path.display());
            let hint = "check `path`, or leave out `name`".into();
            return Err(ManageError::Arguments { problem, hint }.into());
        }
        self.commit(client, &name, |transaction| {
            install::install_all(transaction, vec![package], self.arguments.force)
        })
    }

    /// Runs `plan` under the tool's rules, which are checked while the profile is ours alone.
    fn commit(
        &self,
        client: &Client,
        name: &SkillName,
        plan: impl FnOnce(&mut Transaction<'_>) -> Result<()>,
    ) -> Result<Outcome> {
        if !client.profile.exists()? {
            // A refusal must not leave a new profile behind.
            client.read(|store| rules::admit(client, store, name, &self.arguments))?;
        }
        client.change("managing a skill", self.arguments.message.clone(), |transaction| {
            rules::admit(client, transaction.store(), name, &self.arguments)?;
            transaction.vet = Some(rules::vet);
            transaction.outcome.reload = self.reload();
            plan(transaction)
        })
    }

    fn reload(&self) -> Reload {
        if self.arguments.reload == Some(false) { Reload::Skipped } else { Reload::default() }
    }

    fn name(&self) -> Result<SkillName> {
        let name = self.arguments.name.as_deref().unwrap_or_default();
        name.parse().map_err(|why| {
            let hint = match SkillName::suggest(name) {
                Some(name) => format!("did you mean {name}?"),
                None => "use up to 64 of a-z and 0-9, joined by single hyphens".into(),
            };
            ManageError::Arguments { problem: format!("the `name` {why}"), hint }.into()
        })
    }

    fn history(&self, client: &Client) -> Result<RecentHistory> {
        self.arguments.check()?;
        let (name, path) = (self.name()?, self.arguments.file_path.clone());
        let limit = Some(MAX_REVISIONS + 1);
        let history = History {
            name: name.to_string(),
            path,
            limit,
            max_moves: Some(0),
            ..History::default()
        };
        let timeline = history.serve(client)?;
        let entry_file = client.profile.checkout(&name).join(ENTRY_FILE);
        let truncated = timeline.revisions.len() > MAX_REVISIONS;
        let revisions = timeline.revisions.into_iter().take(MAX_REVISIONS).map(|revision| {
            let RevisionView { id, number, kind, time, actor, message, current, .. } = revision;
            RecentRevision { id, number, kind, time, actor, message, current }
        });
        Ok(RecentHistory {
            name,
            removed: timeline.removed,
            location: (!timeline.removed).then(|| entry_file.to_string_lossy().into_owned()),
            revisions: revisions.collect(),
            truncated,
        })
    }
}
