use std::borrow::Cow;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyy_names::SkillName;
use anyy_package::Package;
use anyy_store::{Action, Change, Kind, Store, Tree, TreeId};
use serde::{Deserialize, Serialize};

use crate::change::{Target, TargetRevision, Transaction};
use crate::checkout::{Checkout, Presence};
use crate::{
    ChangeView, Client, Error, Label, Notice, Outcome, Reload, Request, Result, news, source,
};

/// Past this much content, packages are read a second time rather than held in memory.
const HELD_BYTES: u64 = 20 << 20;

/// Installs ZIP packages, all in one operation or none at all.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Install {
    #[serde(with = "crate::rpc::paths")]
    pub packages: Vec<PathBuf>,
    /// Allows a skill, its hand edits or an unmanaged folder to be replaced.
    pub force: bool,
    /// Says what would happen, and changes nothing.
    pub dry_run: bool,
    pub message: Option<String>,
}

/// A package that has passed validation.
pub(super) struct Checked<'a> {
    path: &'a Path,
    pub(super) name: SkillName,
    tree: Tree,
    tree_id: TreeId,
    sha256: [u8; 32],
    notices: Vec<Notice>,
    held: Option<Package>,
}

impl Request for Install {
    type Response = Outcome;

    fn serve(self, client: &Client) -> Result<Outcome> {
        if !self.dry_run
            && let Some(first) = client.first_outcome(Reload::default())?
        {
            return Ok(first);
        }
        let packages = check_all(client, &self.packages)?;
        if self.dry_run {
            return client.read(|store| preview(client, store, &packages, self.force));
        }
        client.change("installing", self.message, |transaction| {
            // So that a refusal of the last comes before anything is staged for the first.
            if !self.force && packages.len() > 1 {
                for package in &packages {
                    package.decide(client, transaction.store(), false)?;
                }
            }
            let total = packages.len();
            for (done, package) in packages.into_iter().enumerate() {
                client.progress("Installing", done, total);
                package.install(transaction, self.force)?;
            }
            Ok(())
        })
    }
}

/// Validates every package before anything is touched, and names each one that is refused.
fn check_all<'a>(client: &Client, paths: &'a [PathBuf]) -> Result<Vec<Checked<'a>>> {
    let mut checked: Vec<Checked<'a>> = vec![];
    let mut by_name = HashMap::new();
    let mut refusals = vec![];
    let mut total_bytes = 0;
    for (done, path) in paths.iter().enumerate() {
        client.progress("Checking", done, paths.len());
        let mut package = match Checked::open(client, path) {
            Ok(package) => package,
            Err(refusal @ Error::Package { .. }) => {
                refusals.push(refusal);
                continue;
            }
            Err(error) => return Err(error),
        };
        total_bytes += package.tree.files.values().map(|file| file.size).sum::<u64>();
        // A pipe cannot be read twice.
        if total_bytes > HELD_BYTES && client.locate(path).is_file() {
            package.held = None;
        }
        let first = *by_name.entry(package.name.clone()).or_insert(checked.len());
        match checked.get(first) {
            None => checked.push(package),
            Some(first) if first.tree_id == package.tree_id => {}
            Some(first) => {
                let (first, second) = (first.path.to_owned(), path.clone());
                refusals.push(Error::SameNameTwice { name: package.name, first, second });
            }
        }
    }
    let mut refusals = refusals.into_iter();
    match refusals.next() {
        None => Ok(checked),
        Some(Error::Package { path, source, .. }) => {
            Err(Error::Package { path, source, others: refusals.collect() })
        }
        Some(error) => Err(error),
    }
}

