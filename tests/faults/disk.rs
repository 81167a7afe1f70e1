//! A disk that keeps what was synced, and may lose, tear or reorder all the rest.
//! `docs/reliability.md` lists what it takes for granted.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::path::Path;

use crate::image::{Image, Inode, Node, WORK};
use crate::seen::place;
use crate::trace::{Call, READS};

const SECTOR: usize = 512;

/// What was on the disk, and every step since. Steps are named by their place in the list.
#[derive(Clone)]
pub(crate) struct Disk {
    /// With each inode that was made since, empty and without a name.
    start: Image,
    pub(crate) live: Image,
    pub(crate) steps: Vec<Step>,
}

#[derive(Clone)]
pub(crate) struct Step {
    pub(crate) label: String,
    pub(crate) effect: Effect,
    /// The steps that reach the disk no later than this one.
    after: Vec<usize>,
    /// For a rename, the steps that made the folders it leads into. They too come first, but a
    /// sync of such a folder does not vouch for them.
    destination: Vec<usize>,
}

#[derive(Clone)]
pub(crate) enum Effect {
    /// Entries of folders that change as one. A rename's target is last.
    Names(Vec<(Inode, String, Option<Inode>)>),
    /// Writes to one file with nothing between them, each with its offset.
    Write(Inode, Vec<(usize, Vec<u8>)>),
    Resize(Inode, usize),
    Executable(Inode, bool),
    /// It covers the steps that had ended when it began.
    Sync {
        inode: Inode,
        covers: usize,
        data_only: bool,
    },
    /// Linux then takes the file's pages for clean, so no later sync writes them.
    FailedSync(Inode),
    /// These steps are on the disk, by no merit of the program.
    Settled(Range<usize>),
}

/// What a power cut does to a step that was not synced.
pub(crate) enum Fate {
    Kept,
    Lost,
    /// A write keeps some of its sectors, by this seed. Any other step is kept.
    Torn(u64),
}

impl Disk {
    pub(crate) fn new(image: Image) -> Self {
        Self { start: image.clone(), live: image, steps: vec![] }
    }

    /// The disk of a process that was killed after so many steps.
    pub(crate) fn until(&self, end: usize) -> Self {
        let live = self.cut(end, |_| Fate::Kept);
        Self { start: self.start.clone(), live, steps: self.steps[..end].to_vec() }
    }

    /// What is left if the power fails after so many steps.
    pub(crate) fn cut(&self, end: usize, mut fate: impl FnMut(usize) -> Fate) -> Image {
        let (mut image, mut kept) = (self.start.clone(), self.durable(end));
        for (at, step) in self.steps[..end].iter().enumerate() {
            let fate = match kept[at] {
                true => Fate::Kept,
                false if step.after.iter().chain(&step.destination).all(|&it| kept[it]) => fate(at),
                false => Fate::Lost,
            };
            kept[at] = !matches!(fate, Fate::Lost);
            step.effect.apply(&mut image, fate);
        }
        image
    }

    /// Which of the first so many steps no power cut can take any more.
    pub(crate) fn durable(&self, end: usize) -> Vec<bool> {
        let (mut durable, mut abandoned) = (vec![false; end], vec![false; end]);
        for (at, step) in self.steps[..end].iter().enumerate() {
            let mut due = vec![];
            match step.effect {
                Effect::Settled(ref steps) => due.extend(steps.clone()),
                Effect::FailedSync(file) => (0..at).for_each(|it| {
                    abandoned[it] |=
                        matches!(self.steps[it].effect, Effect::Write(to, _) if to == file);
                }),
                Effect::Sync { inode, covers, data_only } => {
                    for (it, earlier) in self.steps[..covers].iter().enumerate() {
                        let is_spared =
                            data_only && matches!(earlier.effect, Effect::Executable(..));
                        if earlier.effect.touches(inode) && !abandoned[it] && !is_spared {
                            due.push(it);
                            if matches!(&earlier.effect, Effect::Names(all) if all[all.len() - 1].0 != inode)
                            {
                                due.extend(&earlier.destination);
                            }
                        }
                    }
                }
                _ => continue,
            }
            durable[at] = true;
            while let Some(it) = due.pop() {
                if !std::mem::replace(&mut durable[it], true) {
                    let earlier = self.steps[it].after.iter();
                    due.extend(
                        earlier
                            .flat_map(|&it| self.steps[it].destination.iter().copied().chain([it])),
                    );
                }
            }
        }
        durable
    }

    pub(crate) fn settle(&mut self, steps: Range<usize>) {
        self.push("settled".into(), Effect::Settled(steps), vec![], vec![]);
    }

