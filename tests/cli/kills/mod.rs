//! Commands, Gateways and MCP servers at work on one profile and killed at random, while a program
//! edits a checkout and another reads it. `ANYY_TEST_KILLS` makes it a soak.

mod bystanders;
mod victims;

use std::collections::{HashMap, HashSet};
use std::io::Write;
use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::thread;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::{TestHome, files_in, skill_md};

/// What the threads share.
#[derive(Default)]
struct Scene {
    home: PathBuf,
    /// The skill that is edited and read by hand. The other one, `tasks`, is left to anyy.
    notes: PathBuf,
    wanted_kills: usize,
    kills: AtomicUsize,
    is_over: AtomicBool,
    /// What the caller of each change was told, by the change's message.
    told: Mutex<Vec<(String, Told)>>,
    /// Each line that the editor has written.
    edits: Mutex<Vec<String>>,
}

#[derive(Debug)]
enum Told {
    /// With this operation, which is null if none was needed.
    Done(Value),
    Saved,
    Refused,
    /// It was killed, or it said that it cannot tell.
    Nothing,
}

impl Scene {
    /// Repeats `step` until there have been enough kills, or any thread has failed.
    fn repeat(&self, mut step: impl FnMut(usize)) {
        struct EndsAll<'a>(&'a AtomicBool);
        impl Drop for EndsAll<'_> {
            fn drop(&mut self) {
                self.0.store(true, SeqCst);
            }
        }
        let _guard = EndsAll(&self.is_over);
        let is_on = || !self.is_over.load(SeqCst) && self.kills.load(SeqCst) < self.wanted_kills;
        (0..).take_while(|_| is_on()).for_each(&mut step);
    }
}

#[test]
fn kills_at_any_moment_tear_no_checkout_and_lose_no_edit_or_acknowledged_change() {
    let home = TestHome::offline();
    for (name, version) in ["notes", "tasks"].into_iter().flat_map(|it| [(it, "one"), (it, "two")])
    {
        let package = home.package(name).saying(version).file("journal.md", "");
        home.install(&package.file("deep/twin.md", skill_md(name, version)));
        home.edit(name, ".env", "local\n");
    }
    let scene = &Scene {
        home: home.path(),
        notes: home.checkout("notes"),
        wanted_kills: std::env::var("ANYY_TEST_KILLS").map_or(150, |it| it.parse().unwrap()),
        ..Scene::default()
    };

    thread::scope(|scope| {
        let parts = [
            victims::run_commands,
            victims::run_commands,
            victims::run_gateways,
            victims::run_mcp_servers,
            bystanders::edit,
            bystanders::read,
        ];
        for (seed, part) in (0..).zip(parts) {
            scope.spawn(move || part(scene, Rng::with_seed(seed)));
        }
    });

    let changes = assert_everyone_was_told_the_truth(&home, &scene.told.lock().unwrap());
    let edits = scene.edits.lock().unwrap();
    assert_no_edit_is_lost(&home, &edits);
    // An unswapped checkout, or half of one, would have passed for hand edits.
    home.json(["skills", "rollback", "--revision", "current", "tasks"]);
    assert!(home.revisions("tasks").iter().all(|it| it["kind"] == "install"));
    assert_eq!(home.files("tasks")[".env"].0, b"local\n");
    assert_eq!(home.json(["store", "check"])["faults"], json!([]));
    let (kills, edits) = (scene.kills.load(SeqCst), edits.len());
    writeln!(std::io::stderr(), "{kills} kills, {changes} changes, {edits} edits").unwrap();
}

/// Returns how many of the changes were made.
fn assert_everyone_was_told_the_truth(home: &TestHome, told: &[(String, Told)]) -> usize {
    let mut logged = HashMap::new();
    for operation in home.operations() {
        if let Some(message) = operation["message"].as_str() {
            let earlier = logged.insert(message.to_owned(), operation["id"].clone());
            assert!(earlier.is_none(), "{message} was done twice");
        }
    }
    let mut killed_after_commit = HashSet::new();
    for (message, told) in told {
        let operation = logged.get(message).unwrap_or_default();
        match told {
            Told::Done(id) => assert_eq!(operation, id, "{message}"),
            Told::Saved => assert!(!operation.is_null(), "{message} is lost"),
            Told::Refused => assert!(operation.is_null(), "{message} was refused, and done"),
            Told::Nothing => drop(killed_after_commit.insert(!operation.is_null())),
        }
    }
    assert_eq!(killed_after_commit.len(), 2, "no kill came on one side of a commit");
    logged.len()
}

fn assert_no_edit_is_lost(home: &TestHome, edits: &[String]) {
    home.wait(100 * 365 * 86_400);
    home.json(["skills", "save", "notes"]);
    // Each change clears away some replaced folders, having saved their late edits.
    for switch in ["disable", "enable"].into_iter().cycle().take(edits.len() + 1000) {
        if fs_err::read_dir(home.profile().join("displaced")).unwrap().next().is_some() {
            home.json(["skills", switch, "notes"]);
        }
    }
    home.json(["audit", "export", "--with-snapshots", "-o", "all.zip"]);

    let history = fs_err::read(home.at("all.zip")).unwrap();
    let folders = [home.checkout("notes"), home.profile().join("kept")];
    let on_disk = folders.iter().flat_map(|it| files_in(it).into_values()).flat_map(|it| it.0);
    let [history, on_disk] = [history, on_disk.collect()].map(|bytes| {
        let text = String::from_utf8_lossy(&bytes);
        HashSet::<String>::from_iter(text.split(['<', '>']).map(str::to_owned))
    });
    for edit in edits {
        let is_local = edit.starts_with("local");
        assert_eq!(history.contains(edit), !is_local, "{edit} in history");
        assert!(!is_local || on_disk.contains(edit), "{edit} is lost");
    }
}
