use anyy_names::PathError;

use crate::excerpt::{Excerpt, Few};
use crate::{Format, FrontmatterError, MAX_ENTRIES};

/// Why a package is refused. A message never names the archive itself, so it reads on from
/// "report.zip: ".
#[derive(Debug, thiserror::Error)]
pub enum PackageError {
    #[error("there is no such file")]
    NotFound,
    #[error("this is a folder, and only a ZIP can be installed")]
    IsFolder,
    #[error("the file cannot be read: {0}")]
    Unreadable(String),
    #[error("not a ZIP: {0}")]
    NotZip(Format),
    #[error("the ZIP is damaged or incomplete: {}", Excerpt(.cause))]
    Damaged { cause: String },

    #[error("the ZIP is larger than the limit of 10 MiB")]
    ArchiveTooLarge,
    #[error("the content passes the limit of 10 MiB when extracted, at {}", Excerpt(.entry))]
    ContentTooLarge { entry: String },
    #[error(
        "the litter, Git data and duplicates pass the limit of 10 MiB when extracted, at {}",
        Excerpt(.entry)
    )]
    DroppedTooLarge { entry: String },
    #[error("the ZIP has more than {MAX_ENTRIES} entries")]
    TooManyEntries,

    #[error("the name of the entry {} is not UTF-8", Excerpt(.entry))]
    PathNotUtf8 { entry: String },
    #[error("the path {} {cause}", Excerpt(.entry))]
    BadPath { entry: String, cause: PathError },
    #[error("the entry {} is a symbolic link", Excerpt(.entry))]
    Symlink { entry: String },
    #[error("the entry {} is a special file: a device, a pipe or a socket", Excerpt(.entry))]
    SpecialFile { entry: String },
    #[error(
        "the paths {} and {} differ only by letter case or Unicode form",
        Excerpt(.path), Excerpt(.other)
    )]
    PathsCollide { path: String, other: String },
    #[error("the path {} is both a file and a folder", Excerpt(.path))]
    FileAndFolder { path: String },
    #[error("the entry {} appears more than once, and the copies differ", Excerpt(.entry))]
    ConflictingDuplicate { entry: String },

    #[error("the entry {} is encrypted", Excerpt(.entry))]
    Encrypted { entry: String },
    #[error("the entry {} uses an unsupported compression method: {method}", Excerpt(.entry))]
    UnsupportedCompression { entry: String, method: String },
    #[error("the headers of {} disagree: {}", Excerpt(.entry), Excerpt(.cause))]
    HeadersDisagree { entry: String, cause: String },
    #[error("the entry {} overlaps another part of the ZIP", Excerpt(.entry))]
    OverlappingEntries { entry: String },
    #[error("the entry {} cannot be extracted: {}", Excerpt(.entry), Excerpt(.cause))]
    DamagedEntry { entry: String, cause: String },
    #[error("the entry {} has a bad checksum", Excerpt(.entry))]
    BadChecksum { entry: String },

    /// `packages` are the entries that look like packages themselves.
    #[error("the ZIP has no SKILL.md")]
    NoSkill { packages: Vec<String> },
    #[error(
        "the ZIP holds several skills ({}), and a package holds exactly one: {}",
        .entries.len(), Few(.entries)
    )]
    SeveralSkills { entries: Vec<String> },
    #[error("the ZIP has its SKILL.md below a second folder: {}", Excerpt(.entry))]
    NestedTooDeep { entry: String },
    #[error("there are files outside the skill's folder {}: {}", Excerpt(.wrapper), Few(.entries))]
    OutsideWrapper { wrapper: String, entries: Vec<String> },
    #[error(transparent)]
    Frontmatter(#[from] FrontmatterError),
}

