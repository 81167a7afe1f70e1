//! The kinds of file in the store's `set-aside/`, which their names tell apart.

use std::path::Path;

/// What a file in [`Store::set_aside_folder`](crate::Store::set_aside_folder) holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SetAside {
    /// The torn end of an interrupted change.
    Tail,
    /// The last operation of a log that was then cut short.
    Lost,
    /// Bytes that a repair took out of the log.
    Damage,
}

impl SetAside {
    /// `None` for a file that the store did not make.
    pub fn of(file: &Path) -> Option<Self> {
        let name = file.file_name()?.to_str()?;
        [Self::Tail, Self::Lost, Self::Damage].into_iter().find(|it| name.starts_with(it.prefix()))
    }

    pub(crate) const fn prefix(self) -> &'static str {
        match self {
            Self::Tail => "tail-",
            Self::Lost => "lost-",
            Self::Damage => "damage-",
        }
    }
}
