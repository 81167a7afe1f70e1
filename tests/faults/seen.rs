//! What a user finds in a home folder, once the next command has recovered it.

use std::collections::BTreeSet;
use std::path::Path;

use anyy_library::{
    Action, Actor, Caller, Channel, Check, Client, List, Profile, SetProtected, Status, Unlink,
};
use anyy_store::{BlobId, Store};

use crate::image::{Image, Node};

pub(crate) const PROFILE: &str = ".anyy/profiles/default";
/// How each local file of a story starts.
pub(crate) const LOCAL: &str = "local";
/// What a story purges. It does not compress, so a copy in the log can be found too.
pub(crate) const SECRET: &str = "k7Qz-W2xVb9_Jr4mT8yLc1";
/// The name and the text of a hand edit that is made between a power cut and the next command.
pub(crate) const SINCE: &str = "since-the-cut";

/// One line for each thing that can be told apart, so that a difference explains itself.
pub(crate) type Facts = BTreeSet<String>;

pub(crate) struct Seen {
    /// The history, the faults, the edits, and the files that agents and the user see.
    pub(crate) state: Facts,
    /// Each content that can be had from history or a folder, after a later change has cleared
    /// away all that it may.
    pub(crate) contents: Facts,
    /// The contents of `store/set-aside/` and of interrupted changes, to which a cut may add.
    pub(crate) set_aside: Facts,
    /// The contents that commands have recorded themselves, and not left to a later rescue.
    pub(crate) recorded: Facts,
}

impl Seen {
    pub(crate) fn of(image: &Image, root: &Path, clock: &str) -> anyy_library::Result<Self> {
        image.write(root);
        let now = client(root, clock);
        let skills = now.send(List::default())?.skills.into_iter();
        let mut state: Facts =
            skills.map(|it| format!("{}: {}, {:?}", it.name, it.description, it.problem)).collect();
        state.extend(now.send(Check)?.faults.iter().map(|it| format!("fault: {:?}", it.kind)));
        for edits in now.send(Status::default())?.skills {
            let paths = [edits.added, edits.changed, edits.removed].concat();
            let paths = paths.iter().filter(|it| it.as_str() != SINCE);
            state.extend(paths.map(|path| format!("edited: {}/{path}", edits.name)));
        }
        state.extend(visible(&Image::read(root)));

        let later = client(root, "2030-01-01T00:00:00Z");
        later.send(SetProtected {
            name: "writing-skills".into(),
            protected: true,
            message: None,
        })?;
        later.send(Unlink { folder: root.join("agent") })?;
        let (contents, set_aside, recorded) = Default::default();
        let mut seen = Self { state, contents, set_aside, recorded };
        seen.read_history(&Store::open_read_only(&root.join(PROFILE).join("store"))?)?;
        for (path, node) in Image::read(root).files() {
            let (place, content) = (place(&path), describe(node.content().unwrap()));
            if place.starts_with("store/set-aside/") || place.starts_with("kept/_interrupted/") {
                // A purge deletes these before its commit point.
                seen.set_aside.extend(Some(content).filter(|it| !it.contains(SECRET)));
            } else if place.starts_with("agent/") && matches!(node, Node::Link(_)) {
                seen.state.insert(format!("a link that anyy has forgotten: {place}"));
            } else if is_in(place, &["skills/", "local/", "kept/", "agent/"]) {
                seen.contents.insert(content);
            }
        }
        Ok(seen)
    }

