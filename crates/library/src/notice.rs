use std::fmt::Display;
use std::path::Path;

use anyy_names::SkillName;
use anyy_store::SkillState;
use serde::{Deserialize, Serialize};

use crate::{Label, some_of};

/// Something that the user should know, and that stopped nothing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Notice {
    /// A stable name for the kind of notice.
    pub code: String,
    pub message: String,
}

impl Notice {
    pub(crate) fn new(code: &str, message: impl Display) -> Self {
        Self { code: code.to_owned(), message: message.to_string() }
    }

    /// Warns whoever is putting a skill in place that agents will still not see it.
    pub(crate) fn if_disabled(name: &SkillName, state: SkillState) -> Option<Self> {
        state.disabled.then(|| {
            let cure = format!("`anyy skills enable {name}` turns it on");
            Self::new("still_disabled", format!("{name} is still disabled; {cure}"))
        })
    }

    pub(crate) fn moved_aside(name: &SkillName, what: &[String], folder: &Path) -> Self {
        let (what, folder) = (some_of(what), folder.display());
        Self::new("moved_aside", format!("{name}: moved {what} aside, to {folder}"))
    }

    pub(crate) fn interrupted(folder: &Path) -> Self {
        let folder = folder.display();
        Self::new("moved_aside", format!("the files of an interrupted change are in {folder}"))
    }

    pub(crate) fn parked(name: &SkillName, what: &[String], folder: &Path) -> Self {
        let (what, folder) = (some_of(what), folder.display());
        let message = format!("{name}: kept {what} in {folder} until the skill is restored");
        Self::new("local_files_kept", message)
    }

    pub(crate) fn not_recorded(name: &SkillName, what: &[String]) -> Self {
        let message = format!("{name}: history cannot hold {}; left in place", some_of(what));
        Self::new("not_recorded", message)
    }

    pub(crate) fn rescued(name: &SkillName, snapshot: Label) -> Self {
        let cure = format!("`anyy skills rollback --revision v{} {name}`", snapshot.number);
        let message = format!(
            "{name} was edited while it was being replaced; the edits are saved as {snapshot}, \
             and {cure} brings them back"
        );
        Self::new("late_edits_saved", message)
    }

    pub(crate) fn inside_replaced_folder(name: &SkillName) -> Self {
        let message =
            format!("your shell is still in the old folder of {name}; `cd \"$PWD\"` or leave it");
        Self::new("inside_replaced_folder", message)
    }

    pub(crate) fn unfinished(cause: &impl Display) -> Self {
        let message = format!(
            "a saved change is not fully in place, and the next command will try again: {cause}"
        );
        Self::new("unfinished", message)
    }

    pub(crate) fn shortened_log(note: &Path) -> Self {
        let message = format!(
            "the log has lost its end, and {} has the last operation that it held; bring it back \
             with `anyy audit import FILE`, or delete that file to go on without it",
            note.display()
        );
        Self::new("shortened_log", message)
    }

    pub(crate) fn damaged_log(store: &Path, offset: u64) -> Self {
        let message = format!(
            "the log in {} is damaged at byte {offset}, so part of the history may be missing; \
             `anyy store check` says which, and `anyy store repair` heals it",
            store.display()
        );
        Self::new("damaged_log", message)
    }
}
