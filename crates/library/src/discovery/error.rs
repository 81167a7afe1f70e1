use std::path::PathBuf;

use anyy_names::SkillName;

use crate::Source;

/// Why a request about discovered skills, roots, trust or links was refused.
#[derive(Debug, thiserror::Error)]
pub enum DiscoveryError {
    #[error("{}, line {line}: {cause}", path.display())]
    Config { path: PathBuf, line: usize, cause: String },
    #[error("{name} is {}, so anyy only reads it and keeps no revisions of it", describe(*.from, .folder))]
    ReadOnly { name: SkillName, from: Source, folder: PathBuf },
    #[error("{} is a link, which anyy does not manage and cannot take over", folder.display())]
    LinkedIn { name: SkillName, folder: PathBuf },
    #[error("the skill in {} goes by the name {name}", folder.display())]
    OtherName { folder: PathBuf, name: SkillName },
    #[error("{} is not a folder", .0.display())]
    NotAFolder(PathBuf),
    #[error("the working folder no longer exists")]
    NoWorkingFolder,
    #[error("the path {} is not UTF-8", .0.display())]
    NotUnicode(PathBuf),
    #[error("{} is inside the profile", .0.display())]
    InsideProfile(PathBuf),
    #[error("{} is not one of the external roots", .0.display())]
    NoSuchRoot(PathBuf),
    #[error("{} is changed, but a power cut could undo that: {cause}", path.display())]
    Unsynced { path: PathBuf, cause: std::io::Error },
}

impl DiscoveryError {
    pub(crate) fn code(&self) -> &'static str {
        match self {
            Self::Config { .. } => "invalid_config",
            Self::ReadOnly { .. } => "read_only_skill",
            Self::LinkedIn { .. } => "not_managed",
            Self::OtherName { .. } => "no_such_skill",
            Self::NotAFolder(_) | Self::NoWorkingFolder => "not_a_folder",
            Self::NotUnicode(_) => "invalid_path",
            Self::InsideProfile(_) => "inside_profile",
            Self::NoSuchRoot(_) => "no_such_root",
            Self::Unsynced { .. } => "in_doubt",
        }
    }

    pub(crate) fn hint(&self) -> String {
        match self {
            Self::Config { .. } => "mend that line, then try again".into(),
            Self::ReadOnly { name, .. } => format!(
                "`anyy skills disable {name}` turns it off; to manage a copy, run \
                 `anyy skills pack {name} -o {name}.zip` and install that"
            ),
            Self::LinkedIn { name, .. } => format!(
                "to manage a copy, run `anyy skills pack {name} -o {name}.zip`, then \
                 `anyy skills install --force {name}.zip`"
            ),
            Self::OtherName { name, .. } => format!("did you mean {name}?"),
            Self::NotAFolder(_) => "check the path, and give a folder".into(),
            Self::NoWorkingFolder => "change to one that does, or give the whole path".into(),
            Self::NotUnicode(_) => "rename the folder".into(),
            Self::InsideProfile(_) => "choose a folder outside it".into(),
            Self::NoSuchRoot(_) => "`anyy skills roots list` shows them".into(),
            Self::Unsynced { .. } => "mend the disk, then run the command again".into(),
        }
    }
}

/// Which skill of a name is meant: "the external skill in /srv/skills/pdf".
pub(crate) fn describe(source: Source, folder: &std::path::Path) -> String {
    match source {
        Source::Managed => "the managed skill".into(),
        Source::Bundled => "bundled with anyy".into(),
        Source::Local => format!("the local skill in {}", folder.display()),
        Source::External => format!("the external skill in {}", folder.display()),
    }
}
