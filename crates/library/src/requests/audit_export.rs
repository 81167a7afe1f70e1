use std::path::PathBuf;

use anyy_store::{OperationId, Store};
use serde::{Deserialize, Serialize};

use crate::audit::{self, Replaced, Selection, signature};
use crate::output::Output;
use crate::{Absent, Client, Notice, Request, Result, SigningKey, Until, parallel};

/// Writes the history as one ZIP, whose bytes depend on nothing else.
#[derive(Clone, Serialize, Deserialize)]
pub struct Export {
    #[serde(with = "crate::rpc::paths")]
    pub output: PathBuf,
    pub until: Option<Until>,
    /// Also the content that only snapshots hold, which nobody chose to publish.
    pub with_snapshots: bool,
    pub sign: Option<SigningKey>,
}

/// The answer to [`Export`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Exported {
    pub file: String,
    pub head: OperationId,
    pub operations: usize,
    pub bytes: u64,
    pub withheld: Vec<Absent>,
    pub purged: Vec<Absent>,
    /// The signature's file.
    pub signature: Option<String>,
    /// Where the file that had this name now is, if it holds what would otherwise be lost.
    pub kept: Option<String>,
    pub notices: Vec<Notice>,
}

impl Request for Export {
    type Response = Exported;

    fn serve(self, client: &Client) -> Result<Exported> {
        let output = audit::output::create(client, &self.output, audit::is_export)?;
        let signature_path = signature::beside(&self.output);
        let mut signing = None;
        if let Some(key) = &self.sign {
            let key = key.load(client)?;
            let file = audit::output::create(client, &signature_path, signature::is_signature)?;
            signing = Some((key, file));
        }
        let (mut exported, replaced) = client.read(|store| {
            let (head, moment) = audit::head(client, store, self.until.as_ref())?;
            let write = || self.write(client, store, head, &output);
            let (exported, edited) =
                parallel::join(true, write, || audit::edited_skills(client, store));
            let (mut exported, replaced) = exported?;
            audit::warn(&mut exported.notices, moment, &edited?)?;
            Ok((exported, replaced))
        })?;
        if let Some((key, file)) = &mut signing {
            let signature = key.sign(client, output.unfinished.path())?;
            file.write(signature.as_bytes())?;
            exported.signature = Some(signature_path.display().to_string());
        } else if client.locate(&signature_path).exists() {
            let message = format!("{} is from an earlier export", signature_path.display());
            exported.notices.push(Notice::new("old_signature", message));
        }
        client.about_to_commit(None)?;
        if matches!(replaced, Replaced::Unique | Replaced::UniqueAndPurged) {
            let kept = audit::output::keep_earlier(&output.path, &client.locate(&signature_path))?;
            exported.kept = Some(kept.display().to_string());
        }
        exported.notices.extend(exported.notice_of(replaced));
        output.finish()?;
        signing.map_or(Ok(()), |(_, file)| file.finish())?;
        Ok(exported)
    }
}

impl Exported {
    fn notice_of(&self, replaced: Replaced) -> Option<Notice> {
        let (file, kept) = (&self.file, self.kept.as_deref().unwrap_or_default());
        let (code, rest) = match replaced {
            Replaced::Nothing => return None,
            Replaced::Reproducible => (
                "replaced_export",
                "held more than this export, and is replaced; this profile has all of it, and \
                 exports it with `--with-snapshots` and no `--at`"
                    .to_owned(),
            ),
            Replaced::Unique => (
                "kept_export",
                format!("holds what this profile cannot export again, and is kept as {kept}"),
            ),
            Replaced::UniqueAndPurged => (
                "kept_export",
                format!(
                    "holds what this profile cannot export again, and is kept as {kept}; it also \
                     holds content that was purged here, which is gone only once you delete it"
                ),
            ),
        };
        Some(Notice::new(code, format!("the earlier {file} {rest}")))
    }
}

impl Export {
    fn write(
        &self,
        client: &Client,
        store: &Store,
        head: OperationId,
        output: &Output,
    ) -> Result<(Exported, Replaced)> {
        let mut selection = Selection::new(client, store, head, self.with_snapshots)?;
        let bytes = audit::write_zip(client, &mut selection, output)?;
        let replaced = Replaced::at(&output.path, &mut selection)?;
        let Selection { chain, absences, .. } = selection;
        let mut notices = vec![];
        if self.with_snapshots && !absences.withheld.is_empty() {
            let message = "this profile lacks the withheld content, so the export cannot hold it";
            notices.push(Notice::new("snapshots_missing", message));
        }
        let exported = Exported {
            file: self.output.display().to_string(),
            head: chain.head(),
            operations: chain.operations.len(),
            bytes,
            withheld: absences.withheld,
            purged: absences.purged,
            signature: None,
            kept: None,
            notices,
        };
        Ok((exported, replaced))
    }
}
