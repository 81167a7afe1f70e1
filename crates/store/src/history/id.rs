use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::TextError;

macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        pub struct $name(pub(crate) [u8; 32]);

        impl $name {
            /// The ID of these bytes.
            pub fn of(bytes: &[u8]) -> Self {
                Self(blake3::hash(bytes).into())
            }

            /// The same digits as the ID of a blob, which any object is once it is only bytes.
            pub fn as_blob(self) -> BlobId {
                BlobId(self.0)
            }

            /// The ID with the digits of `id`, for bytes that may be of this kind.
            pub fn from_blob(id: BlobId) -> Self {
                Self(id.0)
            }

            /// The first eight digits, for people to read.
            pub fn short(&self) -> String {
                hex::encode(&self.0[..4])
            }
        }

        impl Ord for $name {
            /// By bytes. The first eight nearly always decide, and compare as one number.
            fn cmp(&self, other: &Self) -> Ordering {
                let start = |id: &Self| id.0.first_chunk().copied().map(u64::from_be_bytes);
                start(self).cmp(&start(other)).then_with(|| self.0.cmp(&other.0))
            }
        }

        impl PartialOrd for $name {
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                Some(self.cmp(other))
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(hex::Buffer::<32>::new().format(&self.0))
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(self, f)
            }
        }

        impl FromStr for $name {
            type Err = TextError;

            fn from_str(text: &str) -> Result<Self, TextError> {
                parse(text).map(Self)
            }
        }

        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                if serializer.is_human_readable() {
                    serializer.collect_str(self)
                } else {
                    self.0.serialize(serializer)
                }
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                if deserializer.is_human_readable() {
                    String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
                } else {
                    Deserialize::deserialize(deserializer).map(Self)
                }
            }
        }
    };
}

id!(
    /// The BLAKE3 of a file's bytes.
    BlobId
);
id!(
    /// The BLAKE3 of a [`Tree`](super::Tree)'s text.
    TreeId
);
id!(
    /// The BLAKE3 of a [`Revision`](super::Revision)'s text.
    RevisionId
);
id!(
    /// The BLAKE3 of an [`Operation`](super::Operation)'s text.
    OperationId
);

fn parse(text: &str) -> Result<[u8; 32], TextError> {
    // The decoder would also take a `0x` in front.
    let digits = hex::decode_to_array(text).ok().filter(|_| text.len() == 64);
    digits.ok_or_else(|| TextError::new("an ID is 64 hex digits"))
}
