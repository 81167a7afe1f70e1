//! The input is a ZIP, or the parts of [a log](super::log), which become an export's objects.

use std::io::{self, Cursor};

use anyy_library::*;

use super::log;
use super::parts::{self, Parts};
use super::sandbox::Sandbox;

/// Whether the input was imported.
pub fn run(input: &[u8]) -> bool {
    let sandbox = Sandbox::new();
    let file = sandbox.put(if input.starts_with(b"PK") { input.into() } else { sealed(input) });
    let client = sandbox.client("second");
    let verified = client.send(Verify { file: file.clone(), ..Verify::default() });
    match (verified, client.send(Import { file: file.clone(), allow_purge: true })) {
        (Ok(verified), Ok(imported)) => {
            assert!(imported.head == verified.head && imported.outcome.is_complete());
            let faults = client.send(Check).unwrap().faults;
            assert!(faults.is_empty(), "{faults:?}");
            // The report covers all that an export holds.
            let before = report(&fs_err::read(file).unwrap());
            let after = report(&log::export(&sandbox, &client).unwrap());
            assert!(before.is_none() || before == after);
            return true;
        }
        (Ok(_), Err(error)) => assert_eq!(error.code(), "unusable_revision", "{error}"),
        (Err(error), Ok(_)) => panic!("imported, though {error}"),
        (Err(_), Err(_)) => {}
    }
    assert!(!client.profile().root().exists(), "a refused import made a profile");
    false
}

/// Only anyy knows the report that goes with the objects, so it is asked to export them.
fn sealed(input: &[u8]) -> Vec<u8> {
    let (sandbox, parts) = (Sandbox::new(), Parts::of(input));
    let exported = log::export(&sandbox, &log::with_log(&sandbox, &log::sealed(&parts)));
    let report = exported.ok().and_then(|it| report(&it)).unwrap_or_default();
    let head = parts.list.iter().rfind(|it| it.body.starts_with(b"anyy operation"));
    let head = head.map(|it| format!("{}\n", it.id)).unwrap_or_default();
    let objects = parts.list.iter().filter(|it| it.label != "absent");
    let objects = objects.map(|it| (format!("objects/{}", it.id), &it.body[..]));
    let top = [("HEAD".to_owned(), head.as_bytes()), ("REPORT.txt".to_owned(), report.as_bytes())];
    parts.damage(parts::zip(top.into_iter().chain(objects)))
}

fn report(export: &[u8]) -> Option<String> {
    let mut zip = zip::ZipArchive::new(Cursor::new(export)).ok()?;
    io::read_to_string(zip.by_name("REPORT.txt").ok()?).ok()
}

pub fn seeds() -> Vec<Vec<u8>> {
    let mut seeds = log::seeds();
    seeds.push(sealed(&seeds[0]));
    seeds
}
