//! Which files hold secrets, and how what they held stays out of a transcript even when a model
//! repeats it.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::Path;

use anyy_library::is_env_file;

/// Shorter values, such as `true` or a port, are all over ordinary text.
const MIN_BYTES: usize = 6;
/// Bounds the work of scrubbing, should a large file be local.
const MAX_LINES: usize = 2000;

const FOLDERS: [&str; 6] = [".ssh", ".aws", ".gnupg", ".kube", ".docker", ".password-store"];
const FILES: [&str; 9] = [
    ".envrc",
    ".netrc",
    ".npmrc",
    ".pypirc",
    ".pgpass",
    ".git-credentials",
    ".credentials.json",
    "credentials.json",
    "credentials.toml",
];

/// Whether the path alone says that the file holds secrets.
pub(crate) fn is_secret(path: &Path) -> bool {
    // Some file systems ignore letter case.
    let path = path.to_string_lossy().to_lowercase();
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", &path));
    is_env_file(name)
        || FILES.contains(&name)
        || matches!(name, "id_rsa" | "id_ecdsa" | "id_ed25519")
        || [".pem", ".key"].iter().any(|end| name.ends_with(end))
        || folders.split('/').any(|folder| FOLDERS.contains(&folder))
        || folders.starts_with("/proc/")
}

/// The longest first, so that one which holds another is replaced whole.
#[derive(Default)]
pub(crate) struct Secrets(BTreeSet<(Reverse<usize>, String)>);

impl Secrets {
    /// Takes each line of a secret file for a secret, and the value in each `NAME=value`.
    pub(crate) fn learn(&mut self, text: &str) {
        for line in text.trim_start_matches('\u{feff}').lines().take(MAX_LINES).map(str::trim) {
            let value = line.split_once(['=', ':']).map_or("", |(_, value)| value.trim());
            let bare = match value.strip_prefix(['"', '\'']) {
                Some(quoted) => quoted.split(['"', '\'']).next(),
                None => value.split(" #").next(),
            };
            let found = [line, bare.unwrap_or_default().trim()].into_iter();
            let found = found.filter(|it| it.len() >= MIN_BYTES);
            self.0.extend(found.map(|it| (Reverse(it.len()), it.to_owned())));
        }
    }

    pub(super) fn hide(&self, text: &mut String) {
        for (_, secret) in &self.0 {
            if text.contains(secret) {
                *text = text.replace(secret, "[withheld]");
            }
        }
    }
}