    /// Puts a new file on the disk, for good.
    pub(crate) fn add(&mut self, path: &Path, file: Node) {
        let (effect, at) = (self.create(path, file), self.steps.len());
        self.push(format!("add {}", path.display()), effect, vec![], vec![]);
        self.settle(at..at + 1);
    }

    /// Takes in what a program did below `root`, and checks that this is what is there now.
    pub(crate) fn record(&mut self, root: &Path, calls: &[Call]) {
        let (mut offsets, mut counts) = (HashMap::new(), vec![]);
        for call in calls {
            counts.push(self.steps.len());
            let is_known = !matches!(&*call.name, "sync" | "syncfs" | "msync" | "io_uring_setup");
            assert!(is_known, "the disk model does not know {}", call.name);
            let paths = call.paths();
            let inside = paths.iter().filter_map(|it| it.strip_prefix(root).ok());
            let inside: Vec<_> = inside.filter(|it| !it.starts_with(WORK)).collect();
            if !inside.is_empty() && (call.result.is_some() || call.is_sync()) {
                self.take_in(call, &inside, counts[call.began], &mut offsets);
            }
        }
        let is_exact = self.live.fingerprint() == Image::read(root).fingerprint();
        assert!(is_exact, "replaying the calls does not give the real files");
    }

    fn take_in(
        &mut self,
        call: &Call,
        paths: &[&Path],
        covers: usize,
        offsets: &mut HashMap<(usize, Inode), usize>,
    ) {
        let (path, target) = (paths[0], paths[paths.len() - 1]);
        let (found, replaced) = (self.live.find(path), self.live.find(target));
        let inode = || found.unwrap_or_else(|| panic!("{} of unknown {path:?}", call.name));
        let (mut after, mut destination) = (vec![], vec![]);
        let effect = match &*call.name {
            "flock" => return,
            "read" | "lseek" => {
                let offset = offsets.entry((call.number(0), inode())).or_default();
                *offset = call.result.unwrap() + if call.name == "read" { *offset } else { 0 };
                return;
            }
            name if READS.contains(&name) => return,
            "openat" if !call.has("O_CREAT") && call.has("O_RDONLY") => return,
            "openat" if found.is_none() => {
                self.create(path, Node::File { bytes: vec![], executable: call.is_executable() })
            }
            "openat" => {
                let end = self.live.file(inode()).0.len();
                offsets.insert(
                    (call.result.unwrap(), inode()),
                    if call.has("O_APPEND") { end } else { 0 },
                );
                if call.has("O_TRUNC") { Effect::Resize(inode(), 0) } else { return }
            }
            "mkdir" | "mkdirat" => self.create(path, Node::Folder(BTreeMap::new())),
            "symlink" | "symlinkat" => self.create(path, Node::Link(call.text(0))),
            "link" | "linkat" => self.names(&[(target, Some(inode()))]),
            "unlink" | "unlinkat" | "rmdir" => {
                // A folder goes only once it is empty.
                after = self.find_steps(|it| matches!(it, Effect::Names(_)) && it.touches(inode()));
                self.names(&[(path, None)])
            }
            "rename" | "renameat" | "renameat2" if found == replaced => return,
            "rename" | "renameat" | "renameat2" => {
                if path.parent() != target.parent() {
                    let folders: Vec<_> =
                        target.ancestors().skip(1).map(|it| self.live.find(it)).collect();
                    let leads_there =
                        |all: &[(_, _, _)]| all.iter().any(|it| folders.contains(&it.2));
                    destination =
                        self.find_steps(|it| matches!(it, Effect::Names(all) if leads_there(all)));
                }
                let left = replaced.filter(|_| call.has("RENAME_EXCHANGE"));
                self.names(&[(path, left), (target, Some(inode()))])
            }
            "write" | "pwrite64" => {
                let len = call.result.unwrap();
                let offset = offsets.entry((call.number(0), inode())).or_default();
                let start = match &*call.name {
                    "write" => std::mem::replace(offset, *offset + len),
                    _ => call.number(3),
                };
                Effect::Write(inode(), vec![(start, call.bytes(1)[..len].to_vec())])
            }
            "ftruncate" => Effect::Resize(inode(), call.number(1)),
            "chmod" | "fchmod" | "fchmodat" => match self.live.0[inode()] {
                Node::File { .. } => Effect::Executable(inode(), call.is_executable()),
                _ => return,
            },
            "fsync" | "fdatasync" if call.result.is_none() => Effect::FailedSync(inode()),
            "fsync" | "fdatasync" => {
                Effect::Sync { inode: inode(), covers, data_only: call.name == "fdatasync" }
            }
            other => panic!("the disk model does not know {other}"),
        };
        if let Effect::Names(ours) = &effect {
            let is_ours =
                |it: &(Inode, String, _)| ours.iter().any(|own| (own.0, &own.1) == (it.0, &it.1));
            after.extend(
                self.find_steps(|it| matches!(it, Effect::Names(all) if all.iter().any(is_ours))),
            );
        }
        self.push(format!("{} {}", call.name, target.display()), effect, after, destination);
    }

