//! The input is a lock file.

use anyy_library::{CheckLock, LOCK_HEADER, Locked, SyncToLock};

use super::sandbox::Sandbox;

/// Whether the input was accepted.
pub fn run(input: &[u8]) -> bool {
    let sandbox = Sandbox::new();
    let client = sandbox.client("first");
    // In an empty profile, each skill that is not removed differs from its line.
    let read = |text: &[u8]| -> Option<Vec<Locked>> {
        let checked = client.send(CheckLock { lock: sandbox.put(text) }).ok()?;
        Some(checked.skills.into_iter().map(|it| it.locked).collect())
    };
    let Some(lines) = read(input) else { return false };

    let sync = SyncToLock { lock: sandbox.file(), from: "profiles".into(), message: None };
    assert_eq!(client.send(sync).is_ok(), lines.is_empty());
    let written = String::from_iter(lines.iter().map(|it| format!("\r\n{it}")));
    assert_eq!(read(format!("\u{feff}{LOCK_HEADER}{written}").as_bytes()), Some(lines));
    true
}

pub fn seeds() -> Vec<Vec<u8>> {
    let tree = blake3::hash(b"tree");
    vec![
        format!("{LOCK_HEADER}\na {tree} enabled protected\nb-2 {tree} disabled removed\n").into(),
        format!("\u{feff}# why\r\n{LOCK_HEADER}\r\n\r\n\tc  removed # gone\rc REMOVED").into(),
        format!("{LOCK_HEADER}\n<<<<<<< ours\na {tree}\n=======\nanyy lock 2\n").into(),
    ]
}
