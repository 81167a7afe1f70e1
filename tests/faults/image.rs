//! A home folder in memory, as inodes, so that hard links and renamed folders keep their identity.

use std::collections::{BTreeMap, HashMap};
use std::io::Write;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use fs_err::os::unix::fs::OpenOptionsExt;

/// The folder of a home that holds the inputs, and is no part of its image.
pub(crate) const WORK: &str = "work";

pub(crate) type Inode = usize;

#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Node {
    Folder(BTreeMap<String, Inode>),
    File { bytes: Vec<u8>, executable: bool },
    Link(String),
}

/// The first node is the root.
#[derive(Clone, Default)]
pub(crate) struct Image(pub(crate) Vec<Node>);

impl Node {
    /// A file's bytes, or a link's target.
    pub(crate) fn content(&self) -> Option<&[u8]> {
        match self {
            Self::Folder(_) => None,
            Self::File { bytes, .. } => Some(bytes),
            Self::Link(target) => Some(target.as_bytes()),
        }
    }
}

impl Image {
    pub(crate) fn read(root: &Path) -> Self {
        let mut image = Self::default();
        image.read_node(root, &root.join(WORK), &mut HashMap::new());
        image
    }

    fn read_node(&mut self, path: &Path, work: &Path, seen: &mut HashMap<u64, Inode>) -> Inode {
        let found = fs_err::symlink_metadata(path).unwrap();
        let inode = *seen.entry(found.ino()).or_insert(self.0.len());
        if inode == self.0.len() {
            self.0.push(Node::Folder(BTreeMap::new()));
            self.0[inode] = if found.is_dir() {
                let paths = anyy_store::disk::children(path).unwrap();
                let entries = paths.iter().filter(|it| *it != work).map(|it| {
                    let name = it.file_name().unwrap().to_str().unwrap();
                    (name.to_owned(), self.read_node(it, work, seen))
                });
                Node::Folder(entries.collect())
            } else if found.is_file() {
                let executable = found.mode() & 0o100 != 0;
                Node::File { bytes: fs_err::read(path).unwrap(), executable }
            } else {
                Node::Link(fs_err::read_link(path).unwrap().to_str().unwrap().into())
            };
        }
        inode
    }

    /// Replaces what is in `root`.
    pub(crate) fn write(&self, root: &Path) {
        for path in anyy_store::disk::children(root).unwrap() {
            if !path.ends_with(WORK) {
                fs_err::remove_dir_all(path).unwrap();
            }
        }
        let mut written = HashMap::<Inode, PathBuf>::new();
        for (path, inode) in self.paths() {
            let path = root.join(path);
            match (&self.0[inode], written.insert(inode, path.clone())) {
                (_, Some(first)) => fs_err::hard_link(first, path),
                (Node::Folder(_), _) => fs_err::create_dir(path),
                (Node::Link(target), _) => fs_err::os::unix::fs::symlink(target, path),
                (Node::File { bytes, executable }, _) => {
                    let mut options = fs_err::OpenOptions::new();
                    options.write(true).create(true).mode(if *executable { 0o755 } else { 0o644 });
                    options.open(path).and_then(|mut file| file.write_all(bytes))
                }
            }
            .unwrap();
        }
    }

    /// All that can be reached, each folder before what is in it.
    pub(crate) fn paths(&self) -> Vec<(String, Inode)> {
        let (mut paths, mut folders) = (vec![], vec![(String::new(), 0)]);
        while let Some((prefix, inode)) = folders.pop() {
            if let Node::Folder(entries) = &self.0[inode] {
                for (name, &child) in entries {
                    paths.push((format!("{prefix}{name}"), child));
                    folders.push((format!("{prefix}{name}/"), child));
                }
            }
        }
        paths
    }

    /// The files and links, by path.
    pub(crate) fn files(&self) -> impl Iterator<Item = (String, &Node)> {
        let nodes = self.paths().into_iter().map(|(path, inode)| (path, &self.0[inode]));
        nodes.filter(|(_, node)| node.content().is_some())
    }

    pub(crate) fn find(&self, path: &Path) -> Option<Inode> {
        path.iter().try_fold(0, |inode, name| match &self.0[inode] {
            Node::Folder(entries) => entries.get(name.to_str()?).copied(),
            _ => None,
        })
    }

    /// Gives `name` in `folder` to an inode, or to none.
    pub(crate) fn name(&mut self, folder: Inode, name: &str, inode: Option<Inode>) {
        let Node::Folder(entries) = &mut self.0[folder] else { panic!("{name} is in no folder") };
        match inode {
            Some(inode) => entries.insert(name.to_owned(), inode),
            None => entries.remove(name),
        };
    }

    pub(crate) fn file(&mut self, inode: Inode) -> (&mut Vec<u8>, &mut bool) {
        let Node::File { bytes, executable } = &mut self.0[inode] else { panic!("not a file") };
        (bytes, executable)
    }

    /// The same for any two images with the same paths, bytes and executable bits.
    pub(crate) fn fingerprint(&self) -> blake3::Hash {
        let mut hasher = blake3::Hasher::new();
        for (path, inode) in self.paths() {
            let node = &self.0[inode];
            let executable = matches!(node, Node::File { executable: true, .. });
            let len = node.content().map(<[u8]>::len);
            hasher.update(format!("{path} {executable} {len:?}\n").as_bytes());
            hasher.update(node.content().unwrap_or_default());
        }
        hasher.finalize()
    }
}
