//! The skill that comes inside the program. A model needs a file, so it is written out into the
//! profile, in a folder named after its text that no other version of anyy shares.

use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use anyy_names::ENTRY_FILE;
use anyy_store::{BlobId, disk};

use super::Found;
use crate::checkout::moves;
use crate::{Client, Notice, Profile, Source};

const NAME: &str = "writing-skills";
pub(crate) const TEXT: &[u8] = include_bytes!("../../bundled/writing-skills/SKILL.md");

fn folder(profile: &Profile) -> PathBuf {
    profile.root().join("bundled").join(BlobId::of(TEXT).short()).join(NAME)
}

pub(super) fn skill(profile: &Profile) -> Option<Found> {
    Found::new(Source::Bundled, folder(profile), super::parse(TEXT))
}

/// Makes sure that the file is there, creating the profile if need be. It takes no lock and makes
/// no sync, since every use checks the whole text.
pub(crate) fn unpack(client: &Client) -> io::Result<()> {
    let profile = &client.profile;
    let folder = folder(profile);
    let path = folder.join(ENTRY_FILE);
    match disk::if_found(fs_err::read(&path))? {
        Some(text) if text == TEXT => return Ok(()),
        Some(text) if !is_torn(&text) => {
            let kept = moves::keep(profile, NAME, client.now(), &path)?;
            let message = format!("{NAME} is read-only; your edit is now in {}", kept.display());
            client.notify(Notice::new("moved_aside", message));
        }
        _ if !profile.exists()? => profile.create()?,
        _ => {}
    }
    fs_err::create_dir_all(&folder)?;
    let mut builder = tempfile::Builder::new();
    let builder = builder.permissions(PermissionsExt::from_mode(0o444));
    let mut unfinished = builder.tempfile_in(folder.parent().unwrap_or(&folder))?;
    unfinished.write_all(TEXT)?;
    Ok(unfinished.persist(path).map(drop)?)
}

/// Whether this is what a power cut can leave of the file, and so no edit.
fn is_torn(text: &[u8]) -> bool {
    text.len() <= TEXT.len()
        && text.iter().zip(TEXT).all(|(found, due)| found == due || *found == 0)
}