fn preview(
    client: &Client,
    store: &Store,
    packages: &[Checked<'_>],
    force: bool,
) -> Result<Outcome> {
    let reload = if client.resident.is_some() { Reload::Skipped } else { Reload::Offline };
    let mut outcome = Outcome { reload, ..Outcome::default() };
    for package in packages {
        let name = package.name.clone();
        let state = store.skill(&name)?.state;
        let (action, old) = package.decide(client, store, force)?;
        outcome.notices.extend(package.notices.iter().cloned());
        outcome.notices.extend(state.disabled.then(|| Notice::still_disabled(&name)));
        let Some(action) = action else {
            outcome.changes.push(ChangeView::unchanged(store, name, state)?);
            continue;
        };
        if action == Action::Replaced {
            outcome.notices.extend(news::notices(
                store,
                &old,
                &name,
                &package.contents(client)?.files,
                &package.tree,
            ));
        }
        let mut change = Change::new(name, action, state);
        change.state.revision = state.revision.filter(|_| action == Action::Reset);
        let mut view = ChangeView::stored(store, &change)?;
        view.tree = Some(package.tree_id);
        view.describe_files(&old, &package.tree);
        outcome.changes.push(view);
    }
    Ok(outcome)
}

impl<'a> Checked<'a> {
    pub(super) fn open(client: &Client, path: &'a Path) -> Result<Self> {
        let package = source::open(client, path)?;
        let tree = source::tree(&package);
        let notices = package.notices.iter();
        let notices = notices.map(|it| Notice::new(it.code(), format!("{}: {it}", path.display())));
        Ok(Self {
            path,
            name: package.frontmatter.name.clone(),
            tree_id: tree.id(),
            tree,
            sha256: package.sha256,
            notices: notices.collect(),
            held: Some(package),
        })
    }

    fn contents(&self, client: &Client) -> Result<Cow<'_, Package>> {
        if let Some(held) = &self.held {
            return Ok(Cow::Borrowed(held));
        }
        let package = source::open(client, self.path)?;
        if package.sha256 != self.sha256 {
            return Err(Error::PackageChanged(self.path.to_owned()));
        }
        Ok(Cow::Owned(package))
    }

    /// What installing would do, if anything, and the checkout that it would do it to.
    fn decide(
        &self,
        client: &Client,
        store: &Store,
        force: bool,
    ) -> Result<(Option<Action>, Checkout)> {
        let name = self.name.clone();
        let old = Checkout::survey(&client.profile, store, &name)?;
        let Some(id) = store.skill(&name)?.state.in_force() else {
            if old.presence != Presence::Absent && !force {
                return Err(Error::InTheWay { name, folder: old.root });
            }
            return Ok((Some(Action::Installed), old));
        };
        let current = store.revision(id)?;
        let action = if current.tree != self.tree_id {
            if !force {
                let current = Label { id, number: current.number };
                return Err(Error::AlreadyInstalled {
                    name,
                    current,
                    package: self.path.to_owned(),
                });
            }
            Some(Action::Replaced)
        } else if old.has_edits() && !force {
            return Err(Error::WouldReplaceEdits(name));
        } else {
            let is_intact = || self.tree.files.values().all(|file| store.blob(file.blob).is_ok());
            (!old.is_pristine() || !is_intact()).then_some(Action::Reset)
        };
        Ok((action, old))
    }

    pub(super) fn install(self, transaction: &mut Transaction<'_>, force: bool) -> Result<()> {
        let client = transaction.client;
        let state = transaction.state(&self.name)?;
        let (action, old) = self.decide(client, transaction.store(), force)?;
        transaction.outcome.notices.extend(self.notices.iter().cloned());
        transaction.tell_if_disabled(&self.name)?;
        let Some(action) = action else { return transaction.unchanged(&self.name) };
        let package = self.contents(client)?;
        if action == Action::Replaced {
            let news =
                news::notices(transaction.store(), &old, &self.name, &package.files, &self.tree);
            transaction.outcome.notices.extend(news);
        }
        let revision = match state.revision {
            Some(current) if action == Action::Reset => TargetRevision::Stored(current),
            _ => TargetRevision::New(
                Kind::Install,
                Some(source::origin(self.path, Some(self.sha256))),
            ),
        };
        let bytes = package.files.iter().map(|(path, file)| (path, &file.bytes[..])).collect();
        let target =
            Target { tree: self.tree.clone(), frontmatter: &package.frontmatter, bytes, revision };
        transaction.put(&self.name, action, &old, target)
    }
}
