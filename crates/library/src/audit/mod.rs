//! Exports: a history as one file that an outsider can check. `store-format.md` specifies them.

mod absences;
mod allowed_signers;
mod chain;
mod entry_name;
mod error;
mod export;
mod import;
mod live;
pub(crate) mod output;
mod past;
mod replaced;
mod report;
mod selection;
pub(crate) mod signature;
mod stored;
mod transcribe;
mod verified;
mod zip_reader;
mod zip_writer;

use absences::Absences;
pub(crate) use allowed_signers::AllowedSigners;
pub use chain::Absent;
pub(crate) use chain::{Chain, Object, Source};
pub use error::AuditError;
use error::{Fault, Faults};
pub(crate) use export::{is_export, write_zip};
pub(crate) use import::Incoming;
pub(crate) use past::Moment;
pub(crate) use replaced::Replaced;
pub(crate) use report::word;
pub use selection::Until;
pub(crate) use selection::{Selection, edited_skills, head, warn};
pub use signature::{Signer, SigningKey};
pub(crate) use stored::unsoundness;
pub(crate) use verified::VerifiedExport;
