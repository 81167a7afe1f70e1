//! Asks a profile questions, and compares the answers with the model's.

use std::collections::BTreeSet;

use anyy_library::*;
use anyy_store::{Store, StoreError};

use crate::files::{ENTRY, File, Files, Name, description, tree_id};
use crate::skill::State;
use crate::steps::NAMES;
use crate::world::{World, assert_changes};

pub(crate) const LOOKS: [fn(&mut World); 8] =
    [list, status, diff_and_pack, list_at, history, view, audit_log, check];
/// The first so many are those whose answers a hand edit changes.
pub(crate) const LOOKS_AT_FOLDERS: usize = 3;

/// Any request mends the links, so they are true once a look has been taken.
pub(crate) fn look(world: &mut World, look: fn(&mut World)) {
    look(world);
    for (name, skill) in &world.model.skills {
        let is_due =
            world.model.is_linked && skill.state.in_force().is_some() && !skill.state.disabled;
        let skills = || fs_err::canonicalize(world.in_profile("skills")).unwrap();
        let link = fs_err::read_link(world.path("agent").join(name)).ok();
        assert_eq!(link, is_due.then(|| skills().join(name)), "the link to {name}");
    }
}

fn code<T>(result: Result<T>) -> Result<T, String> {
    result.map_err(|error| error.code().into())
}

/// Compares the managed rows of a listing with the state of each name.
#[track_caller]
fn assert_rows(listing: &Listing, removed: bool, state: impl Fn(Name) -> State) {
    let real = listing.skills.iter().filter(|it| it.source == Source::Managed);
    let real = real.map(|it| (it.name.as_str(), it.number, !it.enabled, it.protected));
    let model = NAMES.map(|name| (name, state(name))).into_iter();
    let model = model.filter(|(_, it)| it.revision.is_some() && it.removed == removed);
    let model = model.map(|(name, it)| (name, it.revision, it.disabled, it.protected));
    assert_eq!(Vec::from_iter(real), Vec::from_iter(model));
}

fn list(world: &mut World) {
    let (removed, skills) = (world.dice.one_in(4), &world.model.skills);
    let listing = world.client().send(List { removed }).unwrap();
    assert_rows(&listing, removed, |name| skills[name].state);
    for row in listing.skills.iter().filter(|it| it.source == Source::Managed && !removed) {
        let live = skills[row.name.as_str()].folder.as_ref().and_then(description);
        assert_eq!(row.problem.is_none().then_some(&*row.description), live, "{row:?}");
    }
}

fn list_at(world: &mut World) {
    let (time, removed) = (world.dice.time(&world.model), world.dice.one_in(4));
    let listing = world.client().send(ListAt { time, removed }).unwrap();
    assert_rows(&listing, removed, |name| world.model.state_at(name, time));
}

/// The paths that were added, changed and removed.
fn differences<'a>(old: &'a Files, new: &'a Files) -> [Vec<&'a str>; 3] {
    let only = |a: &'a Files, b: &Files| {
        a.keys().filter(|it| !b.contains_key(*it)).map(|it| &**it).collect()
    };
    let changed = new.iter().filter(|(path, new)| old.get(*path).is_some_and(|old| old != *new));
    [only(new, old), changed.map(|it| &**it.0).collect(), only(old, new)]
}

fn status(world: &mut World) {
    let real = world.client().send(Status::default()).unwrap().skills;
    let installed = world.model.skills.values().filter(|it| it.state.in_force().is_some());
    let model = Vec::from_iter(installed.filter(|it| !it.is_pristine()));
    assert_eq!(real.len(), model.len(), "{real:?}");
    for (edits, skill) in real.iter().zip(model) {
        let lists = [&edits.added, &edits.changed, &edits.removed];
        let lists = lists.map(|it| Vec::from_iter(it.iter().map(SkillPath::as_str)));
        assert_eq!(lists, differences(skill.current(), &skill.sorted().files), "{}", skill.name);
    }
}

fn history(world: &mut World) {
    for (name, skill) in world.model.skills.iter().filter(|it| it.1.state.revision.is_some()) {
        let history = History { name: name.to_string(), ..History::default() };
        let mut real = world.client().send(history).unwrap().revisions;
        real.reverse();
        assert_eq!(real.len(), skill.revisions.len(), "{name}");
        for ((number, it), model) in (1..).zip(&real).zip(&skill.revisions) {
            let parent = model.parent.map(|number| real[number as usize - 1].id);
            let is_current = skill.state.in_force() == Some(number);
            assert_eq!(
                (it.number, it.parent, it.kind, it.tree.to_string(), it.current),
                (number, parent, model.kind, tree_id(&model.files), is_current),
                "{name} {model:?}"
            );
        }
    }
}

