//! Reads a skill package, which is a ZIP that holds one skill, and the frontmatter of its
//! `SKILL.md`. A [`Package`] exists only once all of it has been validated. It also writes
//! packages, and reports what a skill's files say that it does, as [`Findings`].
//!
//! Depends on `anyy-names` and `anyy-parallel` alone. It is synchronous, writes no file, and
//! neither prints nor reads the environment.

mod archive;
mod contents;
mod error;
mod excerpt;
mod format;
mod frontmatter;
mod inflate;
mod inspect;
mod listing;
mod notice;
mod package;
mod problems;
mod root;
mod survey;
mod write;

pub use archive::{MAX_ARCHIVE_BYTES, MAX_ENTRIES, check_zip_end};
pub use error::PackageError;
pub use format::{Format, is_named_like_package};
pub use frontmatter::{Frontmatter, FrontmatterError, MAX_FRONTMATTER_BYTES, split_frontmatter};
pub use inspect::{FileFacts, Finding, FindingKind, Findings, News, hidden_runs, readable};
pub use notice::Notice;
pub use package::{File, Package};
pub use problems::Problems;
pub use survey::Survey;
pub use write::write_zip;
