//! Conversations and reviews on disk. `docs/conversation-format.md` specifies them.

mod journal;
mod record;
mod secrets;

use std::path::{Path, PathBuf};

use anyy_library::{Notice, Profile, disk};

pub(crate) use journal::{Journal, read};
pub use record::{Access, Seen};
pub(crate) use record::{Call, Charter, FORMAT, Message, Record, Reply};
pub(crate) use secrets::is_secret;

use crate::{Error, Result};

const ID_BYTES: usize = 6;

pub(crate) fn new_id() -> Result<String> {
    let mut bytes = [0; ID_BYTES];
    getrandom::fill(&mut bytes).map_err(std::io::Error::from)?;
    Ok(hex::encode(bytes))
}

pub(crate) fn transcript(profile: &Profile, conversation: &str) -> PathBuf {
    profile.conversations().join(conversation).join("transcript.jsonl")
}

/// The reviews that have yet to end or to be told of. They lie apart, so that starting a chat
/// takes no longer as conversations pile up.
pub(crate) fn pending(profile: &Profile) -> PathBuf {
    profile.conversations().join("pending")
}

/// Where a conversation's review lies while it is pending, and where afterwards.
pub(crate) fn review(profile: &Profile, conversation: &str, number: usize) -> [PathBuf; 2] {
    [
        pending(profile).join(format!("{conversation}-{number}.jsonl")),
        profile.conversations().join(conversation).join(format!("review-{number}.jsonl")),
    ]
}

/// The highest number among a conversation's reviews, or 0.
pub(crate) fn last_review(profile: &Profile, conversation: &str) -> Result<usize> {
    // In the order in which a review moves, so that one that is moving is not missed.
    let mut files = disk::children(&pending(profile))?;
    files.extend(disk::children(&profile.conversations().join(conversation))?);
    let number = |path: &PathBuf| {
        let (owner, number) = path.file_stem()?.to_str()?.split_once('-')?;
        number.parse().ok().filter(|_| owner == conversation || owner == "review")
    };
    Ok(files.iter().filter_map(number).max().unwrap_or(0))
}

/// The conversation that is meant by an ID, its start, the ID of one of its reviews, or `last`.
pub(crate) fn find(profile: &Profile, typed: &str) -> Result<String> {
    let wanted = typed.trim().to_lowercase();
    let wanted = wanted.split('-').next().unwrap_or_default();
    let folders = disk::children(&profile.conversations())?;
    let ids = folders.iter().filter_map(|folder| folder.file_name()?.to_str());
    let changed = |id: &str| fs_err::metadata(transcript(profile, id)).ok()?.modified().ok();
    let found: Vec<&str> = match wanted {
        "" => vec![],
        "last" => {
            Vec::from_iter(ids.filter_map(|id| Some((changed(id)?, id))).max().map(|it| it.1))
        }
        start => ids.filter(|id| id.starts_with(start) && changed(id).is_some()).collect(),
    };
    match found[..] {
        [id] => Ok(id.to_owned()),
        [] => Err(Error::NoSuchConversation(typed.chars().take(64).collect())),
        _ => Err(Error::AmbiguousConversation(typed.to_owned())),
    }
}

pub(crate) fn damaged(path: &Path, lines: usize) -> Option<Notice> {
    let message = format!("left out {lines} damaged line(s) of {}", path.display());
    (lines > 0).then(|| Notice { code: "damaged_conversation".into(), message })
}
