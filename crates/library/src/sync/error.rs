use std::io;
use std::path::PathBuf;

use anyy_names::SkillName;
use anyy_store::TreeId;

use crate::some_of;

/// Why the trees of a lock file cannot be had.
#[derive(Debug, thiserror::Error)]
pub enum SyncError {
    #[error("{0} is a URL, and a source is a local file or folder")]
    Url(String),
    #[error("cannot read {}: {cause}", from.display())]
    Unreadable { from: PathBuf, cause: io::Error },
    #[error("{} does not hold {}{}", from.display(), describe(trees), list(passed_over))]
    NotFound { from: PathBuf, trees: Vec<(SkillName, TreeId)>, passed_over: Vec<String> },
    #[error("tree {} cannot be installed as {name}: {why}", tree.short())]
    Unusable { name: SkillName, tree: TreeId, why: String },
}

impl SyncError {
    pub(crate) fn code(&self) -> &'static str {
        match self {
            Self::Url(_) => "url_source",
            Self::Unreadable { .. } => "unreadable_source",
            Self::NotFound { .. } => "tree_not_found",
            Self::Unusable { .. } => "unusable_tree",
        }
    }

    pub(crate) fn hint(&self) -> String {
        let hint = match self {
            Self::Url(_) => "fetch it first, as with `git clone`, then give the copy to `--from`",
            Self::Unreadable { .. } => {
                "give `--from` an export, a clone of a Git export, or a folder of ZIPs"
            }
            Self::NotFound { .. } => {
                "use a source as new as the lock, with all its history: `git pull` in a clone, \
                 or export again where the lock was made"
            }
            Self::Unusable { .. } => "write the lock file again with `anyy skills lock`",
        };
        hint.into()
    }
}

fn describe(trees: &[(SkillName, TreeId)]) -> String {
    let trees = trees.iter().map(|(name, tree)| format!("{name} at tree {}", tree.short()));
    some_of(&trees.collect::<Vec<_>>())
}

fn list(passed_over: &[String]) -> String {
    passed_over.iter().take(5).map(|what| format!("\npassed over {what}")).collect()
}
