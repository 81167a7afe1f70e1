//! Many callers at once. `tools/reliability.sh crowd` makes it a soak.

use std::collections::HashSet;
use std::thread;
use std::time::{Duration, Instant};

use anyy_library::{
    AuditLog, Client, Install, List, OperationId, ReloadCatalog, Rev, Rollback, SetEnabled, Status,
    View,
};

use crate::support::TestHome;

const CALLERS: u64 = 64;
/// What each caller does however slow the machine is.
const LEAST_STEPS: u64 = 3;
const SKILLS: usize = 8;
const VERSIONS: usize = 4;

#[test]
fn a_crowd_loses_no_acknowledged_change_and_sees_no_half_state() {
    let seconds = std::env::var("ANYY_TEST_SECONDS").map_or(2, |it| it.parse().unwrap());
    let home = TestHome::offline();
    let gateway = home.gateway();
    for (skill, version) in (0..SKILLS).flat_map(|it| (0..VERSIONS).map(move |v| (it, v))) {
        let name = format!("s{skill}");
        let package = home.package(&name).file("SKILL.md", entry(&name, version));
        let zip = package.file("twin.md", entry(&name, version)).zip();
        home.json(["skills", "install", "--force", &zip]);
        fs_err::rename(home.work().join(zip), home.work().join(format!("{name}-{version}.zip")))
            .unwrap();
    }
    let client = &home.client();

    let (length, start) = (Duration::from_secs(seconds), Instant::now());
    let mut memory = vec![];
    let answers: Vec<_> = thread::scope(|scope| {
        let callers = (0..CALLERS).map(|seed| {
            scope.spawn(move || {
                let mut random = fastrand::Rng::with_seed(seed);
                let steps =
                    (0..).take_while(|&done| done < LEAST_STEPS || start.elapsed() < length);
                Vec::from_iter(steps.map(|_| step(client, &mut random)))
            })
        });
        let callers = Vec::from_iter(callers);
        for _ in 0..6 {
            thread::sleep(length / 6);
            memory.push(resident_kib(gateway.process.id()));
        }
        callers.into_iter().flat_map(|it| it.join().unwrap()).collect()
    });

    let acknowledged: Vec<_> = answers.iter().flatten().collect();
    let log = client.send(AuditLog::default()).unwrap().operations;
    let logged: HashSet<_> = log.iter().map(|it| it.id).collect();
    assert!(acknowledged.len() > 10 && acknowledged.iter().all(|it| logged.contains(it)));
    assert_eq!(log.len(), acknowledged.len() + SKILLS * VERSIONS);
    home.run(["store", "check"]).success();
    let report =
        format!("{} requests, {} changes; KiB {memory:?}", answers.len(), acknowledged.len());
    // Each thread's heap takes some seconds to reach its size, so only a soak can show a level.
    let limit = if seconds < 30 { 128 << 10 } else { memory[2] + (8 << 10) };
    assert!(memory[5] < limit, "{report}");
    std::io::Write::write_all(&mut std::io::stderr(), format!("{report}\n").as_bytes()).unwrap();
}

fn entry(name: &str, version: usize) -> String {
    format!("---\nname: {name}\ndescription: v{version}\n---\n{}", "text\n".repeat(500))
}

/// One request. Returns the operation that it was told of.
fn step(client: &Client, random: &mut fastrand::Rng) -> Option<OperationId> {
    let (name, version) = (format!("s{}", random.usize(..SKILLS)), random.usize(..VERSIONS));
    let outcome = match random.u8(..12) {
        0 => {
            let packages = vec![format!("{name}-{version}.zip").into()];
            client.send(Install { packages, force: true, ..Install::default() })
        }
        1 => {
            let revision = Some(Rev::Number(version as u64 + 1));
            client.send(Rollback { name, revision, message: None })
        }
        2 => client.send(SetEnabled { name, enabled: random.bool(), message: None }),
        read => {
            look(client, name, read);
            return None;
        }
    };
    let outcome = outcome.unwrap();
    assert!(outcome.is_complete() && outcome.changes[0].snapshot.is_none(), "{outcome:?}");
    outcome.operation
}

fn look(client: &Client, name: String, how: u8) {
    match how {
        3 => assert_eq!(client.send(ReloadCatalog).unwrap().skills, SKILLS + 1),
        // A checkout that was half swapped would differ from its revision.
        4 | 5 => assert!(client.send(Status::default()).unwrap().skills.is_empty()),
        6 | 7 => {
            let view =
                View { target: name.clone(), path: Some("twin.md".into()), ..View::default() };
            let bytes = client.send(view).unwrap().content.into_bytes();
            assert!((0..VERSIONS).any(|version| bytes == entry(&name, version).as_bytes()));
        }
        _ => {
            let skills = client.send(List::default()).unwrap().skills;
            assert_eq!(skills.len(), SKILLS + 1);
            for skill in &skills[..SKILLS] {
                let number = skill.number.unwrap() as usize;
                assert!(skill.problem.is_none(), "{skill:?}");
                assert!(number > VERSIONS || skill.description == format!("v{}", number - 1));
            }
        }
    }
}

fn resident_kib(pid: u32) -> u64 {
    let status = fs_err::read_to_string(format!("/proc/{pid}/status")).unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("RssAnon:")).unwrap();
    line.trim().trim_end_matches(" kB").parse().unwrap()
}
