//! `read`: a text file, or the names in a folder.

use std::io::{self, Read};
use std::path::Path;

use anyy_library::disk;
use fs_err::os::unix::fs::OpenOptionsExt;
use rustix::fs::OFlags;
use serde::Deserialize;
use serde_json::{Value, json};

use super::place::Place;
use super::{Answered, MAX_OUTPUT_BYTES};
use crate::Question;
use crate::storage::{Access, Record, Seen};
use crate::turn::Turn;

const MAX_FILE_BYTES: u64 = 10 << 20;

pub(super) const DESCRIPTION: &str = "\
Read a text file, or list a folder. One call gives at most 64 KiB; use `offset` to go on.";

pub(super) fn schema() -> Value {
    let properties = json!({
        "path": { "type": "string", "description": "Absolute, or from the working folder." },
        "offset": { "type": "integer", "description": "The first line to give, from 1." },
        "limit": { "type": "integer", "description": "The most lines to give." },
    });
    json!({ "type": "object", "properties": properties, "required": ["path"] })
}

#[derive(Deserialize)]
pub(super) struct Arguments {
    path: String,
    offset: Option<usize>,
    limit: Option<usize>,
}

impl Turn<'_> {
    pub(super) fn read(&mut self, Arguments { path, offset, limit }: Arguments) -> Answered {
        let failed = |error: io::Error| format!("cannot read {path}: {error}");
        let typed = self.locate(&path);
        let real = typed.canonicalize().map_err(failed)?;
        let place = self.place_of(&typed, &real)?;
        match place {
            Place::Skill(..) | Place::Workspace => {}
            Place::Secret(why) => self.ask(Question::Read { path: &real, why })?,
            Place::Outside => {
                let why = "is outside the working folder and the skills";
                self.ask(Question::Read { path: &real, why })?;
            }
        }
        if real.is_dir() {
            return page(&listing(&real).map_err(failed)?, offset, limit);
        }
        let bytes = contents(&real).map_err(failed)?;
        if bytes.contains(&0) {
            return Err(format!("{path} is not UTF-8 text ({} bytes)", bytes.len()));
        }
        let text = String::from_utf8_lossy(&bytes);
        let shown = page(text.trim_start_matches('\u{feff}'), offset, limit)?;
        match place {
            Place::Skill(name, Some(examined)) => {
                let path = examined.path.clone();
                if path.is_entry_file() {
                    self.progress.skill_in_use = real.parent().map(Path::to_owned);
                }
                let seen = Seen::new(Access::Read, &name, path, &bytes, Some(&examined));
                self.progress.seen.push(Record::Seen(seen));
            }
            Place::Secret(_) => {
                self.progress.met_secret = true;
                self.journal.secrets.learn(&shown);
            }
            _ => {}
        }
        Ok(shown)
    }
}

/// The bytes of a plain file, whose path has no links.
pub(super) fn contents(path: &Path) -> io::Result<Vec<u8>> {
    if !fs_err::symlink_metadata(path)?.is_file() {
        return Err(io::Error::other("it is not a plain file"));
    }
    // Should something else have taken its place by now, neither follow it nor wait on it.
    let flags = (OFlags::NOFOLLOW | OFlags::NONBLOCK).bits().cast_signed();
    let file = fs_err::OpenOptions::new().read(true).custom_flags(flags).open(path)?;
    let mut bytes = vec![];
    if file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_FILE_BYTES {
        return Err(io::Error::other("it is larger than the limit of 10 MiB"));
    }
    Ok(bytes)
}

fn listing(folder: &Path) -> io::Result<String> {
    let line = |path: std::path::PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        format!("{name}{}\n", if path.is_dir() { "/" } else { "" })
    };
    Ok(disk::children(folder)?.into_iter().map(line).collect())
}

/// The lines asked for, as far as they fit, and then how to get the rest.
fn page(text: &str, offset: Option<usize>, limit: Option<usize>) -> Answered {
    let (total, skipped) = (text.lines().count(), offset.unwrap_or(1).saturating_sub(1));
    if total == 0 {
        return Ok("(empty)".into());
    } else if skipped >= total {
        return Err(format!("`offset` is past the end: there are {total} lines"));
    }
    let limit = limit.filter(|&it| it > 0).unwrap_or(total);
    let (mut shown, mut last) = (String::new(), skipped);
    for line in text.split_inclusive('\n').skip(skipped).take(limit) {
        if shown.len() + line.len() <= MAX_OUTPUT_BYTES {
            shown += line;
        } else if shown.is_empty() {
            shown += &line[..line.floor_char_boundary(MAX_OUTPUT_BYTES)];
            shown += "\n[The rest of this line is left out.]\n";
        } else {
            break;
        }
        last += 1;
    }
    if last < total {
        let (first, next) = (skipped + 1, last + 1);
        shown += &format!("[Lines {first}-{last} of {total}. Go on with offset {next}.]");
    }
    Ok(shown)
}
