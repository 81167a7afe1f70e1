//! Crowds, torn appends, and an index that cannot be trusted.

use std::process::Stdio;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::support::{Run, TestHome, files_in, noise};

#[test]
fn twenty_installs_started_at_once_all_succeed() {
    let home = TestHome::new();
    let zips: Vec<_> = (0..20).map(|n| home.package(&format!("skill-{n}")).zip()).collect();

    let start =
        |zip: &String| home.command(["skills", "install", zip]).stdout(Stdio::piped()).spawn();
    let children: Vec<_> = zips.iter().map(start).collect();
    for child in children {
        Run::from(child.unwrap().wait_with_output().unwrap()).success();
    }

    let operations = home.operations();
    assert_eq!(operations.len(), 20);
    assert!(operations.windows(2).all(|pair| pair[0]["parent"] == pair[1]["id"]));
    assert!((0..20).all(|n| home.checkout(&format!("skill-{n}")).join("SKILL.md").exists()));
}

fn busy_profile() -> TestHome {
    let home = TestHome::new();
    for text in ["one", "two", "three"] {
        home.install(&home.package("notes").saying(text).file("data", noise(1, 9000)));
    }
    home.install(&home.package("gone"));
    home.edit("notes", "mine.md", "mine");
    for command in [["rollback", "notes"], ["disable", "notes"], ["uninstall", "gone"]] {
        home.run(["skills"].into_iter().chain(command)).success();
    }
    home
}

fn answers(home: &TestHome) -> Vec<Value> {
    let questions: [&[&str]; 5] = [
        &["skills", "history", "notes", "--patch"],
        &["skills", "list"],
        &["skills", "list", "--removed"],
        &["skills", "status"],
        &["audit", "log"],
    ];
    questions.iter().map(|question| home.json(question.iter().copied())).collect()
}

#[test]
fn the_answers_are_the_same_with_the_index_gone_stale_or_noise() {
    let home = busy_profile();
    let [index, sums] =
        ["index.redb", "index.sums"].map(|it| home.profile().join("store").join(it));
    let stale = [&index, &sums].map(|path| fs_err::read(path).unwrap());
    home.install(&home.package("later"));
    let expected = answers(&home);
    let intact = [&index, &sums].map(|path| fs_err::read(path).unwrap());
    let check = |index_bytes: &[u8], sums_bytes: &[u8]| {
        fs_err::write(&index, index_bytes).unwrap();
        fs_err::write(&sums, sums_bytes).unwrap();
        assert_eq!(answers(&home), expected);
    };

    fs_err::remove_file(&index).unwrap();
    assert_eq!(answers(&home), expected);
    assert!(index.exists());
    check(&noise(1, intact[0].len()), &intact[1]);
    check(&[], &intact[1]);
    check(&intact[0], &noise(2, 100));
    check(&stale[0], &stale[1]);
    check(&stale[0], &intact[1]);
    check(&intact[0], &stale[1]);
    for page in (0..intact[0].len()).step_by(4096) {
        let mut torn = intact[0].clone();
        torn[page + 40] ^= 0x10;
        check(&torn, &intact[1]);
    }
}

#[test]
fn a_torn_last_append_is_set_aside_and_the_next_change_follows_the_last_whole_one() {
    let home = busy_profile();
    let (expected, log) = (answers(&home), home.log());
    let tail = noise(5, 300);
    home.set_log([&log[..], &tail].concat());

    assert_eq!(answers(&home), expected);

    assert_eq!(home.log(), log);
    let set_aside = files_in(&home.profile().join("store/set-aside"));
    assert_eq!(set_aside.values().map(|file| &file.0).collect::<Vec<_>>(), [&tail]);
    home.run(["skills", "enable", "notes"]).success();
}

#[test]
fn damaged_content_is_never_served_and_a_package_or_a_checkout_heals_it() {
    for heal_from_package in [true, false] {
        let home = TestHome::new();
        let data = noise(1, 5000);
        let first = home.package("notes").file("data", &data);
        home.install(&first);
        let mut log = home.log();
        let at = log.windows(20).position(|it| it == &data[..20]).unwrap();
        log[at + 100] ^= 1;
        home.set_log(log);
        let view = ["skills", "view", "notes", "data", "--revision", "v1"];
        home.refuses("damaged_content", view);

        home.install(&if heal_from_package { first } else { home.package("notes") });

        assert!(home.run(view).success().bytes == data);
    }
}

#[test]
#[ignore = "slow: waits out the 10 s that a command waits for its turn"]
fn a_command_that_waits_in_vain_names_the_owner_and_changes_nothing() {
    let home = TestHome::offline();
    home.install(&home.package("notes"));
    let lock = home.profile().join("lock");
    let owner = anyy_store::Ownership::acquire(&lock, "testing", Duration::ZERO).unwrap();
    let start = Instant::now();
    let mut now = home.command(["--json", "skills", "uninstall", "notes", "--now"]);
    let now = now.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();

    let refusal = home.refuses("busy", ["skills", "uninstall", "notes"]);

    let now = Run::from(now.wait_with_output().unwrap());
    assert_eq!(now.exits(1).json()["error"]["code"], "busy", "--now is no way past an owner");
    assert!(start.elapsed() >= Duration::from_secs(10));
    assert!(refusal.contains(&format!("process {} (testing)", std::process::id())), "{refusal}");
    drop(owner);
    home.run(["skills", "uninstall", "notes"]).success();
}

#[test]
fn a_log_that_has_lost_acknowledged_operations_is_reported_until_the_user_accepts_it() {
    let home = busy_profile();
    let (head, log) = (home.operations()[0]["id"].clone(), home.log());
    home.set_log(&log[..log.len() - 100]);
    let note = home.profile().join(format!("store/set-aside/lost-{}", head.as_str().unwrap()));

    for _ in 0..2 {
        assert!(home.run(["skills", "list"]).success().stderr.contains("the log has lost its end"));
    }

    fs_err::remove_file(note).unwrap();
    assert_eq!(home.run(["skills", "list"]).success().stderr, "");
}
