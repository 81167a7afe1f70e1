//! The input is the [parts](super::parts) of a log. Each label says what record its body is.

use anyy_library::*;

use super::parts::{Part, Parts};
use super::sandbox::Sandbox;

/// An install, a replacement over hand edits, a purge, and an uninstall.
const SEED: &str = r#"~raw
---
name: a
description: One.
---
~absent
leaked
~zstd
anyy tree 1
644 %a $a SKILL.md
755 %b $b bin/key
~revision
anyy revision 1
{"name":"a","number":1,"tree":"$c","kind":"install",WHO,"origin":{"file":"a.zip"}}
~commit
anyy operation 1
{WHO,"message":"m","request":"r","changes":[{"name":"a","action":"installed","state":{"revision":"$d"}}]}
~delta
---
name: a
description: Two.
---
~raw
anyy tree 1
644 %f $f SKILL.md
~zstd
draft
~delta
anyy tree 1
644 %h $h SKILL.md
~revision
anyy revision 1
{"name":"a","number":2,"parent":"$d","tree":"$i","kind":"snapshot",WHO,"modified":{"SKILL.md":"2027-01-01T00:00:00.000000Z"}}
~revision
anyy revision 1
{"name":"a","number":3,"parent":"$d","tree":"$g","kind":"edit",WHO}
~commit
anyy operation 1
{"parent":"$e",WHO,"changes":[{"name":"a","action":"edited","previous":"$d","state":{"revision":"$k","protected":true},"snapshot":"$j"}]}
~commit
anyy operation 1
{"parent":"$l",WHO,"changes":[{"name":"a","action":"purged","previous":"$k","state":{"revision":"$k"},"path":"bin/key","purged":["$b"]}]}
"#;

const UNINSTALL: &str = r#"~unsealed
anyy operation 1
{"parent":"$m",WHO,"changes":[{"name":"a","action":"uninstalled","previous":"$k","state":{"revision":"$k","removed":true,"disabled":true}}]}
"#;

const WHO: &str =
    r#""time":"2027-01-05T09:00:00.000000Z","actor":{"user":"u","host":"h","channel":"cli"}"#;

/// Whether a repair left the store with no fault. Any request may fail, but none may panic.
pub fn run(input: &[u8]) -> bool {
    let (sandbox, parts) = (Sandbox::new(), Parts::of(input));
    let client = with_log(&sandbox, &parts.damage(sealed(&parts)));
    let Ok(checked) = client.send(Check) else { return false };
    let name = || "a".to_owned();
    drop(client.send(List::default()));
    drop(client.send(ListAt { time: client.now(), removed: false }));
    drop(client.send(AuditLog::default()));
    drop(client.send(Stats));
    drop(client.send(History { name: name(), patch: true, ..History::default() }));
    let revision = Some(Rev::Number(1));
    if let Ok(viewed) = client.send(View { target: name(), revision, ..View::default() }) {
        let bytes = viewed.content.into_bytes();
        assert!(parts.list.iter().any(|it| it.body == bytes), "these bytes were never stored");
    }

    let repaired = client.send(Repair::default());
    let is_sound = checked.head.is_some() && repaired.is_ok_and(|it| it.after.faults.is_empty());
    let revision = Some(Rev::Number(2));
    let of = PlanPurge { name: name(), path: "SKILL.md".into(), revision };
    let approved = client.send(of.clone()).map(|it| it.blobs()).unwrap_or_default();
    drop(client.send(Purge { of, approved, message: None }));
    drop(client.send(Uninstall { name: name(), message: None }));
    drop(client.send(Rollback { name: name(), ..Rollback::default() }));
    if is_sound {
        export(&sandbox, &client).unwrap();
        client.send(Verify { file: sandbox.file(), ..Verify::default() }).unwrap();
    }
    is_sound
}

pub(super) fn with_log(sandbox: &Sandbox, log: &[u8]) -> Client {
    let client = sandbox.client("first");
    let store = client.profile().root().join("store");
    fs_err::create_dir_all(&store).unwrap();
    fs_err::write(store.join("log"), log).unwrap();
    client
}

pub(super) fn export(sandbox: &Sandbox, client: &Client) -> Result<Vec<u8>> {
    let _ = fs_err::remove_file(sandbox.file());
    client.send(Export {
        output: sandbox.file(),
        until: None,
        with_snapshots: true,
        sign: None,
    })?;
    Ok(fs_err::read(sandbox.file())?)
}

pub(super) fn sealed(parts: &Parts) -> Vec<u8> {
    let header = b"anyy log\x01\0\0\0sixteen of salt.";
    let mut log = [&header[..], &crc32fast::hash(header).to_le_bytes()].concat().repeat(2);
    let (mut revisions, mut base) = (vec![], None::<&Part>);
    for part in &parts.list {
        let (key, body) = (&part.id.as_bytes()[..16], &part.body[..]);
        match (&*part.label, base) {
            ("absent", _) => {}
            ("junk", _) => log.extend(body),
            ("revision", _) => revisions.extend(body),
            ("commit" | "unsealed", _) => {
                let texts = [body, &std::mem::take(&mut revisions)].concat();
                record(&mut log, b'C', &[&compress(&texts, &[])]);
                if part.label == "commit" {
                    record(&mut log, b'S', &[part.id.as_bytes()]);
                }
            }
            ("C" | "O" | "S", _) => record(&mut log, part.label.as_bytes()[0], &[body]),
            // Other bytes under the key of the object before.
            ("again", Some(base)) => record(&mut log, b'O', &[&base.id.as_bytes()[..16], body]),
            ("delta", Some(base)) => {
                let delta = compress(body, &base.body);
                record(&mut log, b'O', &[key, &[2], &base.id.as_bytes()[..16], &delta]);
            }
            ("zstd", _) => record(&mut log, b'O', &[key, &[1], &compress(body, &[])]),
            _ => record(&mut log, b'O', &[key, &[0], body]),
        }
        base = Some(part).filter(|it| matches!(&*it.label, "raw" | "zstd" | "delta")).or(base);
    }
    log
}

fn compress(bytes: &[u8], prefix: &[u8]) -> Vec<u8> {
    let compressor = zstd::bulk::Compressor::with_dictionary(1, prefix);
    compressor.and_then(|mut it| it.compress(bytes)).unwrap_or_default()
}

fn record(log: &mut Vec<u8>, kind: u8, payload: &[&[u8]]) {
    let (payload, offset) = (payload.concat(), (log.len() as u64).to_le_bytes());
    let [len, checksum] = [payload.len() as u32, crc32fast::hash(&payload)].map(u32::to_le_bytes);
    let frame = [&[kind][..], &len, &checksum].concat();
    let checksum = crc32fast::hash(&[&log[12..28], &offset, &frame].concat()).to_le_bytes();
    log.extend([&frame[..], &checksum, &payload].concat());
}

pub fn seeds() -> Vec<Vec<u8>> {
    let others = "~again\n\x01other~S\n0123456789abcdef0123456789abcdef~junk\ntorn";
    let endings = ["", UNINSTALL, others, "~!\n\x70\0x"];
    endings.map(|ending| format!("{SEED}{ending}").replace("WHO", WHO).into()).into()
}