impl PackageError {
    /// A stable name for the kind of error.
    pub fn code(&self) -> &'static str {
        match self {
            Self::NotFound => "package_not_found",
            Self::IsFolder => "package_is_folder",
            Self::Unreadable(_) => "package_unreadable",
            Self::NotZip(_) => "not_a_zip",
            Self::Damaged { .. } => "damaged_zip",
            Self::ArchiveTooLarge => "archive_too_large",
            Self::ContentTooLarge { .. } => "content_too_large",
            Self::DroppedTooLarge { .. } => "dropped_too_large",
            Self::TooManyEntries => "too_many_entries",
            Self::PathNotUtf8 { .. } => "path_not_utf8",
            Self::BadPath { cause, .. } => match cause {
                PathError::Traversal => "path_traversal",
                PathError::Absolute | PathError::DriveLetter => "absolute_path",
                PathError::TooLong | PathError::ComponentTooLong => "path_too_long",
                PathError::TooDeep => "path_too_deep",
                _ => "invalid_path",
            },
            Self::Symlink { .. } => "symlink",
            Self::SpecialFile { .. } => "special_file",
            Self::PathsCollide { .. } => "paths_collide",
            Self::FileAndFolder { .. } => "file_and_folder",
            Self::ConflictingDuplicate { .. } => "conflicting_duplicate",
            Self::Encrypted { .. } => "encrypted",
            Self::UnsupportedCompression { .. } => "unsupported_compression",
            Self::HeadersDisagree { .. } => "headers_disagree",
            Self::OverlappingEntries { .. } => "overlapping_entries",
            Self::DamagedEntry { .. } => "damaged_entry",
            Self::BadChecksum { .. } => "bad_checksum",
            Self::NoSkill { .. } => "no_skill",
            Self::SeveralSkills { .. } => "several_skills",
            Self::NestedTooDeep { .. } => "nested_too_deep",
            Self::OutsideWrapper { .. } => "outside_wrapper",
            Self::Frontmatter(error) => error.code(),
        }
    }

    /// The line of `SKILL.md` that this is about, if it is about one.
    pub fn line(&self) -> Option<usize> {
        match self {
            Self::Frontmatter(error) => error.line(),
            _ => None,
        }
    }

    /// What the user can do next.
    pub fn hint(&self) -> String {
        let hint = match self {
            Self::NotFound => "check the path; a package is a ZIP on this machine",
            Self::IsFolder => "pack it with `anyy skills pack`, and install the ZIP",
            Self::Unreadable(_) => {
                "check the disk, and the permissions of the file and its folders"
            }
            Self::NotZip(format) => format.hint(),
            Self::Damaged { .. } | Self::DamagedEntry { .. } | Self::BadChecksum { .. } => {
                "download the package again, or zip the skill's folder again"
            }
            Self::ArchiveTooLarge | Self::ContentTooLarge { .. } => {
                "leave out the largest files, and zip the skill again"
            }
            Self::DroppedTooLarge { .. } => {
                "zip the skill again, without .git, __MACOSX, __pycache__ and repeated files"
            }
            Self::TooManyEntries => {
                "leave out folders such as node_modules, .venv and .git, and zip the skill again"
            }
            Self::PathNotUtf8 { .. } => {
                "rename the file in ASCII, or zip it with a tool that writes UTF-8 names"
            }
            Self::BadPath {
                cause: PathError::Traversal | PathError::Absolute | PathError::DriveLetter,
                ..
            } => "if you trust the skill, zip it again from the folder that holds SKILL.md",
            Self::BadPath { .. } => "rename or remove that file, and zip the skill again",
            Self::Symlink { .. } => {
                "replace the link with a copy of what it points to, and zip the skill again"
            }
            Self::SpecialFile { .. } => "remove that file, and zip the skill again",
            Self::PathsCollide { .. } | Self::FileAndFolder { .. } => {
                "rename or remove one of the two, and zip the skill again"
            }
            Self::ConflictingDuplicate { .. } => {
                "zip the skill into a new file, instead of adding to an old one"
            }
            Self::Encrypted { .. } => "unzip it with its password, and zip it again without one",
            Self::UnsupportedCompression { .. } => {
                "unzip it, and zip it again with the usual method, Deflate"
            }
            Self::HeadersDisagree { .. } | Self::OverlappingEntries { .. } => {
                "get the package again from its author; if you trust it, unzip it and zip it again"
            }
            Self::NoSkill { packages } if packages.is_empty() => {
                "put a SKILL.md at the root of the ZIP, or in its one folder"
            }
            Self::NoSkill { packages } => {
                return format!("unzip it, and install what it holds: {}", Few(packages));
            }
            Self::SeveralSkills { entries } => {
                return format!("unzip it, then run `{}`", pack_command(entries));
            }
            Self::NestedTooDeep { entry } => {
                let folder = entry.rsplit_once('/').map_or("", |(folder, _)| folder);
                return format!("unzip it, and zip only the folder {}", Excerpt(folder));
            }
            Self::OutsideWrapper { wrapper, .. } => {
                return format!("move them into {}, or zip only that folder", Excerpt(wrapper));
            }
            Self::Frontmatter(error) => return error.hint(),
        };
        hint.to_owned()
    }
}

/// The command that packs the folder of each entry file. A package's own words go into it only
/// if no shell would act on them.
fn pack_command(entries: &[String]) -> String {
    let folder = |entry: &String| {
        let (folder, _) = entry.rsplit_once('/')?;
        let is_plain = folder.chars().all(|c| c.is_alphanumeric() || "-_./".contains(c));
        (is_plain && folder.len() <= 80).then(|| format!("./{folder}"))
    };
    let folders: Option<Vec<String>> = entries.iter().map(folder).collect();
    let folders = folders.filter(|it| it.len() <= 5).map_or("DIR...".into(), |it| it.join(" "));
    format!("anyy skills pack {folders} -o packages/")
}
