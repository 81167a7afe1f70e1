use std::path::{Path, PathBuf};

use anyy_store::{Action, Change, OperationId, Ownership, SkillState, Store, disk};
use serde::{Deserialize, Serialize};

use crate::audit::{Incoming, VerifiedExport};
use crate::checkout::leftovers::Mover;
use crate::checkout::staging::Staging;
use crate::upkeep;
use crate::upkeep::copies::Sought;
use crate::{
    Absent, AuditError, ChangeView, Client, Notice, Outcome, Request, Result, links, parallel,
    some_of,
};

/// Brings an empty profile, or one whose history an export extends, up to that export.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Import {
    #[serde(with = "crate::rpc::paths")]
    pub file: PathBuf,
    /// Consents to erasing what the export's newer operations purge.
    pub allow_purge: bool,
}

/// The answer to [`Import`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Imported {
    pub head: OperationId,
    /// How many operations were new to the profile.
    pub added: usize,
    /// With no new operation, how many files' contents were new to it.
    pub recovered: usize,
    pub erased: Vec<Absent>,
    /// As in an [`Erasure`](crate::Erasure): what went with `erased`, and what stays.
    pub set_aside: Vec<PathBuf>,
    pub not_cleaned: Vec<PathBuf>,
    pub withheld: Vec<Absent>,
    /// A change for each skill whose revision moved. An import has no operation of its own.
    #[serde(flatten)]
    pub outcome: Outcome,
}

impl Request for Import {
    type Response = Imported;

    fn serve(self, client: &Client) -> Result<Imported> {
        let incoming = Incoming::new(VerifiedExport::open(client, &self.file)?)?;
        let mut imported = client
            .as_owner("importing", |owner, store| self.import(client, owner, store, &incoming))?;
        client.reload_after(&mut imported.outcome);
        Ok(imported)
    }
}

impl Import {
    fn import(
        &self,
        client: &Client,
        owner: &Ownership,
        store: &mut Store,
        incoming: &Incoming,
    ) -> Result<Imported> {
        let chain = &incoming.export.chain;
        let (head, shared) = (chain.head(), incoming.shared_with(store)?);
        let added = chain.operations.len() - shared;
        let mut imported = Imported {
            head,
            added,
            recovered: if added == 0 { incoming.lacking_in(store)? } else { 0 },
            erased: incoming.erasures(store, shared)?,
            set_aside: vec![],
            not_cleaned: vec![],
            withheld: incoming.export.absences.withheld.clone(),
            outcome: Outcome::default(),
        };
        if added == 0 && imported.recovered == 0 {
            Sought::purged(store)?.delete_displaced(&client.profile, owner)?;
            return Ok(imported);
        }
        let mut moves = vec![];
        for (name, skill) in &chain.skills {
            let before = store.skill(name)?.state;
            let change =
                |action| Change { state: skill.state, ..Change::new(name.clone(), action, before) };
            moves.extend(action(before, skill.state).map(change));
        }
        let mut staging = Staging::new(&client.profile);
        let memos = incoming.stage(client, store, &mut staging)?;
        if !imported.erased.is_empty() {
            let folder = store.set_aside_folder();
            imported.set_aside = disk::children(&folder)?;
            if !self.allow_purge {
                let mut what = some_of(&imported.erased);
                if !imported.set_aside.is_empty() {
                    what += &format!(" (and all of {}, which may hold it)", folder.display());
                }
                return Err(AuditError::WouldPurge(what).into());
            }
        }

        let erase = imported.erased.iter().map(|it| it.blob);
        let erased = Sought::stored(store, erase.clone());
        let mut log = store.rewrite(owner, erase, upkeep::through_log(client, "Copying"))?;
        // Sealing only waits for the disk.
        let (written, sealed) = parallel::join(
            true,
            || incoming.export.transcribe(client, &mut log, shared),
            || staging.seal(head),
        );
        written.and(sealed.map_err(Into::into))?;
        client.about_to_commit(Some(head).filter(|_| added > 0))?;
        erased.delete_displaced(&client.profile, owner)?;
        // The commit point: with `head` in the log, the next owner finishes what follows.
        let swaps = staging.after_commit(head, log.switch())?;

        let Outcome { changes, notices, unfinished, .. } = &mut imported.outcome;
        let mut mover = Mover::new(client, notices);
        let finish = || -> Result<()> {
            let position = chain.operations.len() as u64;
            // The checkouts that are being replaced may hold it too.
            let erase = |folder: &Path| Ok(erased.delete_below(folder, owner)?);
            swaps.map(|swaps| swaps.finish_with(&mut mover, store, position, erase)).transpose()?;
            *changes =
                moves.iter().map(|it| ChangeView::stored(store, it)).collect::<Result<_>>()?;
            Ok(())
        };
        if let Err(cause) = finish() {
            notices.push(Notice::unfinished(&cause));
            *unfinished = true;
        }
        *unfinished |= links::refresh(client, store, notices);
        let paths = imported.erased.iter().map(|it| (&it.name, &it.path));
        imported.not_cleaned = upkeep::not_cleaned(&client.profile, store, paths, &erased);
        store.update_index(&memos);
        Ok(imported)
    }
}

/// What going straight from one state to the other does to a skill's revision.
fn action(before: SkillState, after: SkillState) -> Option<Action> {
    match (before.in_force(), after.in_force()) {
        (before, after) if before == after => None,
        (None, _) => Some(Action::Installed),
        (_, None) => Some(Action::Uninstalled),
        _ => Some(Action::Replaced),
    }
}