    fn read_history(&mut self, store: &Store) -> anyy_library::Result<()> {
        let tree = |id: Option<_>| id.and_then(|id| Some(store.revision(id).ok()?.tree.short()));
        let files_of = |revision| {
            let files = store.tree_of(revision).map(|tree| tree.files.into_values());
            files.map(|files| files.filter_map(|it| store.blob(it.blob).ok()))
        };
        let mut number = 0;
        for position in 1..=store.operation_count()? {
            // A late edit may be rescued sooner or later, and is looked for among the contents.
            for it in store
                .operation(position)?
                .1
                .changes
                .iter()
                .filter(|it| it.action != Action::Rescued)
            {
                let trees = [it.state.revision, it.snapshot].map(tree);
                for revision in it.state.revision.into_iter().chain(it.snapshot) {
                    self.recorded.extend(files_of(revision)?.map(|it| describe(&it)));
                }
                number += 1;
                self.state
                    .insert(format!("change {number}: {} {:?} {trees:?}", it.name, it.action));
            }
        }
        for (name, _) in store.skills()? {
            for (_, revision) in store.revision_ids(&name, usize::MAX)? {
                for bytes in files_of(revision)? {
                    if bytes.starts_with(LOCAL.as_bytes()) {
                        self.state.insert(format!("leaked into history: {}", describe(&bytes)));
                    }
                    self.contents.insert(describe(&bytes));
                }
            }
        }
        Ok(())
    }
}

fn client(root: &Path, clock: &str) -> Client {
    let actor =
        Actor { user: "user".into(), host: "host".into(), channel: Channel::Cli, via: None };
    let caller =
        Caller { clock: Some(clock.parse().unwrap()), ..Caller::new(actor, root.join("work")) };
    Client::new(Profile::new(&root.join(".anyy"), "default").unwrap(), caller)
}

/// The files that are in use without asking anyy, and whether any file at all has the secret.
pub(crate) fn visible(image: &Image) -> Facts {
    let mut facts = files_in(image, &["skills/", "local/", "config.toml", "agent/", "out/"]);
    let has_secret = |node: &Node| memchr::memmem::find(node.content().unwrap(), SECRET.as_bytes());
    facts.extend(
        image.files().find_map(|(_, it)| has_secret(it)).map(|_| "the secret is there".into()),
    );
    facts
}

/// A skill's folder as an agent finds it, but for local files and links, which move one by one.
pub(crate) fn checkout(image: &Image, name: &str) -> Option<Facts> {
    image.find(&Path::new(PROFILE).join("skills").join(name))?;
    let mut files = files_in(image, &[&format!("skills/{name}/")]);
    files.retain(|it| !it.contains(&format!("\"{LOCAL}")));
    Some(files)
}

pub(crate) fn files_in(image: &Image, places: &[&str]) -> Facts {
    let files =
        image.files().filter(|(path, _)| is_in(place(path), places) && !path.ends_with(SINCE));
    let facts = files.map(|(path, node)| {
        let mode = if matches!(node, Node::File { executable: true, .. }) { "*" } else { "" };
        format!("{}{mode} {}", place(&path), describe(node.content().unwrap()))
    });
    facts.collect()
}

/// A path from the profile if it is in there, and otherwise from the home.
pub(crate) fn place(path: &str) -> &str {
    path.strip_prefix(PROFILE).map_or(path, |it| it.trim_start_matches('/'))
}

fn is_in(place: &str, places: &[&str]) -> bool {
    let is_private = [".unfinished", "/._anyy-", ".carried"].iter().any(|it| place.contains(it));
    !is_private && places.iter().any(|it| place.starts_with(it))
}

pub(crate) fn describe(bytes: &[u8]) -> String {
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(SECRET.len())]);
    format!("{start:?} {}", BlobId::of(bytes).short())
}

pub(crate) fn same(found: &Facts, expected: &Facts) -> Result<(), String> {
    holds(found, expected)?;
    let extra: Vec<_> = found.difference(expected).collect();
    if extra.is_empty() { Ok(()) } else { Err(format!("has {extra:?}")) }
}

pub(crate) fn holds(found: &Facts, expected: &Facts) -> Result<(), String> {
    let missing: Vec<_> = expected.difference(found).collect();
    if missing.is_empty() { Ok(()) } else { Err(format!("lacks {missing:?}")) }
}
