//! The secret that every request to the Dashboard must show.

use std::io::{self, Write};
use std::path::PathBuf;

use anyy_library::{Profile, disk};

/// New at each start, so that a browser never shows a live one to whoever has the port next.
pub(crate) struct Token(String);

impl Token {
    /// Makes one, in a file that only the user can read.
    pub(crate) fn issue(profile: &Profile) -> io::Result<Self> {
        let token = Self(random()?);
        let mut file = tempfile::NamedTempFile::new_in(profile.gateway())?;
        file.write_all(token.0.as_bytes())?;
        file.persist(path(profile))?;
        Ok(token)
    }

    /// `None` if its file was deleted.
    pub(crate) fn read(profile: &Profile) -> io::Result<Option<Self>> {
        Ok(disk::if_found(fs_err::read_to_string(path(profile)))?.map(Self))
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }
}

/// 64 hex digits that nobody can guess.
pub(crate) fn random() -> io::Result<String> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes)?;
    Ok(hex::encode(bytes))
}

fn path(profile: &Profile) -> PathBuf {
    profile.gateway().join("token")
}
