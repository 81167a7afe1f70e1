//! `config.toml`, which people edit too: a change touches one list and leaves the rest as it was.

mod chat;

use std::ops::Range;
use std::path::{Path, PathBuf};

use anyy_store::{Ownership, disk};
use toml_edit::{Array, Document, DocumentMut, Item};

pub use chat::{ChatSettings, ReviewSettings};

use crate::discovery::DiscoveryError;
use crate::paths::{is_same_folder, real};
use crate::{Client, Notice, Result};

const TABLE: &str = "skills";
const BOM: char = '\u{feff}';

/// The `[skills]` table, with every path made absolute.
#[derive(Debug, Default)]
pub(crate) struct Config {
    pub(crate) roots: Vec<PathBuf>,
    pub(crate) trusted: Vec<PathBuf>,
    pub(crate) links: Vec<PathBuf>,
}

/// One of the lists of folders in [`Config`].
#[derive(Clone, Copy, Debug)]
pub(crate) enum Setting {
    Roots,
    Trusted,
    Links,
}

struct File<'a> {
    client: &'a Client,
    path: PathBuf,
    /// As it was saved, with any byte order mark and CRLF.
    text: String,
}

impl Setting {
    const ALL: [Self; 3] = [Self::Roots, Self::Trusted, Self::Links];

    fn key(self) -> &'static str {
        match self {
            Self::Roots => "roots",
            Self::Trusted => "trusted",
            Self::Links => "links",
        }
    }
}

impl Config {
    pub(crate) fn load(client: &Client) -> Result<Self> {
        Ok(File::read(client)?.parse()?.1)
    }

    /// A mistake in the file becomes a notice, so that it hides no managed skill.
    pub(crate) fn load_or_notice(client: &Client, notices: &mut Vec<Notice>) -> Option<Self> {
        let notice = |error| Notice::new("invalid_config", format!("ignoring {error}"));
        Self::load(client).map_err(|error| notices.push(notice(error))).ok()
    }

    fn list(&mut self, setting: Setting) -> &mut Vec<PathBuf> {
        match setting {
            Setting::Roots => &mut self.roots,
            Setting::Trusted => &mut self.trusted,
            Setting::Links => &mut self.links,
        }
    }

    /// Whether a list names `folder`, by any path.
    pub(crate) fn has(client: &Client, setting: Setting, folder: &Path) -> Result<bool> {
        Ok(Self::load(client)?.list(setting).iter().any(|it| is_same_folder(it, folder)))
    }

    /// Puts `folder` at the end of a list, or takes it out. Returns whether that was a change.
    pub(crate) fn set(
        client: &Client,
        _: &Ownership,
        setting: Setting,
        folder: &Path,
        is_wanted: bool,
    ) -> Result<bool> {
        let file = File::read(client)?;
        let (mut document, mut config) = file.parse()?;
        let listed = config.list(setting).iter().enumerate();
        let places: Vec<usize> =
            listed.filter(|(_, it)| is_same_folder(it, folder)).map(|(at, _)| at).collect();
        if places.is_empty() != is_wanted {
            // Whoever wrote it may have failed before the sync.
            real(&file.path).parent().map_or(Ok(()), disk::sync_path)?;
            return Ok(false);
        }
        if !document.contains_key(TABLE) {
            // What follows the last key would otherwise end up below the new table.
            let mut above = document.trailing().as_str().unwrap_or_default().to_owned();
            document.set_trailing("");
            if !file.text.is_empty() {
                above.push('\n');
            }
            let mut table = toml_edit::Table::new();
            table.decor_mut().set_prefix(above);
            document[TABLE] = Item::Table(table);
        }
        let list = document[TABLE][setting.key()].or_insert(toml_edit::value(Array::new()));
        if let Some(list) = list.as_array_mut() {
            places.into_iter().rev().for_each(|at| remove(list, at));
            if is_wanted {
                push(list, as_text(folder)?);
            }
        }
        file.write(&document)?;
        Ok(true)
    }
}

impl<'a> File<'a> {
    fn read(client: &'a Client) -> Result<Self> {
        let path = client.profile.config();
        let bytes = disk::if_found(fs_err::read(&path))?.unwrap_or_default();
        match String::from_utf8(bytes) {
            Ok(text) => Ok(Self { client, path, text }),
            Err(error) => {
                let line = line_at(error.as_bytes(), error.utf8_error().valid_up_to());
                let cause = "the text is not UTF-8".to_owned();
                Err(DiscoveryError::Config { path, line, cause }.into())
            }
        }
    }

    fn plain_text(&self) -> String {
        self.text.trim_start_matches(BOM).replace("\r\n", "\n")
    }

