//! Links from other agents' folders to the enabled managed and external skills.
//!
//! Links follow the log. Each folder's ledger marks the last operation that it is true to, so one
//! function serves a change, a crash, an import, new roots and a moved profile.

mod agent;
mod ledger;
mod pass;
mod targets;

use std::collections::BTreeSet;
use std::path::Path;

use anyy_names::SkillName;
use anyy_store::{Store, disk};

pub use agent::Agent;
pub(crate) use ledger::Ledger;
use ledger::Mark;
use pass::{Pass, Scope};
use targets::Targets;

use crate::config::Config;
use crate::{Client, Linked, Notice, Result, paths};

/// Whether [`refresh`] has nothing to do. Where no agent is linked, this is one system call.
pub(crate) fn are_true(client: &Client, store: &Store) -> bool {
    let ledgers = Ledger::all(&client.profile).unwrap_or_default();
    if ledgers.is_empty() {
        return true;
    }
    let (config, head) = (Config::load(client).ok(), store.head().ok().flatten());
    let is_true = |ledger: &Ledger| {
        let is_current = |mark: Mark| mark.head == head && mark.has_roots_of(config.as_ref());
        let is_beyond_reach = ledger.original(&client.profile).is_some() || !ledger.folder.is_dir();
        is_beyond_reach
            || !ledger.is_from_elsewhere(&client.profile) && ledger.mark().is_some_and(is_current)
    };
    ledgers.iter().all(is_true)
}

/// Brings every linked folder up to the log and to `config.toml`, looking only at the names that
/// have changed. The caller must own the profile. What fails is a notice, and is tried again by
/// the next command; the answer is whether anything did.
pub(crate) fn refresh(client: &Client, store: &Store, notices: &mut Vec<Notice>) -> bool {
    let mut has_failed = false;
    let ledgers = Ledger::all(&client.profile).unwrap_or_default();
    let config = if ledgers.is_empty() {
        Config::load(client).ok()
    } else {
        Config::load_or_notice(client, notices)
    };
    let mut folders: BTreeSet<_> = ledgers.iter().map(|it| paths::real(&it.folder)).collect();
    folders.extend(config.iter().flat_map(|it| it.links.iter().map(|it| paths::real(it))));
    if folders.is_empty() {
        return false;
    }
    let targets = Targets::new(client, store, config.as_ref());
    for folder in folders {
        let mut report = Linked::new(&folder);
        if let Err(cause) = follow(&targets, &folder, &mut report) {
            let message = format!("the links in {} are out of date: {cause}", folder.display());
            report.notices.push(Notice::new("links_not_updated", message));
            has_failed = true;
        }
        notices.extend(report.notices);
    }
    has_failed
}

fn follow(targets: &Targets<'_>, folder: &Path, report: &mut Linked) -> Result<()> {
    let &Targets { client, store, config, .. } = targets;
    let profile = &client.profile;
    if config.is_some_and(|it| !it.links.iter().any(|it| paths::is_same_folder(it, folder))) {
        return remove(client, folder, report);
    }
    let ledger = Ledger::of(profile, folder)?;
    let obstacle = match ledger.as_ref().and_then(|it| it.original(profile)) {
        Some(original) => {
            Some(format!("they belong to {}, the original of this profile", original.display()))
        }
        None if !disk::find(folder)?.is_some_and(|it| it.is_dir()) => {
            Some("the folder is gone".into())
        }
        None => profile.holds(folder).then(|| "the folder is inside the profile".into()),
    };
    if let Some(obstacle) = obstacle {
        let (folder, word) = (folder.display(), crate::phrases::shell_word(folder));
        let message = format!(
            "left the links in {folder} alone, since {obstacle}; \
             `anyy skills unlink --dir {word}` ends this notice"
        );
        report.notices.push(Notice::new("links_not_updated", message));
        return Ok(());
    }
    let ledger = match ledger {
        Some(ledger) if !ledger.is_from_elsewhere(profile) => ledger,
        _ => Ledger::open(profile, folder)?,
    };
    let mark = ledger.mark().filter(|mark| mark.has_roots_of(config));
    let scope = match mark.as_ref().map(|mark| names_since(store, mark)).transpose()?.flatten() {
        Some(names) => Scope::Names(names),
        None => Scope::All { adopt: false },
    };
    Pass::run(targets, &ledger, scope, report)?;
    Ok(ledger.set_mark(store.head()?, config)?)
}

/// `None` if the mark is not from this history.
fn names_since(store: &Store, mark: &Mark) -> Result<Option<BTreeSet<SkillName>>> {
    let Some(seen) = mark.head.map_or(Ok(Some(0)), |id| store.position(id))? else {
        return Ok(None);
    };
    let mut names = BTreeSet::new();
    for position in seen + 1..=store.operation_count()? {
        names.extend(store.operation(position)?.1.changes.into_iter().map(|it| it.name));
    }
    Ok(Some(names))
}

/// Makes every link in `folder` true, whatever its ledger's mark says.
pub(crate) fn renew(
    client: &Client,
    store: &Store,
    folder: &Path,
    adopt: bool,
    report: &mut Linked,
) -> Result<()> {
    if let Some(ledger) = Ledger::of(&client.profile, folder)?
        && ledger.original(&client.profile).is_some()
    {
        ledger.discard()?;
    }
    let config = Config::load(client)?;
    let ledger = Ledger::open(&client.profile, folder)?;
    let targets = Targets::new(client, store, Some(&config));
    report.notices.extend_from_slice(&targets.external()?.notices);
    Pass::run(&targets, &ledger, Scope::All { adopt }, report)?;
    Ok(ledger.set_mark(store.head()?, Some(&config))?)
}

/// [`refresh`] that also finds the skills which have come to a root, or gone, behind our back.
pub(crate) fn renew_all(client: &Client, notices: &mut Vec<Notice>) -> Result<()> {
    if Ledger::all(&client.profile)?.is_empty() {
        return Ok(());
    }
    client.as_owner("linking", |_, store| {
        Ledger::all(&client.profile)?.iter().try_for_each(Ledger::forget_mark)?;
        refresh(client, store, notices);
        Ok(())
    })
}

/// Takes this profile's links out of `folder`, and forgets the folder.
pub(crate) fn remove(client: &Client, folder: &Path, report: &mut Linked) -> Result<()> {
    let Some(ledger) = Ledger::of(&client.profile, folder)? else { return Ok(()) };
    if ledger.original(&client.profile).is_none() {
        ledger.forget_mark()?;
        try_all(ledger.names()?, |name| {
            let path = folder.join(&name);
            if ledger.target_of(&path)?.is_some() {
                fs_err::remove_file(path)?;
                report.removed.push(name);
            }
            Ok(())
        })?;
        disk::if_found(disk::sync_path(folder))?;
    }
    Ok(ledger.discard()?)
}

/// Returns the first failure, but only once every name has had its turn.
fn try_all<T>(names: impl IntoIterator<Item = T>, job: impl FnMut(T) -> Result<()>) -> Result<()> {
    let results: Vec<_> = names.into_iter().map(job).filter(Result::is_err).collect();
    results.into_iter().collect()
}
