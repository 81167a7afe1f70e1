//! What kind of file each is.

use anyy_names::{ENTRY_FILE, SkillPath};
use serde::{Deserialize, Serialize};

use crate::File;

/// What is true of one file as a whole.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FileFacts {
    pub path: SkillPath,
    pub size: u64,
    pub executable: bool,
    /// What runs it, if it is a script or a program.
    pub script: Option<String>,
    /// It is not text, and so nothing was looked for in it.
    pub binary: bool,
}

impl FileFacts {
    pub(super) fn of(path: &SkillPath, file: &File, is_text: bool) -> Self {
        Self {
            path: path.clone(),
            size: file.bytes.len() as u64,
            executable: file.executable,
            script: script(path, &file.bytes, file.executable).map(String::from),
            binary: !is_text,
        }
    }
}

/// What `$NAME`, `NAME=` and `a.b` mean in a file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Syntax {
    Shell,
    /// A script in any other language.
    Code,
    EnvFile,
    Other,
}

impl Syntax {
    pub(super) fn of(path: &SkillPath, text: &str) -> Self {
        match script(path, text.as_bytes(), false) {
            _ if path.file_name().starts_with(".env") => Self::EnvFile,
            Some(it) if it.ends_with("sh") || matches!(it, "shell" | "batch" | "make") => {
                Self::Shell
            }
            Some(_) => Self::Code,
            None => Self::Other,
        }
    }
}

/// A few odd bytes must not keep a script or a page from being read.
pub(super) fn is_binary(path: &SkillPath, bytes: &[u8]) -> bool {
    let is_source = bytes.starts_with(b"#!") || language(path).is_some();
    (bytes.contains(&0) || bytes.starts_with(b"%PDF-")) && !is_source && !is_prose(path)
}

/// Whether an agent might load this file as a skill, wherever it lies.
pub(super) fn is_entry(path: &SkillPath) -> bool {
    path.file_name().eq_ignore_ascii_case(ENTRY_FILE)
}

/// Whether an agent would read this file as instructions.
pub(super) fn is_prose(path: &SkillPath) -> bool {
    matches!(&*extension(path), "md" | "markdown" | "mdx" | "mdc" | "txt")
}

pub(super) fn script<'a>(path: &SkillPath, bytes: &'a [u8], executable: bool) -> Option<&'a str> {
    let extension = extension(path);
    match (bytes, &*extension) {
        ([0x7f, b'E', b'L', b'F', ..], _)
        | ([0xce | 0xcf, 0xfa, 0xed, 0xfe, ..] | [0xca, 0xfe, 0xba, 0xbe, ..], _)
        | ([0, b'a', b's', b'm', ..], _)
        | (_, "exe" | "dll" | "jar" | "pyc" | "pyz") => Some("compiled"),
        // Some archivers mark every file as executable, so the bit alone says little.
        _ => language(path).or_else(|| interpreter(bytes)).or_else(|| {
            let is_notice = !path.file_name().contains(char::is_lowercase);
            (executable && !path.file_name().contains('.') && !is_notice).then_some("executable")
        }),
    }
}

pub(super) fn language_of_extension(extension: &str) -> Option<&'static str> {
    Some(match extension {
        "sh" | "bash" | "zsh" | "fish" | "command" => "shell",
        "py" | "pyw" | "ipynb" => "python",
        "js" | "mjs" | "cjs" => "javascript",
        "ts" | "mts" | "cts" => "typescript",
        "ps1" | "psm1" => "powershell",
        "bat" | "cmd" => "batch",
        "rb" => "ruby",
        "pl" => "perl",
        "php" => "php",
        "lua" => "lua",
        "r" => "r",
        "go" => "go",
        "swift" => "swift",
        "applescript" | "scpt" => "applescript",
        "vbs" => "vbscript",
        _ => return None,
    })
}

fn language(path: &SkillPath) -> Option<&'static str> {
    match path.file_name() {
        "Makefile" | "makefile" | "GNUmakefile" => Some("make"),
        _ => language_of_extension(&extension(path)),
    }
}

/// The program that a `#!` line names.
fn interpreter(bytes: &[u8]) -> Option<&str> {
    let line = bytes.strip_prefix(b"#!")?;
    let line = line[..line.len().min(256)].utf8_chunks().next()?.valid().lines().next()?;
    let mut programs = line.split_whitespace().filter_map(|word| word.rsplit('/').next());
    programs.find(|it| *it != "env" && !it.starts_with('-') && !it.contains('='))
}

fn extension(path: &SkillPath) -> String {
    path.file_name().rsplit_once('.').map_or("", |(_, it)| it).to_ascii_lowercase()
}
