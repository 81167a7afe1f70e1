//! Detached SSH signatures, as `ssh-keygen -Y sign -n file` makes them.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyy_store::disk;
use fs_err::File;
use fs_err::os::unix::fs::FileExt;
use serde::{Deserialize, Serialize};
use ssh_key::sha2::{Digest, Sha256, Sha512};
use ssh_key::{HashAlg, LineEnding, PrivateKey, PublicKey, SshSig};

use super::AuditError;
use super::allowed_signers::AllowedSigners;
use crate::{Client, Result};

/// What OpenSSH calls the signing of files.
pub(crate) const NAMESPACE: &str = "file";
/// Far more than a key, a signature or a list of signers takes.
const MAX_TEXT_BYTES: u64 = 16 << 20;
const CHUNK_BYTES: usize = 1 << 20;

/// An OpenSSH private key. It is not `Debug`, so that no log can show the passphrase.
#[derive(Clone, Serialize, Deserialize)]
pub struct SigningKey {
    #[serde(with = "crate::rpc::paths")]
    pub path: PathBuf,
    pub passphrase: Option<String>,
}

/// Who signed an export.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Signer {
    /// As the allowed signers file names them.
    pub principals: String,
    /// The key's fingerprint.
    pub key: String,
}

pub(crate) struct Unlocked<'a> {
    path: &'a Path,
    key: PrivateKey,
}

impl SigningKey {
    pub(crate) fn load(&self, client: &Client) -> Result<Unlocked<'_>> {
        let path = &self.path;
        let text =
            read_text(client, path)?.ok_or_else(|| bad_key(path, "there is no such file"))?;
        let key =
            PrivateKey::from_openssh(text.trim()).map_err(|_| {
                match PublicKey::from_openssh(text.trim()) {
                    Ok(_) => bad_key(path, "it is a public key"),
                    Err(_) => bad_key(path, "it is not an OpenSSH private key"),
                }
            })?;
        let key = match (key.is_encrypted(), &self.passphrase) {
            (false, _) => key,
            (true, None) => return Err(AuditError::NeedsPassphrase(path.clone()).into()),
            (true, Some(passphrase)) => {
                key.decrypt(passphrase).map_err(|_| AuditError::WrongPassphrase(path.clone()))?
            }
        };
        Ok(Unlocked { path, key })
    }
}

impl Unlocked<'_> {
    /// The text of a signature of `file`.
    pub(crate) fn sign(&self, client: &Client, file: &Path) -> Result<String> {
        let hash = digest::<Sha256>(client, &File::open(file)?)?;
        let signature = self.key.sign_prehash(NAMESPACE, HashAlg::Sha256, &hash);
        let text = signature.and_then(|signature| signature.to_pem(LineEnding::LF));
        Ok(text.map_err(|cause| bad_key(self.path, &cause.to_string()))?)
    }
}

/// Where the signature of `file` is.
pub(crate) fn beside(file: &Path) -> PathBuf {
    file.with_added_extension("sig")
}

pub(crate) fn is_signature(start: &[u8]) -> bool {
    start.starts_with(b"-----BEGIN SSH SIGNATURE-----")
}

/// Checks that the signature at `path` is of `file`, and by one of `signers`.
pub(crate) fn check(
    client: &Client,
    file: &File,
    path: &Path,
    signers: &AllowedSigners,
) -> Result<Signer> {
    let bad = |why: &str| AuditError::BadSignature { path: path.to_owned(), why: why.to_owned() };
    let text = read_text(client, path)?.ok_or_else(|| AuditError::NoSignature(path.to_owned()))?;
    let signature = SshSig::from_pem(text.trim()).map_err(|_| bad("is not an SSH signature"))?;
    if signature.namespace() != NAMESPACE {
        let namespace = signature.namespace();
        return Err(bad(&format!("has the namespace {namespace:.64?}, not {NAMESPACE:?}")).into());
    }
    let key = PublicKey::from(signature.public_key().clone());
    let principals = signers.principals_of(&key, client.now())?;
    let hash = match signature.hash_alg() {
        HashAlg::Sha256 => digest::<Sha256>(client, file)?,
        _ => digest::<Sha512>(client, file)?,
    };
    let verified = key.verify_prehash(NAMESPACE, &hash, &signature);
    verified.map_err(|_| bad("is not a signature of this file"))?;
    Ok(Signer { principals, key: key.fingerprint(HashAlg::Sha256).to_string() })
}

fn digest<D: Digest>(client: &Client, file: &File) -> io::Result<Vec<u8>> {
    let total = file.metadata()?.len() as usize / CHUNK_BYTES;
    let (mut digest, mut chunk, mut offset) = (D::new(), vec![0; CHUNK_BYTES], 0);
    loop {
        client.progress("Hashing", offset / CHUNK_BYTES, total);
        match file.read_at(&mut chunk, offset as u64)? {
            0 => return Ok(digest.finalize().to_vec()),
            read => {
                digest.update(&chunk[..read]);
                offset += read;
            }
        }
    }
}

/// A small text file, without what editors and mail add: a BOM, CRs, and spaces around lines.
pub(crate) fn read_text(client: &Client, path: &Path) -> io::Result<Option<String>> {
    let file = disk::if_found(File::open(client.locate_input(path)))?;
    let Some(file) = file else { return Ok(None) };
    let mut bytes = vec![];
    if file.take(MAX_TEXT_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_TEXT_BYTES {
        return Err(io::Error::other(format!("{} is larger than 16 MiB", path.display())));
    }
    let text = String::from_utf8_lossy(&bytes).replace("\r\n", "\n");
    let lines = text.trim_start_matches('\u{feff}').trim_end().split(['\n', '\r']).map(str::trim);
    Ok(Some(lines.collect::<Vec<_>>().join("\n")))
}

fn bad_key(path: &Path, cause: &str) -> AuditError {
    AuditError::BadKey { path: path.to_owned(), cause: cause.to_owned() }
}
