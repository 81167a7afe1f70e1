//! One wrong byte, anywhere in a log.

use anyy_library::{AuditLog, Check, FaultKind, History, Repair, Rev, View};
use serde_json::json;

use crate::support::damage::records;
use crate::support::{TestHome, files_in};

/// Flips every `step`th byte of a small log in turn. The commands run in this process, to be quick.
fn flip_bytes(step: usize, keep_index: bool) {
    let home = TestHome::new();
    let text: String = (0..12).map(|line| format!("{} ", line * 7919)).collect();
    let versions = [format!("{text}one"), format!("{text}two")];
    for version in &versions {
        home.install(&home.package("a").file("f", version));
    }
    let store = home.profile().join("store");
    let (sound, log) = (files_in(&store), home.log());
    let client = home.client();
    let view = |number| {
        let (path, revision) = (Some("f".into()), Some(Rev::Number(number)));
        let viewed = client.send(View { target: "a".into(), path, revision, ..View::default() });
        viewed.map(|viewed| String::from_utf8(viewed.content.into_bytes()).unwrap())
    };
    let operations = || json!(client.send(AuditLog::default()).unwrap());
    let history = operations();
    let patches = || {
        let request = History { name: "a".into(), patch: true, ..History::default() };
        client.send(request).ok().map(|timeline| json!(timeline))
    };
    let sound_patches = patches().unwrap();
    let content = [records(&log, b'O'), records(&log, b'C')].concat();

    for position in (0..log.len()).step_by(step) {
        fs_err::remove_dir_all(&store).unwrap();
        fs_err::create_dir(&store).unwrap();
        for (name, (bytes, _)) in sound.iter().filter(|_| keep_index) {
            fs_err::write(store.join(name), bytes).unwrap();
        }
        let mut flipped = log.clone();
        flipped[position] ^= [0x01, 0x80, 0xff][position % 3];
        fs_err::write(store.join("log"), flipped).unwrap();

        let views = [view(1), view(2)];
        assert_eq!(operations(), history, "byte {position}");
        assert!(patches().is_none_or(|it| it == sound_patches), "byte {position}");
        let faults = client.send(Check).unwrap().faults;
        let damage = faults.first().unwrap_or_else(|| panic!("byte {position} went unnoticed"));
        assert_eq!(damage.kind, FaultKind::DamagedLog, "byte {position}");
        assert!(
            damage.offset <= Some(position as u64) && damage.message.contains(", in "),
            "{damage:?}"
        );
        assert!(faults.iter().all(|fault| fault.cure == "`anyy store repair`"), "{faults:?}");
        let affected: Vec<_> =
            faults.iter().flat_map(|it| &it.affects).map(|it| it.number).collect();
        assert_eq!(!affected.is_empty(), content.iter().any(|it| it.contains(&position)));
        for (number, (viewed, version)) in (1..).zip(views.into_iter().zip(&versions)) {
            match viewed {
                Ok(text) => assert_eq!(text, *version, "byte {position}"),
                Err(_) => assert!(affected.contains(&Some(number)), "byte {position}: {faults:?}"),
            }
        }

        assert_eq!(client.send(Repair::default()).unwrap().after.faults, [], "byte {position}");
        assert_eq!([view(1).unwrap(), view(2).unwrap()], versions);
    }
    assert_eq!(operations(), history);
}

#[test]
fn a_flipped_byte_is_reported_never_served_and_repaired_with_or_without_the_index() {
    flip_bytes(29, true);
    flip_bytes(31, false);
}

#[test]
#[ignore = "slow: tries every byte"]
fn any_flipped_byte_is_reported_never_served_and_repaired() {
    flip_bytes(1, true);
}

#[test]
#[ignore = "slow: tries every byte"]
fn any_flipped_byte_is_reported_never_served_and_repaired_without_the_index() {
    flip_bytes(1, false);
}
