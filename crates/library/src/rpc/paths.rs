//! For `#[serde(with)]`: paths as their bytes, since serde refuses one that is not UTF-8.

use std::ffi::OsString;
use std::path::PathBuf;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// One path, or some number of them.
pub(crate) trait Paths {
    type Bytes: Serialize + for<'de> Deserialize<'de>;

    fn to_bytes(&self) -> Self::Bytes;
    fn from_bytes(bytes: Self::Bytes) -> Self;
}

impl Paths for PathBuf {
    type Bytes = OsString;

    fn to_bytes(&self) -> OsString {
        self.into()
    }

    fn from_bytes(bytes: OsString) -> Self {
        bytes.into()
    }
}

impl Paths for Option<PathBuf> {
    type Bytes = Option<OsString>;

    fn to_bytes(&self) -> Self::Bytes {
        self.as_ref().map(Into::into)
    }

    fn from_bytes(bytes: Self::Bytes) -> Self {
        bytes.map(Into::into)
    }
}

impl Paths for Vec<PathBuf> {
    type Bytes = Vec<OsString>;

    fn to_bytes(&self) -> Self::Bytes {
        self.iter().map(Into::into).collect()
    }

    fn from_bytes(bytes: Self::Bytes) -> Self {
        bytes.into_iter().map(Into::into).collect()
    }
}

pub(crate) fn serialize<S: Serializer>(paths: &impl Paths, to: S) -> Result<S::Ok, S::Error> {
    paths.to_bytes().serialize(to)
}

pub(crate) fn deserialize<'de, P: Paths, D: Deserializer<'de>>(from: D) -> Result<P, D::Error> {
    P::Bytes::deserialize(from).map(P::from_bytes)
}
