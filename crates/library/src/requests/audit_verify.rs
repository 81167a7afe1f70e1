use std::path::PathBuf;

use anyy_store::{OperationId, Time};
use serde::{Deserialize, Serialize};

use crate::audit::{AllowedSigners, VerifiedExport, signature};
use crate::{Absent, AuditError, Client, Notice, Request, Result, Signer};

/// Checks all of an export. It needs no profile.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Verify {
    pub file: PathBuf,
    /// An earlier head, which must be one of the export's operations.
    pub extends: Option<String>,
    /// An allowed signers file, one of whose keys must have signed the export.
    pub signers: Option<Signers>,
}

/// A file in the "allowed signers" format of `ssh-keygen`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Signers {
    pub path: PathBuf,
    /// The caller's offset from UTC, for the times in the file that give none.
    pub offset_seconds: i32,
}

/// The answer to [`Verify`], for an export that passed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Verified {
    pub head: OperationId,
    /// When the head was recorded.
    pub time: Time,
    pub operations: usize,
    pub revisions: usize,
    /// How many skills are installed at the head.
    pub skills: usize,
    pub withheld: Vec<Absent>,
    pub purged: Vec<Absent>,
    /// The position of the earlier head, from 1.
    pub extends: Option<usize>,
    pub signer: Option<Signer>,
    pub notices: Vec<Notice>,
}

impl Request for Verify {
    type Response = Verified;
    const NEEDS_PROFILE: bool = false;

    fn serve(self, client: &Client) -> Result<Verified> {
        // A prefix will not do: a forger can try until one matches.
        let parse =
            |text: String| text.trim().parse().map_err(|_| AuditError::BadOperationId(text));
        let earlier: Option<OperationId> = self.extends.map(parse).transpose()?;
        let signers = self.signers.map(|it| AllowedSigners::load(client, &it)).transpose()?;
        let export = VerifiedExport::open(client, &self.file)?;
        let chain = &export.chain;
        let position = |id| {
            let index = chain.operations.iter().position(|(it, _)| *it == id);
            index.map(|it| it + 1).ok_or(AuditError::DoesNotExtend { file: self.file.clone(), id })
        };
        let extends = earlier.map(position).transpose()?;
        let path = signature::beside(&self.file);
        let signer = signers.map(|it| signature::check(client, export.file(), &path, &it));
        let mut notices = vec![];
        if signer.is_none() && client.locate(&path).exists() {
            let message = format!("{} was not checked; `--signers FILE` does that", path.display());
            notices.push(Notice::new("signature_not_checked", message));
        }
        Ok(Verified {
            head: chain.head(),
            time: chain.operations[chain.operations.len() - 1].1,
            operations: chain.operations.len(),
            revisions: chain.revisions.len(),
            skills: chain.in_force().count(),
            withheld: export.absences.withheld,
            purged: export.absences.purged,
            extends,
            signer: signer.transpose()?,
            notices,
        })
    }
}