    fn push(&mut self, label: String, effect: Effect, after: Vec<usize>, destination: Vec<usize>) {
        effect.apply(&mut self.live, Fate::Kept);
        match (self.steps.last_mut().map(|it| &mut it.effect), effect) {
            (Some(Effect::Write(last, all)), Effect::Write(file, more)) if *last == file => {
                all.extend(more)
            }
            (_, effect) => self.steps.push(Step { label, effect, after, destination }),
        }
    }

    fn create(&mut self, path: &Path, node: Node) -> Effect {
        self.start.0.push(node.clone());
        self.live.0.push(node);
        self.names(&[(path, Some(self.live.0.len() - 1))])
    }

    fn names(&self, names: &[(&Path, Option<Inode>)]) -> Effect {
        let entries = names.iter().map(|&(path, inode)| {
            let name = path.file_name().unwrap().to_str().unwrap();
            (self.live.find(path.parent().unwrap()).unwrap(), name.to_owned(), inode)
        });
        Effect::Names(entries.collect())
    }

    /// What a step syncs, as a [`place`] with `ID` for each hash.
    pub(crate) fn synced(&self, at: usize) -> Option<String> {
        let Step { label, effect, .. } = &self.steps[at];
        let path = place(label.split_once(' ').filter(|_| effect.is_sync())?.1);
        let hashes = path.split(|it: char| !it.is_ascii_hexdigit()).filter(|it| it.len() >= 32);
        Some(hashes.fold(path.to_owned(), |path, hash| path.replace(hash, "ID")))
    }

    pub(crate) fn find_steps(&self, is_wanted: impl Fn(&Effect) -> bool) -> Vec<usize> {
        (0..self.steps.len()).filter(|&at| is_wanted(&self.steps[at].effect)).collect()
    }
}

impl Effect {
    pub(crate) fn is_sync(&self) -> bool {
        matches!(self, Self::Sync { .. })
    }

    fn touches(&self, inode: Inode) -> bool {
        match self {
            Self::Names(all) => all.iter().any(|it| it.0 == inode),
            Self::Write(it, _) | Self::Resize(it, _) | Self::Executable(it, _) => *it == inode,
            _ => false,
        }
    }

    fn apply(&self, image: &mut Image, fate: Fate) {
        match (self, fate) {
            (_, Fate::Lost) => {}
            (Self::Names(all), _) => all.iter().for_each(|it| image.name(it.0, &it.1, it.2)),
            (Self::Resize(file, len), _) => resize(image.file(*file).0, *len),
            (Self::Executable(file, on), _) => *image.file(*file).1 = *on,
            (Self::Write(file, writes), fate) => {
                let bytes = image.file(*file).0;
                let old = matches!(fate, Fate::Torn(_)).then(|| bytes.clone());
                for (start, new) in writes {
                    resize(bytes, bytes.len().max(start + new.len()));
                    bytes[*start..start + new.len()].copy_from_slice(new);
                }
                if let (Fate::Torn(seed), Some(old)) = (fate, old) {
                    tear(bytes, old, fastrand::Rng::with_seed(seed));
                }
            }
            _ => {}
        }
    }
}

/// The file may end at any sector of what was appended, and any sector may be as it was, or zeros.
fn tear(new: &mut Vec<u8>, mut old: Vec<u8>, mut rng: fastrand::Rng) {
    if rng.bool() {
        new.truncate(old.len().max(rng.usize(..=new.len()) / SECTOR * SECTOR));
    }
    resize(&mut old, new.len());
    for (new, old) in new.chunks_mut(SECTOR).zip(old.chunks(SECTOR)) {
        if rng.u8(..3) == 0 {
            new.copy_from_slice(old);
        }
    }
}

/// `Vec::resize` goes byte by byte in a debug build.
fn resize(bytes: &mut Vec<u8>, len: usize) {
    bytes.truncate(len);
    bytes.extend_from_slice(&vec![0; len - bytes.len()]);
}
