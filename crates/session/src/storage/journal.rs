//! An append-only file of JSON lines, locked by whoever writes it.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use anyy_library::{Profile, disk};
use fs_err::os::unix::fs::OpenOptionsExt;
use fs_err::{File, OpenOptions};
use rustix::fs::FlockOperation;
use serde::Deserialize;

use super::secrets::Secrets;
use super::{FORMAT, Record};
use crate::{Environment, Error, Result};

pub(crate) struct Journal {
    file: File,
    /// Whose keys are never stored.
    environment: Environment,
    /// The length of the whole lines. What follows is a torn append, which the next one replaces.
    length: u64,
    /// What this process added is kept unscrubbed, for the model.
    pub(crate) records: Vec<Record>,
    /// How many whole lines could not be read.
    pub(crate) damaged: usize,
    pub(crate) secrets: Secrets,
}

impl Journal {
    /// The file appears locked, and with these records, or not at all.
    pub(crate) fn create(
        profile: &Profile,
        path: PathBuf,
        environment: &Environment,
        first: Vec<Record>,
    ) -> Result<Self> {
        profile.create()?;
        let folder = path.parent().unwrap_or(&path).to_owned();
        disk::create_folder(&folder)?;
        let unfinished = path.with_added_extension("unfinished");
        let file = OpenOptions::new().append(true).create(true).mode(0o600).open(&unfinished)?;
        rustix::fs::flock(&file, FlockOperation::LockExclusive).map_err(io::Error::from)?;
        let mut journal = Self::new(file, environment);
        journal.append(first)?;
        journal.move_to(path)?;
        Ok(journal)
    }

    /// `None` if another process has it.
    pub(crate) fn open(path: PathBuf, environment: &Environment) -> Result<Option<Self>> {
        let mut file = OpenOptions::new().read(true).append(true).open(&path)?;
        match rustix::fs::flock(&file, FlockOperation::NonBlockingLockExclusive) {
            Err(rustix::io::Errno::WOULDBLOCK) => return Ok(None),
            locked => locked.map_err(io::Error::from)?,
        }
        let mut bytes = vec![];
        file.read_to_end(&mut bytes)?;
        let (records, damaged) = parse(&path, &bytes)?;
        let length = whole_lines(&bytes).len() as u64;
        Ok(Some(Self { length, records, damaged, ..Self::new(file, environment) }))
    }

    fn new(file: File, environment: &Environment) -> Self {
        let (environment, secrets) = (environment.clone(), Secrets::default());
        Self { file, environment, length: 0, records: vec![], damaged: 0, secrets }
    }

    /// Stores the records durably, without the environment's keys or any secret that was learned.
    pub(crate) fn append(&mut self, records: Vec<Record>) -> Result<()> {
        let scrub = |text: &mut String| {
            *text = self.environment.hide_keys(std::mem::take(text));
            self.secrets.hide(text);
        };
        let mut lines = vec![];
        for record in &records {
            serde_json::to_writer(&mut lines, &record.scrubbed(&scrub)).map_err(io::Error::from)?;
            lines.push(b'\n');
        }
        if self.file.metadata()?.len() > self.length {
            self.file.set_len(self.length)?;
        }
        self.file.write_all(&lines)?;
        disk::sync_data(&self.file)?;
        self.length += lines.len() as u64;
        self.records.extend(records);
        Ok(())
    }

    pub(crate) fn move_to(&mut self, path: PathBuf) -> Result<()> {
        let folder = path.parent().unwrap_or(&path);
        disk::create_folder(folder)?;
        // The copy shares the lock, and its errors give the new name.
        let moved = File::from_parts(self.file.try_clone()?.into_file(), &path);
        fs_err::rename(self.path(), &path)?;
        self.file = moved;
        Ok(disk::sync_path(folder)?)
    }

    pub(crate) fn path(&self) -> &Path {
        self.file.path()
    }
}

/// The records of a journal that may be in use, and how many lines are damaged.
pub(crate) fn read(path: &Path) -> Result<(Vec<Record>, usize)> {
    parse(path, &fs_err::read(path)?)
}

fn whole_lines(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1)]
}

fn parse(path: &Path, bytes: &[u8]) -> Result<(Vec<Record>, usize)> {
    #[derive(Deserialize)]
    struct Header {
        format: u64,
    }
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let lines = whole_lines(bytes).split(|&byte| byte == b'\n');
    let lines: Vec<&[u8]> = lines.filter(|line| !line.trim_ascii().is_empty()).collect();
    // Lines are only appended, so a later version that goes on with a file says so further down.
    let headers = lines.iter().filter_map(|line| serde_json::from_slice(line).ok());
    if let Some(format) = headers.map(|it: Header| it.format).find(|&it| it > FORMAT) {
        return Err(Error::NewerFormat { path: path.to_owned(), format });
    }
    let records: Vec<Record> =
        lines.iter().filter_map(|line| serde_json::from_slice(line).ok()).collect();
    let damaged = lines.len() - records.len();
    Ok((records, damaged))
}
