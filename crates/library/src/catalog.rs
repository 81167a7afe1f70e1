//! The skills in force: a scan of the refs, with what discovery finds laid under it.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::time::SystemTime;

use anyy_names::{ENTRY_FILE, SkillName};
use anyy_store::{Ref, RevisionId, SkillState, Store};

use crate::change::Memos;
use crate::checkout::Checkout;
use crate::discovery::{self, Discovered, Found, bundled};
use crate::entry::{self, Memo};
use crate::stamp::Stamp;
use crate::{Client, Listed, Listing, Result, Source, parallel};

/// About how many files can be looked at in the time that it takes to read one.
const STATS_PER_READ: usize = 8;

/// Whether the skills of a workspace that is not trusted take their names from others.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Audience {
    Person,
    /// They do not, or any repository could take a skill away from a model.
    Model,
}

/// The skills that every caller has, wherever it is. A Gateway holds one between reloads.
#[derive(Clone, Default)]
pub(crate) struct Census {
    /// By name.
    managed: Vec<Listed>,
    /// The switches of the names that no managed skill has.
    states: HashMap<SkillName, SkillState>,
    discovered: Discovered,
}

impl Census {
    pub(crate) fn take(client: &Client) -> Result<Self> {
        let mut learned = Memos::new();
        let census = client.read(|store| {
            let memos = store.memos()?;
            let (refs, others): (Vec<_>, Vec<_>) =
                store.skills()?.into_iter().partition(|(_, it)| it.state.in_force().is_some());
            let checkouts = Checkouts::open(client, store);
            let threads = parallel::threads_for(refs.len() / STATS_PER_READ);
            let rows = parallel::map(&refs, threads, |(name, skill)| {
                let memo = memos.get(name).and_then(|memo| Memo::from_bytes(memo));
                checkouts.row(name.clone(), *skill, memo)
            });
            let mut managed = Vec::with_capacity(rows.len());
            for (row, memo) in rows {
                learned.extend(memo.map(|memo| (row.name.clone(), memo)));
                managed.push(row);
            }
            let states = others.into_iter().map(|(name, it)| (name, it.state)).collect();
            let names: HashSet<&SkillName> = managed.iter().map(|it| &it.name).collect();
            let discovered = discovery::shared(client, &|name| names.contains(name));
            Ok(Self { managed, states, discovered })
        })?;
        client.remember(&learned);
        census.discovered.remember(&client.profile);
        Ok(census)
    }
}

/// Every skill, by name and then by precedence.
pub(crate) fn listing(client: &Client, audience: Audience) -> Result<Listing> {
    let Census { managed: mut skills, states, discovered } = match &client.resident {
        Some(resident) => Census::clone(&resident.census(client)),
        None => Census::take(client)?,
    };
    let is_managed = |name: &SkillName| skills.binary_search_by(|it| it.name.cmp(name)).is_ok();
    let discovered = discovered.with_workspace(client, &client.caller.folder, &is_managed);

    let notices = discovered.notices;
    let managed = skills.len();
    let mut winners: HashMap<&SkillName, &Found> = HashMap::new();
    for found in &discovered.skills {
        let rival = skills[..managed].binary_search_by(|it| it.name.cmp(&found.name)).ok();
        let mut row = row_of(found, states.get(&found.name).copied().unwrap_or_default());
        if let Some(at) = rival {
            (row.enabled, row.protected) = (skills[at].enabled, skills[at].protected);
        }
        if found.entry.is_ok() {
            let winner = rival.map(|_| discovery::describe(Source::Managed, &found.folder));
            if let Some(winner) = winner.or_else(|| winners.get(&found.name).map(describe_winner)) {
                row.shadowed = true;
                row.problem = Some(format!("shadowed by {winner}"));
            } else if found.trusted || audience == Audience::Person {
                winners.insert(&found.name, found);
            }
        }
        if found.source == Source::Bundled {
            // Only a model needs the file enough for a profile to be created for it.
            let is_needed = audience == Audience::Model && row.enabled && !row.shadowed;
            match (is_needed || client.profile.exists()?).then(|| bundled::unpack(client)) {
                Some(Ok(())) => {}
                Some(Err(cause)) if is_needed => {
                    row.problem = Some(format!("it could not be written out: {cause}"));
                }
                _ => row.location = None,
            }
        } else if found.folder.to_str().is_none() {
            row.problem.get_or_insert_with(|| "its path is not UTF-8".into());
        }
        skills.push(row);
    }
    skills.sort_by(|a, b| {
        a.name.cmp(&b.name).then_with(|| is_out_of_the_running(a).cmp(&is_out_of_the_running(b)))
    });
    Ok(Listing { skills, notices })
}

/// The rows of one name, for a model. Nothing shadows a managed skill, so its own is enough.
pub(crate) fn rows_of(client: &Client, name: &SkillName) -> Result<Vec<Listed>> {
    let managed = match &client.resident {
        Some(it) => it.census(client).managed.iter().find(|it| it.name == *name).cloned(),
        None => client.read(|store| {
            let skill = Some(store.skill(name)?).filter(|it| it.state.in_force().is_some());
            Ok(skill.map(|skill| Checkouts::open(client, store).row(name.clone(), skill, None).0))
        })?,
    };
    let mut rows = match managed {
        Some(row) => vec![row],
        None => listing(client, Audience::Model)?.skills,
    };
    rows.retain(|it| it.name == *name);
    Ok(rows)
}

