use std::path::PathBuf;

use anyy_names::SkillName;
use anyy_package::PackageError;

use crate::phrases::folder_argument;
use crate::some_of;

/// Why no package was written.
#[derive(Debug, thiserror::Error)]
pub enum PackError {
    #[error("there is no folder {}", .0.display())]
    NoFolder(PathBuf),
    #[error("{} is a file, and only a skill or its folder can be packed", .0.display())]
    NotAFolder(PathBuf),
    #[error("{} has no SKILL.md", folder.display())]
    NoEntryFile { folder: PathBuf, holds_skills: bool },
    #[error("{0} is not a managed skill, so it has no revisions")]
    NoRevisions(String),
    #[error("{target}: a package cannot hold {}", some_of(files))]
    Unpackable { target: String, files: Vec<String> },
    #[error(
        "{target} has more than one SKILL.md, and a package holds exactly one: {}",
        some_of(files)
    )]
    NestedSkills { target: String, files: Vec<String>, is_stored: bool },
    #[error("{target} would not install once packed: {cause}")]
    WouldNotInstall { target: String, cause: Box<PackageError> },
    #[error("{first} and {second} hold different versions of {name}")]
    SameNameTwice { name: SkillName, first: String, second: String },
    #[error("a package holds one skill, so several cannot all go to {}", .0.display())]
    SeveralToOneFile(PathBuf),
    #[error("{} is in the way, and is not a package", .0.display())]
    InTheWay(PathBuf),
    #[error("{} is in the way, and is not a folder", .0.display())]
    FileInTheWay(PathBuf),
    #[error("{} is in the way, and is a package of {other}", path.display())]
    OtherPackage { path: PathBuf, other: SkillName },
    #[error("{} is among a profile's own files", .0.display())]
    InsideProfile(PathBuf),
    /// The code and the hint are those of the first.
    #[error("{first}{}", others.iter().map(|it| format!("\n{it}")).collect::<String>())]
    Several { first: Box<Self>, others: Vec<Self> },
}

impl PackError {
    pub(crate) fn code(&self) -> &'static str {
        match self {
            Self::Several { first, .. } => first.code(),
            Self::NoFolder(_) => "folder_not_found",
            Self::NotAFolder(_) => "not_a_folder",
            Self::NoEntryFile { .. } => "no_skill",
            Self::NoRevisions(_) => "invalid_revision",
            Self::Unpackable { .. } => "unpackable_file",
            Self::NestedSkills { .. } => "several_skills",
            Self::InsideProfile(_) => "inside_profile",
            Self::WouldNotInstall { cause, .. } => cause.code(),
            Self::SameNameTwice { .. } => "same_name_twice",
            Self::SeveralToOneFile(_) => "several_to_one_file",
            Self::InTheWay(_) | Self::FileInTheWay(_) | Self::OtherPackage { .. } => {
                "output_in_the_way"
            }
        }
    }

    pub(crate) fn hint(&self) -> String {
        let hint = match self {
            Self::Several { first, .. } => return format!("for the first, {}", first.hint()),
            Self::NoFolder(_) => "check the path, or give a name that `anyy skills list` shows",
            Self::NotAFolder(_) => {
                "give the folder that holds SKILL.md; the pattern `DIR/*/` matches only folders"
            }
            Self::NoEntryFile { folder, holds_skills: true } => {
                let folder = folder_argument(folder);
                return format!(
                    "its folders do: name one, or run `anyy skills pack {folder}/*/ -o packages/`"
                );
            }
            Self::NoEntryFile { .. } => "give the folder that holds SKILL.md",
            Self::NoRevisions(_) => "leave out `--revision`, or name an installed skill",
            Self::Unpackable { .. } => {
                "remove it, name it in the skill's .gitignore, or replace a link with a copy"
            }
            Self::NestedSkills { is_stored: true, .. } => {
                "a revision never changes: move or rename each other SKILL.md in the skill's folder \
                 and run `anyy skills save`, or choose another revision with `--revision`"
            }
            Self::NestedSkills { .. } => {
                "move or rename each other SKILL.md, or name it in the skill's .gitignore"
            }
            Self::InsideProfile(_) => "choose a place outside the profile",
            Self::WouldNotInstall { cause, .. } => match **cause {
                PackageError::ArchiveTooLarge => {
                    "these files hardly compress, and a ZIP adds its headers; leave out a large one"
                }
                _ => return cause.hint(),
            },
            Self::SameNameTwice { .. } => "pack each on its own, to a file of its own",
            Self::SeveralToOneFile(_) => "give a folder, with a slash at its end: `-o packages/`",
            Self::InTheWay(_) | Self::FileInTheWay(_) | Self::OtherPackage { .. } => {
                "choose another name, or remove it first"
            }
        };
        hint.to_owned()
    }
}
