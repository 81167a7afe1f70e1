//! The payload of an object record: a blob or a tree's text, compressed.

use std::cell::RefCell;
use std::io;

use zstd::zstd_safe::{self, CCtx, CParameter, DCtx};

use super::chain::Verified;
use super::record::{FRAME_BYTES, MAX_PAYLOAD_BYTES};
use crate::StoreError;

/// The first half of an ID: enough to find an object, which is then checked against the whole.
pub(crate) type Key = [u8; 16];

/// The most bases that a reader follows to decode one object.
pub(crate) const MAX_CHAIN: usize = 64;

const RAW: u8 = 0;
const ZSTD: u8 = 1;
const DELTA: u8 = 2;

const LARGE_CHANGE_BYTES: usize = 256 << 10;
/// Past this, the level's own match finder forgets most of a prefix.
const LONG_PREFIX_BYTES: usize = 256 << 10;

pub(crate) fn key(id: &[u8]) -> Key {
    std::array::from_fn(|i| id[i])
}

/// `None` if the object `id` is stored already, and otherwise the base to store it on, if any.
/// Only bytes that `read` has just verified count as stored, or serve as a base.
pub(crate) fn plan(
    id: &[u8; 32],
    len: usize,
    earlier: Option<[u8; 32]>,
    mut read: impl FnMut(&[u8; 32]) -> Result<Verified, StoreError>,
) -> Option<Option<(Key, Verified)>> {
    let earlier = match read(id) {
        Ok(_) => return None,
        Err(StoreError::Missing(_)) => earlier,
        // Others may be deltas on this one, and their chains must not grow.
        Err(_) => None,
    };
    let base = earlier.and_then(|id| Some((key(&id), read(&id).ok()?)));
    Some(base.filter(|(_, base)| base.can_be_base(len)))
}

/// An object's payload, taken apart.
pub(crate) struct Stored<'a> {
    pub(crate) key: Key,
    pub(crate) base: Option<Key>,
    is_compressed: bool,
    data: &'a [u8],
}

impl<'a> Stored<'a> {
    pub(crate) fn parse(payload: &'a [u8]) -> Option<Self> {
        let (&key, rest) = payload.split_first_chunk()?;
        let (&encoding, rest) = rest.split_first()?;
        let (base, data) = match encoding {
            RAW | ZSTD => (None, rest),
            DELTA => rest.split_first_chunk().map(|(&base, data)| (Some(base), data))?,
            _ => return None,
        };
        Some(Self { key, base, is_compressed: encoding != RAW, data })
    }

    /// [`Self::parse`] for a payload with its frame in front, which is not checked.
    pub(crate) fn in_record(record: &'a [u8]) -> Option<Self> {
        Self::parse(record.get(FRAME_BYTES..)?)
    }

    /// The object's bytes, given those of its base.
    pub(crate) fn decode(&self, base: &[u8]) -> Option<Vec<u8>> {
        if self.is_compressed { decompress(self.data, base) } else { Some(self.data.to_vec()) }
    }
}

/// How hard a whole object is compressed. A delta is mostly long matches, and quick either way.
#[derive(Clone, Copy, Debug)]
pub struct Effort(i32);

impl Effort {
    pub(crate) const USUAL: Self = Self(3);

    /// For a change of this size. Compression is most of a large one's time, and the quickest
    /// level halves that, for about a tenth more bytes.
    pub fn for_change_of(bytes: usize) -> Self {
        if bytes > LARGE_CHANGE_BYTES { Self(1) } else { Self::USUAL }
    }
}

pub(crate) fn payload(
    key: Key,
    bytes: &[u8],
    base: Option<&(Key, Verified)>,
    effort: Effort,
) -> io::Result<Vec<u8>> {
    let (encoding, base_key, frame) = match base {
        None => (ZSTD, &[][..], compress(bytes, &[], effort)?),
        Some((key, base)) => (DELTA, &key[..], compress(bytes, &base.bytes, Effort::USUAL)?),
    };
    Ok(if base_key.len() + frame.len() < bytes.len() {
        [&key[..], &[encoding], base_key, &frame].concat()
    } else {
        [&key[..], &[RAW], bytes].concat()
    })
}

/// One zstd frame. A prefix, unlike a dictionary, is taken as plain bytes whatever it starts with.
pub(super) fn compress(bytes: &[u8], prefix: &[u8], Effort(level): Effort) -> io::Result<Vec<u8>> {
    let mut frame = Vec::with_capacity(zstd_safe::compress_bound(bytes.len()));
    let is_dictionary = prefix.starts_with(&zstd_safe::MAGIC_DICTIONARY.to_le_bytes());
    if prefix.len() <= LONG_PREFIX_BYTES && !is_dictionary {
        let compress = |it: &mut CCtx<'_>| it.compress_using_dict(&mut frame, bytes, prefix, level);
        ENCODER.with_borrow_mut(compress).map_err(zstd_error)?;
        return Ok(frame);
    }
    let mut context = CCtx::create();
    if prefix.len() > LONG_PREFIX_BYTES {
        let window = (prefix.len() + bytes.len()).next_power_of_two().ilog2();
        context.set_parameter(CParameter::WindowLog(window)).map_err(zstd_error)?;
        context.set_parameter(CParameter::EnableLongDistanceMatching(true)).map_err(zstd_error)?;
    }
    context.ref_prefix(prefix).map_err(zstd_error)?;
    context.set_parameter(CParameter::CompressionLevel(level)).map_err(zstd_error)?;
    context.compress2(&mut frame, bytes).map_err(zstd_error)?;
    Ok(frame)
}

thread_local! {
    /// Making one takes longer than decoding a typical file.
    static DECODER: RefCell<DCtx<'static>> = RefCell::new(DCtx::create());
    static ENCODER: RefCell<CCtx<'static>> = RefCell::new(CCtx::create());
}

pub(super) fn decompress(frame: &[u8], prefix: &[u8]) -> Option<Vec<u8>> {
    let len = zstd_safe::get_frame_content_size(frame).ok()??;
    let len = usize::try_from(len).ok().filter(|&len| len <= MAX_PAYLOAD_BYTES)?;
    let mut bytes = Vec::with_capacity(len);
    if prefix.starts_with(&zstd_safe::MAGIC_DICTIONARY.to_le_bytes()) {
        let mut context = DCtx::create();
        context.ref_prefix(prefix).ok()?;
        context.decompress(&mut bytes, frame).ok()?;
    } else {
        // Any other dictionary is taken as a prefix, and this call lets the context be kept.
        DECODER.with_borrow_mut(|it| it.decompress_using_dict(&mut bytes, frame, prefix)).ok()?;
    }
    Some(bytes)
}

fn zstd_error(code: zstd_safe::ErrorCode) -> io::Error {
    io::Error::other(zstd_safe::get_error_name(code))
}