fn describe_winner(found: &&Found) -> String {
    let caveat = if found.trusted { "" } else { ", though for a model only once it is trusted" };
    discovery::describe(found.source, &found.folder) + caveat
}

/// The first row of a name is the skill that the name stands for.
fn is_out_of_the_running(skill: &Listed) -> bool {
    skill.source != Source::Managed && skill.problem.is_some()
}

/// The uninstalled skills.
pub(crate) fn removed(store: &Store) -> Result<Listing> {
    let skills = store.skills()?.into_iter().filter_map(|(name, skill)| {
        let revision = skill.state.revision.filter(|_| skill.state.removed)?;
        Some(stored_row(store, &name, skill.state, revision))
    });
    Ok(Listing { skills: skills.collect(), notices: vec![] })
}

/// The row of a skill at a stored revision, whatever is on disk.
pub(crate) fn stored_row(
    store: &Store,
    name: &SkillName,
    state: SkillState,
    id: RevisionId,
) -> Listed {
    let number = store.revision(id).ok().map(|revision| revision.number);
    let row = Listed::managed(name.clone(), Ref { state, number });
    match stored_frontmatter(store, name, id) {
        Ok(it) => {
            Listed { description: it.description, model_invocable: it.model_invocable, ..row }
        }
        Err(problem) => Listed { problem: Some(problem), ..row },
    }
}

fn row_of(found: &Found, state: SkillState) -> Listed {
    let entry = found.entry.as_ref();
    let state = SkillState { revision: None, removed: false, ..state };
    Listed {
        description: entry.map(|it| it.description.clone()).unwrap_or_default(),
        source: found.source,
        location: Some(found.folder.join(ENTRY_FILE).to_string_lossy().into_owned()),
        problem: entry.err().cloned(),
        trusted: found.trusted,
        model_invocable: entry.is_ok_and(|it| it.model_invocable),
        ..Listed::managed(found.name.clone(), Ref { state, number: None })
    }
}

/// The folder of checkouts, and when it was first looked at.
struct Checkouts<'a> {
    client: &'a Client,
    store: &'a Store,
    folder: Option<fs_err::File>,
    path: String,
    now: SystemTime,
}

impl<'a> Checkouts<'a> {
    fn open(client: &'a Client, store: &'a Store) -> Self {
        let path = client.profile.skills();
        let (folder, path) = (fs_err::File::open(&path).ok(), path.to_string_lossy().into_owned());
        Self { client, store, folder, path, now: SystemTime::now() }
    }

    /// One `stat`, unless the entry file is no longer the one that `memo` describes. Then this also
    /// returns a new memo, if it is safe to keep one.
    fn row(&self, name: SkillName, skill: Ref, memo: Option<Memo>) -> (Listed, Option<Vec<u8>>) {
        let &Self { client, store, now, .. } = self;
        let mut learned = None;
        let location = [&self.path, "/", name.as_str(), "/", ENTRY_FILE].concat();
        let stamp = Stamp::below(self.folder.as_ref(), &location[self.path.len() + 1..]);
        let said = match memo.filter(|memo| Some(memo.stamp) == stamp) {
            Some(memo) => Ok((memo.description, memo.model_invocable)),
            None => read_entry(client, store, &name).map(|frontmatter| {
                let stamp = stamp.filter(|it| it.was_settled_at(now));
                learned = stamp.map(|stamp| Memo::new(stamp, &frontmatter).to_bytes());
                (frontmatter.description, frontmatter.model_invocable)
            }),
        };
        let mut row = Listed::managed(name, skill);
        row.location = Some(location);
        match said {
            Ok(said) => (row.description, row.model_invocable) = said,
            Err(problem) => {
                let stored = row.revision.map(|id| stored_description(store, &row.name, id));
                (row.description, row.problem) = (stored.unwrap_or_default(), Some(problem));
            }
        }
        (row, learned)
    }
}

fn read_entry(
    client: &Client,
    store: &Store,
    name: &SkillName,
) -> Result<anyy_package::Frontmatter, String> {
    let checkout = Checkout::scan_only(&client.profile, store, name, Some(Path::new(ENTRY_FILE)));
    let checkout = checkout.map_err(|error| error.to_string())?;
    entry::read(name, checkout.entry_file()).map_err(|problem| problem.to_string())
}

/// Empty if the revision's entry file is damaged: the skill is still worth listing.
pub(crate) fn stored_description(store: &Store, name: &SkillName, id: RevisionId) -> String {
    stored_frontmatter(store, name, id).map(|it| it.description).unwrap_or_default()
}

pub(crate) fn stored_frontmatter(
    store: &Store,
    name: &SkillName,
    id: RevisionId,
) -> Result<anyy_package::Frontmatter, String> {
    let tree = store.tree_of(id);
    let bytes =
        tree.and_then(|it| it.files.get(ENTRY_FILE).map(|it| store.blob(it.blob)).transpose());
    let bytes = bytes.map_err(|cause| format!("{ENTRY_FILE} cannot be read: {cause}"))?;
    entry::read(name, bytes.as_deref()).map_err(|problem| problem.to_string())
}
