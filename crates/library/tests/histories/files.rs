//! Files as the model knows them: by a short text, which a failure can print.

use std::collections::BTreeMap;
use std::fmt;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::rc::Rc;

pub(crate) type Name = &'static str;
pub(crate) type Files = BTreeMap<String, File>;

pub(crate) const ENTRY: &str = "SKILL.md";
pub(crate) const ENV: &str = ".env";
pub(crate) const IGNORE: &str = ".gitignore";
/// The path, and the text, of the one symbolic link that a folder may have.
pub(crate) const LINK: &str = "link";
pub(crate) const LITTER: &str = ".DS_Store";

/// Ends every file that is not empty, so that the store finds deltas worth making.
const FILLER: &[u8] = b"\n# Each version of a file has this line in common with the one before.\n";

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct File {
    /// In Latin-1, so that it can stand for bytes that are not UTF-8.
    pub(crate) text: Rc<str>,
    pub(crate) executable: bool,
}

impl File {
    pub(crate) fn new(text: &str) -> Self {
        Self { text: text.into(), executable: false }
    }

    pub(crate) fn entry(name: Name, description: &str) -> Self {
        Self::new(&format!("---\nname: {name}\ndescription: {description}\n---"))
    }

    pub(crate) fn from_bytes(bytes: &[u8]) -> Self {
        let text = bytes.strip_suffix(FILLER).or(bytes.is_empty().then_some(bytes));
        let text = text.unwrap_or_else(|| panic!("nobody wrote {}", bytes.escape_ascii()));
        Self::new(&String::from_iter(text.iter().map(|&byte| char::from(byte))))
    }

    pub(crate) fn bytes(&self) -> Vec<u8> {
        let filler = if self.text.is_empty() { &[] } else { FILLER };
        self.text.chars().map(|it| it as u8).chain(filler.iter().copied()).collect()
    }
}

impl fmt::Debug for File {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}{}", self.text, if self.executable { "+x" } else { "" })
    }
}

/// `None` if the files have no usable entry file.
pub(crate) fn description(files: &Files) -> Option<&str> {
    files.get(ENTRY)?.text.split_once("description: ")?.1.strip_suffix("\n---")
}

/// Adds a file, in place of any that is its folder or lies below it.
pub(crate) fn put(files: &mut Files, path: &str, file: File) {
    files.retain(|it, _| !Path::new(it).starts_with(path) && !Path::new(path).starts_with(it));
    files.insert(path.into(), file);
}

pub(crate) fn tree_id(files: &Files) -> String {
    let mut text = "anyy tree 1\n".to_owned();
    for (path, file) in files {
        let (mode, bytes) = (if file.executable { 755 } else { 644 }, file.bytes());
        text += &format!("{mode} {} {} {path}\n", bytes.len(), blake3::hash(&bytes));
    }
    blake3::hash(text.as_bytes()).to_string()
}

pub(crate) fn package(name: Name, files: &Files) -> Vec<u8> {
    let files = files.iter().map(|(path, file)| {
        let file = anyy_package::File { bytes: file.bytes(), executable: file.executable };
        (path.parse().unwrap(), file)
    });
    anyy_package::write_zip(name, &files.collect()).unwrap()
}

/// All that is below `root` but litter. `None` if there is no such folder.
pub(crate) fn read_folder(root: &Path) -> Option<Files> {
    let mut files = Files::new();
    for entry in fs_err::read_dir(root).ok()?.map(Result::unwrap) {
        let (name, metadata) =
            (entry.file_name().into_string().unwrap(), entry.metadata().unwrap());
        if metadata.is_dir() {
            let below = read_folder(&entry.path()).unwrap().into_iter();
            files.extend(below.map(|(path, file)| (format!("{name}/{path}"), file)));
        } else if metadata.is_symlink() {
            files.insert(name, File::new(LINK));
        } else if name != LITTER {
            let file = File::from_bytes(&fs_err::read(entry.path()).unwrap());
            let executable = metadata.permissions().mode() & 0o100 != 0;
            files.insert(name, File { executable, ..file });
        }
    }
    Some(files)
}
