//! The payload of a commit record: the texts of an operation and of its new revisions.

use super::object;
use super::record::MAX_PAYLOAD_BYTES;
use crate::{Commit, Operation, OperationId, Revision, RevisionId, StoreError, TextError};

/// The zstd prefix of every commit record. Part of the format: it can never change.
const VOCABULARY: &str = concat!(
    r#""rolled_back""uninstalled""installed""saved""snapshot":"","removed":true,"disabled":true"#,
    r#","request":"","message":"","modified":{"SKILL.md":"anyy operation 1"#,
    "\n",
    r#"{"parent":"","time":"","actor":{"user":"","host":"","channel":"cli"},"changes":[{"name":""#,
    r#"","action":"replaced","previous":"","state":{"revision":""}}]}"#,
    "\nanyy revision 1\n",
    r#"{"name":"","number":,"parent":"","tree":"","kind":"install","time":"","origin":{"file":""#,
    r#".zip","sha256":""#,
);

/// A commit with the exact texts that its IDs are the hashes of.
#[derive(Debug)]
pub(crate) struct CommitText {
    pub(crate) operation: Text<OperationId, Operation>,
    pub(crate) revisions: Vec<Text<RevisionId, Revision>>,
}

#[derive(Debug)]
pub(crate) struct Text<Id, Value> {
    pub(crate) id: Id,
    pub(crate) value: Value,
    pub(crate) text: Vec<u8>,
}

impl CommitText {
    pub(crate) fn new(commit: Commit) -> Self {
        let revisions = commit.revisions.into_iter().map(|value| {
            let text = value.to_text();
            Text { id: RevisionId::of(&text), value, text }
        });
        let text = commit.operation.to_text();
        let operation = Text { id: OperationId::of(&text), value: commit.operation, text };
        Self { operation, revisions: revisions.collect() }
    }

    pub(crate) fn payload(&self) -> Result<Vec<u8>, StoreError> {
        let mut texts = self.operation.text.clone();
        texts.extend(self.revisions.iter().flat_map(|revision| &revision.text));
        if texts.len() > MAX_PAYLOAD_BYTES {
            return Err(StoreError::CommitTooLarge);
        }
        Ok(object::compress(&texts, VOCABULARY.as_bytes(), object::Effort::USUAL)?)
    }

    pub(crate) fn parse(payload: &[u8]) -> Option<Self> {
        let texts = object::decompress(payload, VOCABULARY.as_bytes())?;
        let lines: Vec<&[u8]> = texts.split_inclusive(|&byte| byte == b'\n').collect();
        let texts: Vec<Vec<u8>> = lines.chunks(2).map(<[&[u8]]>::concat).collect();
        let (operation, revisions) = texts.split_first()?;
        Self::from_texts(operation, revisions).ok()
    }

    pub(crate) fn from_texts(
        operation: &[u8],
        revisions: &[impl AsRef<[u8]>],
    ) -> Result<Self, StoreError> {
        let operation = Text::parse(operation, OperationId::of, Operation::from_text)?;
        let parse = |text| Text::parse(text, RevisionId::of, Revision::from_text);
        let revisions = revisions.iter().map(AsRef::as_ref).map(parse);
        Ok(Self { operation, revisions: revisions.collect::<Result<_, _>>()? })
    }
}

impl<Id, Value> Text<Id, Value> {
    fn parse(
        text: &[u8],
        id: fn(&[u8]) -> Id,
        value: fn(&[u8]) -> Result<Value, TextError>,
    ) -> Result<Self, StoreError> {
        // The texts of a record are told apart by counting lines.
        if !text.ends_with(b"\n") || text.iter().filter(|&&byte| byte == b'\n').count() != 2 {
            return Err(StoreError::BadCommit("one of its texts is not two whole lines".into()));
        }
        let value = value(text).map_err(|why| StoreError::BadCommit(why.to_string()))?;
        Ok(Self { id: id(text), value, text: text.to_vec() })
    }
}
