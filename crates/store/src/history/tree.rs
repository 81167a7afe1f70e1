use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use anyy_names::{Layout, LayoutError, SkillPath};
use serde::{Deserialize, Serialize};

use super::{BlobId, TextError, TreeId, text};

const HEADER: &str = "anyy tree 1\n";

/// A skill's files, sorted by the bytes of their paths.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tree {
    pub files: BTreeMap<SkillPath, TreeEntry>,
}

/// One file of a [`Tree`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TreeEntry {
    pub blob: BlobId,
    pub size: u64,
    pub executable: bool,
}

impl TreeEntry {
    /// The entry of a file with these bytes.
    pub fn of(bytes: &[u8], executable: bool) -> Self {
        Self { blob: BlobId::of(bytes), size: bytes.len() as u64, executable }
    }
}

/// A path whose file is not the same in two trees.
#[derive(Clone, Copy, Debug)]
pub struct Difference<'a> {
    pub path: &'a SkillPath,
    pub old: Option<&'a TreeEntry>,
    pub new: Option<&'a TreeEntry>,
}

impl Tree {
    /// The bytes of all its files together.
    pub fn size(&self) -> u64 {
        self.files.values().map(|file| file.size).sum()
    }

    /// Refuses files that could not be one skill's.
    pub fn check_layout(&self) -> Result<(), LayoutError> {
        let mut layout = Layout::default();
        self.files.iter().try_for_each(|(path, entry)| layout.add(path, entry.size))
    }

    /// What differs from this tree to `new`, by path.
    pub fn differences<'a>(&'a self, new: &'a Self) -> impl Iterator<Item = Difference<'a>> {
        let paths: BTreeSet<&SkillPath> = self.files.keys().chain(new.files.keys()).collect();
        let both = |path| Difference { path, old: self.files.get(path), new: new.files.get(path) };
        paths.into_iter().map(both).filter(|it| it.old != it.new)
    }

    /// The hash of its text.
    pub fn id(&self) -> TreeId {
        TreeId::of(&self.to_text())
    }

    /// Its canonical text.
    pub fn to_text(&self) -> Vec<u8> {
        let mut text = HEADER.to_owned();
        for (path, TreeEntry { blob, size, executable }) in &self.files {
            let mode = if *executable { "755" } else { "644" };
            let _ = writeln!(text, "{mode} {size} {blob} {path}");
        }
        text.into_bytes()
    }

    /// Reads what [`Self::to_text`] writes.
    pub fn from_text(text: &[u8]) -> Result<Self, TextError> {
        let files = text::body(HEADER, text)?.split_terminator('\n').map(parse_line);
        Ok(Self { files: files.collect::<Result<_, _>>()? })
    }
}

fn parse_line(line: &str) -> Result<(SkillPath, TreeEntry), TextError> {
    let mut fields = line.splitn(4, ' ');
    let mut field = || fields.next().unwrap_or_default();
    let executable = match field() {
        "755" => true,
        "644" => false,
        _ => return Err(TextError::new("a file's mode is 644 or 755")),
    };
    let size = field().parse().map_err(TextError::new)?;
    let blob = field().parse()?;
    let path = field();
    let path = path.parse().map_err(|why| TextError::new(format!("the path {path:?} {why}")))?;
    Ok((path, TreeEntry { blob, size, executable }))
}