    fn document(&self) -> Result<Document<String>, DiscoveryError> {
        Document::parse(self.plain_text())
            .map_err(|error| self.mistake(error.span(), error.message().to_owned()))
    }

    /// `span` is a place in the [`Self::document`].
    fn mistake(&self, span: Option<Range<usize>>, cause: String) -> DiscoveryError {
        let line = line_at(self.plain_text().as_bytes(), span.map_or(0, |it| it.start));
        DiscoveryError::Config { path: self.path.clone(), line, cause }
    }

    fn parse(&self) -> Result<(DocumentMut, Config)> {
        let mistake = |span, cause| self.mistake(span, cause);
        let document = self.document()?;
        if let Some(key) = Setting::ALL.iter().find_map(|it| document.key(it.key())) {
            return Err(mistake(key.span(), format!("`{key}` belongs below `[{TABLE}]`")).into());
        }
        let mut config = Config::default();
        if let Some(item) = document.get(TABLE) {
            let not_a_table = || mistake(item.span(), format!("`{TABLE}` is not a table"));
            for (key, item) in item.as_table_like().ok_or_else(not_a_table)?.iter() {
                let setting = Setting::ALL.into_iter().find(|it| it.key() == key);
                let setting = setting.ok_or_else(|| {
                    mistake(item.span(), format!("`{key}` is none of `roots`, `trusted`, `links`"))
                })?;
                let not_a_list = |span| {
                    mistake(span, format!("`{key}` takes a list of folders, like [\"~/skills\"]"))
                };
                for value in item.as_array().ok_or_else(|| not_a_list(item.span()))? {
                    let folder = value.as_str().filter(|it| !it.trim().is_empty());
                    let folder = folder.ok_or_else(|| not_a_list(value.span()))?;
                    config.list(setting).push(self.resolve(folder));
                }
            }
        }
        Ok((document.into_mut(), config))
    }

    /// A relative path starts at the profile, and `~` is the caller's home.
    fn resolve(&self, text: &str) -> PathBuf {
        let start = self.client.profile.root();
        let exact = self.client.absolute(start, Path::new(text));
        if text == text.trim() || exact.exists() {
            return exact;
        }
        self.client.absolute(start, Path::new(text.trim()))
    }

    fn write(&self, document: &DocumentMut) -> Result<()> {
        let mut text = document.to_string();
        if self.text.contains("\r\n") {
            text = text.replace('\n', "\r\n");
        }
        if self.text.starts_with(BOM) {
            text.insert(0, BOM);
        }
        // The file may be a link into someone's dotfiles.
        let path = real(&self.path);
        disk::replace_file(&path, text.as_bytes()).map_err(|cause| {
            let is_in_place = fs_err::read_to_string(&path).is_ok_and(|it| it == text);
            if is_in_place { DiscoveryError::Unsynced { path, cause }.into() } else { cause.into() }
        })
    }
}

/// Adds a line to the list. A comment after the last entry stays beside that entry.
fn push(list: &mut Array, text: &str) {
    let mut before = String::new();
    if let Some(last) = list.iter_mut().last() {
        before += last.decor().suffix().and_then(|it| it.as_str()).unwrap_or_default();
        last.decor_mut().set_suffix("");
    }
    before += list.trailing().as_str().unwrap_or_default();
    let before = format!("{}\n    ", before.trim_end());
    list.push_formatted(toml_edit::Value::from(text).decorated(before, ""));
    list.set_trailing_comma(true);
    list.set_trailing("\n");
}

/// Takes an entry out. The comments around it, which `toml_edit` counts as its own, stay.
fn remove(list: &mut Array, at: usize) {
    let text = |raw: Option<&toml_edit::RawString>| {
        raw.and_then(|it| it.as_str()).unwrap_or_default().to_owned()
    };
    let removed = list.remove(at);
    let comments = text(removed.decor().prefix()) + &text(removed.decor().suffix());
    if !comments.contains('#') {
        return;
    }
    let joined = |after: String| {
        let gap = if after.starts_with('\n') { "" } else { "\n" };
        format!("{}{gap}{after}", comments.trim_end())
    };
    match list.get_mut(at) {
        Some(next) => {
            let prefix = joined(text(next.decor().prefix()));
            next.decor_mut().set_prefix(prefix);
        }
        None => list.set_trailing(joined(text(Some(list.trailing())))),
    }
}

fn line_at(text: &[u8], offset: usize) -> usize {
    1 + text.iter().take(offset).filter(|&&byte| byte == b'\n').count()
}

/// TOML holds only Unicode.
pub(crate) fn as_text(path: &Path) -> Result<&str> {
    path.to_str().ok_or_else(|| DiscoveryError::NotUnicode(path.to_owned()).into())
}
