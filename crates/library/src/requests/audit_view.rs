use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::audit::{Object, Source, VerifiedExport};
use crate::{AuditError, Client, Content, Label, Request, Result, Viewed, select};

/// Reads one file of a skill from an export, once all of that is verified. It needs no profile.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ViewExport {
    #[serde(with = "crate::rpc::paths")]
    pub file: PathBuf,
    pub name: String,
    /// By default `SKILL.md`.
    pub path: Option<String>,
    /// The revision's number; by default that of the one in force at the export's head.
    pub number: Option<u64>,
}

impl Request for ViewExport {
    type Response = Viewed;
    const NEEDS_PROFILE: bool = false;

    fn serve(self, client: &Client) -> Result<Viewed> {
        let Self { file, name, path, number } = self;
        let path = select::path_or_entry_file(path.as_deref())?;
        let export = VerifiedExport::open(client, &file)?;
        let lacks = |what| AuditError::NotInExport { file: file.clone(), what };
        let chain = &export.chain;
        let mut revisions = chain.revisions.iter().filter(|(_, it)| it.name.as_str() == name);
        let found = revisions.find(|(id, it)| match number {
            Some(number) => it.number == number,
            None => chain.skills[&it.name].state.in_force() == Some(**id),
        });
        let (&id, revision) = found.ok_or_else(|| match number {
            Some(number) => lacks(format!("v{number} of a skill named {name:?}")),
            None => lacks(format!("an installed skill named {name:?}")),
        })?;

        let place = format!("{} of {name}", Label { id, number: revision.number });
        let mut objects = export.source();
        let tree = objects.tree(revision.tree)?;
        let blob = select::file(&tree, &place, &path)?.blob;
        let files = tree.files.into_keys().collect();
        if !export.holds(blob) {
            let why = if chain.is_purged(blob) { "purged" } else { "withheld" };
            return Err(lacks(format!("{path} in {place}, which was {why}")).into());
        }
        let content = Content::new(Arc::unwrap_or_clone(objects.bytes(Object::Blob(blob))?));
        Ok(Viewed { name: revision.name.clone(), path, revision: Some(id), content, files })
    }
}
