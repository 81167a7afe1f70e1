//! A package that was sent in a form, as a file that the library can read.

use std::collections::HashMap;
use std::io;
use std::os::unix::fs::PermissionsExt;

use anyy_library::{Caller, Client};
use axum::extract::Multipart;
use tempfile::TempDir;
use tokio::runtime::Handle;

use super::refused::{Answer, Refused};
use super::visit::Visit;

const MAX_NAME_BYTES: usize = 255;

pub(super) struct Upload {
    /// Its folder holds the package, and nothing else.
    pub(super) client: Client,
    /// The package's own name, which a revision records. No request takes it for a skill's.
    pub(super) file: String,
    pub(super) fields: HashMap<String, String>,
    _folder: TempDir,
}

impl Upload {
    /// Takes one `package`, and at most one of each of the `known` fields.
    pub(super) fn receive(visit: &Visit, known: &[&str]) -> Answer<Self> {
        let mut form: Multipart = visit.extract()?;
        let (mut package, mut fields) = (None, HashMap::new());
        let wait = Handle::current();
        while let Some(field) = wait.block_on(form.next_field()).map_err(Refused::malformed)? {
            let name = field.name().unwrap_or_default().to_owned();
            let file = file_name(field.file_name().unwrap_or_default());
            let bytes = wait.block_on(field.bytes()).map_err(Refused::malformed)?;
            let is_repeated = if name == "package" {
                package.replace((file, bytes)).is_some()
            } else if known.contains(&&*name) {
                let text = String::from_utf8(bytes.into()).map_err(Refused::malformed)?;
                fields.insert(name.clone(), text).is_some()
            } else {
                let known = known.join(", ");
                let message = format!("the form has a field {name:?}, and takes package, {known}");
                return Err(Refused::malformed(message));
            };
            if is_repeated {
                return Err(Refused::malformed(format!("the form has more than one {name}")));
            }
        }
        let (file, bytes) =
            package.ok_or_else(|| Refused::malformed("the form has no field named package"))?;
        let folder = private_folder()?;
        let caller = Caller { folder: folder.path().to_owned(), ..visit.client.caller().clone() };
        fs_err::write(folder.path().join(&file), bytes)?;
        let file = if file.contains('.') { file } else { format!("./{file}") };
        Ok(Self { client: visit.client.for_caller(caller), file, fields, _folder: folder })
    }
}

/// An empty folder that no other user can read.
pub(super) fn private_folder() -> io::Result<TempDir> {
    tempfile::Builder::new().prefix("anyy-").permissions(PermissionsExt::from_mode(0o700)).tempdir()
}

/// Some clients send a whole path, and some nothing.
fn file_name(sent: &str) -> String {
    let name = sent.rsplit(['/', '\\']).next().unwrap_or_default().replace(char::is_control, "");
    match &name[..name.floor_char_boundary(MAX_NAME_BYTES)] {
        "" | "." | ".." => "package.zip".into(),
        name => name.into(),
    }
}
