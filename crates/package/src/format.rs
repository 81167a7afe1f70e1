use std::fmt;
use std::path::Path;

/// What a file that is not a ZIP appears to be. It only chooses the words of the refusal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Empty,
    Markdown,
    WebPage,
    GitLfsPointer,
    /// Another kind of archive, by the name that people know it under.
    Archive(&'static str),
    Unknown,
}

impl Format {
    pub(crate) fn of(bytes: &[u8]) -> Self {
        let text = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes).trim_ascii_start();
        match (bytes, text) {
            ([], _) => Self::Empty,
            ([0x1f, 0x8b, ..], _) => Self::Archive("gzip"),
            ([b'B', b'Z', b'h', ..], _) => Self::Archive("bzip2"),
            ([0xfd, b'7', b'z', b'X', b'Z', ..], _) => Self::Archive("xz"),
            ([0x28, 0xb5, 0x2f, 0xfd, ..], _) => Self::Archive("zstd"),
            ([b'7', b'z', 0xbc, 0xaf, ..], _) => Self::Archive("7z"),
            ([b'R', b'a', b'r', b'!', ..], _) => Self::Archive("RAR"),
            _ if bytes.get(257..262) == Some(b"ustar") => Self::Archive("tar"),
            (_, [b'-', b'-', b'-', ..] | [b'#', b' ', ..]) => Self::Markdown,
            (_, [b'<', ..]) => Self::WebPage,
            _ if text.starts_with(b"version https://git-lfs") => Self::GitLfsPointer,
            _ => Self::Unknown,
        }
    }

    pub(crate) fn hint(self) -> &'static str {
        match self {
            Self::Empty => "download or create the package again",
            Self::Markdown => "save it as SKILL.md, then run `zip skill.zip SKILL.md`",
            Self::WebPage => "download the file itself, not the page that shows it",
            Self::GitLfsPointer => "run `git lfs pull` to fetch the real file",
            Self::Archive(_) => "unpack it, then zip the folder that holds SKILL.md",
            Self::Unknown => "zip the folder that holds SKILL.md, and install that ZIP",
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Empty => f.write_str("the file is empty"),
            Self::Markdown => f.write_str("it looks like a bare SKILL.md"),
            Self::WebPage => f.write_str("it looks like a web page"),
            Self::GitLfsPointer => f.write_str("it is a Git LFS pointer"),
            Self::Archive(kind) => write!(f, "it is a {kind} file"),
            Self::Unknown => f.write_str("it does not start as one does"),
        }
    }
}

/// Whether a file's name ends as those of packages do. Only its content decides whether it is one.
pub fn is_named_like_package(path: impl AsRef<Path>) -> bool {
    let ending = path.as_ref().extension().unwrap_or_default();
    ending.eq_ignore_ascii_case("zip") || ending.eq_ignore_ascii_case("skill")
}
