//! Files in the profile's `cache/`, which only save time. They take no lock and no sync, since any
//! version of one is true or is ignored. A change to what one holds gives it another name.

use std::io::{self, Write};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Profile;

/// A cache that is missing or damaged is empty.
pub(crate) fn load<T: DeserializeOwned + Default>(profile: &Profile, name: &str) -> T {
    let bytes = fs_err::read(profile.cache().join(name)).unwrap_or_default();
    let rows = bytes.split_last_chunk().filter(|(rows, sum)| checksum(rows) == **sum);
    let value = rows.and_then(|(rows, _)| {
        bincode::serde::decode_from_slice(rows, bincode::config::standard()).ok()
    });
    value.map(|(value, _)| value).unwrap_or_default()
}

pub(crate) fn save(profile: &Profile, name: &str, value: &impl Serialize) -> io::Result<()> {
    let rows = bincode::serde::encode_to_vec(value, bincode::config::standard());
    let mut bytes = rows.map_err(io::Error::other)?;
    bytes.extend(checksum(&bytes));
    fs_err::create_dir_all(profile.cache())?;
    let mut file = tempfile::NamedTempFile::new_in(profile.cache())?;
    file.write_all(&bytes)?;
    file.persist(profile.cache().join(name))?;
    Ok(())
}

fn checksum(bytes: &[u8]) -> [u8; 4] {
    crc32fast::hash(bytes).to_le_bytes()
}
