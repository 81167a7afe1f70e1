//! What anyy 0.1.0 wrote.

use std::io::Cursor;
use std::path::Path;

use zip::ZipArchive;

use super::TestHome;

pub(crate) fn fixture(name: &str) -> Vec<u8> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/format-1");
    fs_err::read(folder.join(name)).unwrap()
}

/// Gives `home` the old profile, with its index, local files and unrecorded edits.
pub(crate) fn profile(home: TestHome) -> TestHome {
    ZipArchive::new(Cursor::new(fixture("profile.zip"))).unwrap().extract(home.profile()).unwrap();
    home
}