fn view(world: &mut World) {
    let name = world.dice.name();
    let rev = world.dice.rev(&world.model, name);
    let (client, model) = (world.client(), &world.model);
    let view = |path: &str| {
        let (path, revision) = (Some(path.into()), Some(rev.clone()));
        let viewed = client.send(View { target: name.into(), path, revision, list_files: false });
        code(viewed.map(|it| File::from_bytes(&it.content.into_bytes()).text))
    };
    match model.resolve(name, &rev) {
        Err(code) => assert_eq!(view(ENTRY), Err(code.into()), "{name} {rev}"),
        Ok(number) => {
            for (path, File { text, .. }) in &model.skills[name].revision(number).files {
                let text = model.is_stored(text).then(|| text.clone());
                assert_eq!(view(path), text.ok_or("purged_content".into()), "{name} {rev} {path}");
            }
        }
    }
}

/// [`history`] shows that each revision has the model's tree, and this that its files can be had.
pub(crate) fn every_content(world: &World) {
    let store = Store::open_read_only(&world.in_profile("store")).unwrap();
    let (mut trees, mut files) = (BTreeSet::new(), BTreeSet::new());
    for revision in world.model.skills.values().flat_map(|it| &it.revisions) {
        trees.insert(tree_id(&revision.files));
        files.extend(revision.files.values());
    }
    trees.iter().for_each(|id| drop(store.tree(id.parse().unwrap()).unwrap()));
    for file in files {
        match store.blob(BlobId::of(&file.bytes())) {
            Err(StoreError::Purged(_)) => assert!(!world.model.is_stored(&file.text), "{file:?}"),
            found => assert!(found.unwrap() == file.bytes() && world.model.is_stored(&file.text)),
        }
    }
}

fn diff_and_pack(world: &mut World) {
    let name = world.dice.name();
    let rev = world.dice.rev(&world.model, name);
    let (client, model, skill) = (world.client(), &world.model, &world.model.skills[name]);
    let (Ok(number), Some(_)) = (model.resolve(name, &rev), skill.state.in_force()) else {
        return status(world);
    };
    let (files, on_disk) = (&skill.revision(number).files, skill.sorted().files);

    let from = Side::Revision(rev.clone());
    let (to, path, max_lines) = (Side::Disk, None, None);
    let diff = client.send(Diff { name: name.into(), from, to, mark_words: true, path, max_lines });
    let mut paths = differences(files, &on_disk).concat();
    paths.sort_unstable();
    assert_eq!(Vec::from_iter(diff.unwrap().files.iter().map(|it| it.path.as_str())), paths);

    let output = world.path(&format!("{name}.zip"));
    let pack = Pack { targets: vec![name.into()], revision: Some(rev), output: output.clone() };
    let packed = client.send(pack);
    let is_whole =
        description(files).is_some() && files.values().all(|it| model.is_stored(&it.text));
    assert_eq!(packed.is_ok(), is_whole, "{packed:?}");
    if is_whole {
        let packed = anyy_package::Package::open(&output).unwrap().files.into_iter();
        let packed = packed.map(|(path, it)| {
            (path.to_string(), File { executable: it.executable, ..File::from_bytes(&it.bytes) })
        });
        assert_eq!(Files::from_iter(packed), *files);
    }
}

fn audit_log(world: &mut World) {
    let real = world.client().send(AuditLog::default()).unwrap().operations;
    assert!(real.iter().rev().map(|it| &it.id).eq(&world.ids));
    for (operation, (time, changes)) in real.iter().rev().zip(&world.model.operations) {
        assert_eq!(operation.time, *time);
        assert_changes(&operation.changes, changes);
    }
}

fn check(world: &mut World) {
    let faults = world.client().send(Check).unwrap().faults;
    let installed = world.model.skills.values().filter(|it| it.state.in_force().is_some());
    let missing = installed.filter(|it| it.folder.is_none()).map(|_| FaultKind::MissingCheckout);
    assert!(faults.iter().map(|it| it.kind).eq(missing), "{faults:?}");
}
