use std::path::PathBuf;

/// Why a Git repository cannot be written or read.
#[derive(Debug, thiserror::Error)]
pub enum GitError {
    #[error("{} is in the way, and is not a Git export", .0.display())]
    InTheWay(PathBuf),
    #[error("{} has working files, and an export is a bare repository", .0.display())]
    NotBare(PathBuf),
    #[error("the branch main of {} has commits that this profile's history does not", .0.display())]
    Diverged(PathBuf),
    #[error("{} already holds operations after that time", .0.display())]
    Ahead(PathBuf),
    #[error("{} was exported before a purge, and still holds the purged content", .0.display())]
    HoldsPurged(PathBuf),
    #[error("failed to use the Git repository {}: {cause}", path.display())]
    Repository { path: PathBuf, cause: String },
}

impl GitError {
    pub(crate) fn code(&self) -> &'static str {
        match self {
            Self::InTheWay(_) | Self::NotBare(_) => "not_a_git_export",
            Self::Diverged(_) => "git_diverged",
            Self::Ahead(_) => "git_ahead",
            Self::HoldsPurged(_) => "git_holds_purged",
            Self::Repository { .. } => "git",
        }
    }

    pub(crate) fn hint(&self) -> String {
        let hint = match self {
            Self::InTheWay(_) | Self::Ahead(_) => {
                "give `-o` a new or empty folder; this one has not been touched"
            }
            Self::NotBare(_) => {
                "give `-o` a new or empty folder, and `git pull` from there into this one"
            }
            Self::Diverged(_) => {
                "give `-o` a new or empty folder; this one has not been touched, and Git can \
                 fetch from it"
            }
            Self::HoldsPurged(_) => {
                "export to a new folder and delete this one, then `git push --force` from the \
                 new one;\nclones and the hosting keep the content until they are replaced, so \
                 revoke a leaked key"
            }
            Self::Repository { cause, .. } if cause.contains(".lock") => {
                "an export or a Git command that was killed leaves that lock; if none is running, \
                 delete the file"
            }
            Self::Repository { .. } => "run `git fsck` in it, and check its permissions",
        };
        hint.into()
    }
}
