//! `skills sync --from` a Git repository.

use crate::support::{PackageBuilder, TestHome, skill_md};

/// A home with the export `team.git` of two versions, and a lock of the first.
fn team() -> (TestHome, PackageBuilder, String) {
    let team = TestHome::new();
    let first = team.package("notes").script("bin/run.sh", "#!/bin/sh\n").file("empty", "");
    let first = first.file(".gitattributes", "* text\n").file("_.gitattributes", "a\r\nb\n");
    team.install(&first);
    let lock = team.lock();
    team.install(&team.package("notes").saying("second"));
    team.run(["audit", "export", "--format", "git", "-o", "team.git"]).success();
    (team, first, lock)
}

#[test]
fn every_kind_of_clone_supplies_an_older_tree_whatever_its_working_files_say() {
    let (team, first, lock) = team();
    team.git(".", "clone -q -c core.autocrlf=true team.git windows");
    team.write("windows/notes/SKILL.md", skill_md("notes", "edited in the clone"));
    team.git(".", "clone -q --no-local --bare team.git repacked.git");
    team.git("repacked.git", "gc -q --aggressive");
    team.git(".", "init -q --bare loose.git");
    team.git("team.git", "push -q ../loose.git main:refs/heads/other");
    team.git(".", "clone -q --shared --separate-git-dir elsewhere team.git pointer");
    team.git("windows", "worktree add -q --detach ../linked");
    let commit = team.git("team.git", "rev-parse main~1");

    for source in ["team.git", "windows", "repacked.git", "loose.git", "pointer", "linked"] {
        let laptop = TestHome::new();
        laptop.run(["skills", "sync", &lock, "--from", &team.at(source)]).success();

        assert_eq!(laptop.files("notes"), first.files, "{source}");
        let origin = &laptop.revisions("notes")[0]["origin"];
        assert_eq!((&origin["file"], &origin["commit"]), (&source.into(), &commit[..].into()));
    }
}

#[test]
fn a_shallow_clone_supplies_its_own_lock_and_says_that_it_lacks_the_past() {
    let (team, _, old_lock) = team();
    team.install(&team.package("audit"));
    team.run(["audit", "export", "--format", "git", "-o", "team.git"]).success();
    team.git(".", "clone -q --no-local --depth 1 -c core.autocrlf=true team.git shallow");
    let (laptop, source) = (TestHome::new(), team.at("shallow"));

    let error = laptop.refuses("tree_not_found", ["skills", "sync", &old_lock, "--from", &source]);
    laptop.run(["skills", "sync", &team.at("shallow/skills.lock"), "--from", &source]).success();

    assert!(error.contains("which this clone lacks"), "{error}");
    assert_eq!(laptop.run(["skills", "lock"]).stdout, team.run(["skills", "lock"]).stdout);
}

#[test]
fn a_commit_that_only_claims_a_tree_is_not_believed() {
    let (team, _, _) = team();
    team.git(".", "clone -q team.git forged");
    team.write("forged/notes/SKILL.md", skill_md("notes", "forged"));
    team.git("forged", "commit -q -a --amend --no-edit");
    team.git("forged", "remote remove origin");

    let arguments = ["skills", "sync", &team.lock(), "--from", &team.at("forged")];
    TestHome::new().refuses("tree_not_found", arguments);
}

/// A repository whose objects are written by hand, in a home that has `notes`.
struct Handmade(TestHome);

impl Handmade {
    fn new() -> Self {
        let team = TestHome::new();
        team.install(&team.package("notes"));
        team.git(".", "init -q made");
        Self(team)
    }

    fn store(&self, kind: &str, bytes: &[u8]) -> String {
        let file = self.0.write("object", bytes);
        self.0.git_run("made", ["hash-object", "-w", "--literally", "-t", kind, &file]).stdout
    }

    fn tree(&self, mode: &str, names: &[&str], id: &str) -> String {
        let entry =
            |name| [format!("{mode} {name}\0").into_bytes(), hex::decode(id.trim()).unwrap()];
        self.store("tree", &names.iter().flat_map(entry).flatten().collect::<Vec<u8>>())
    }

    /// Commits `folder` as `notes`, which a sync must then pass over.
    #[track_caller]
    fn assert_passed_over(&self, folder: &str, cause: &str) {
        let (Self(team), root) = (self, self.tree("40000", &["notes"], folder));
        let commit = team.git("made", &format!("commit-tree -m made {}", root.trim()));
        team.git("made", &format!("update-ref HEAD {commit}"));

        let arguments = ["skills", "sync", &team.lock(), "--from", &team.at("made")];
        let error = TestHome::new().refuses("tree_not_found", arguments);
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn folders_past_the_rules_or_the_limits_are_passed_over() {
    let git = Handmade::new();
    let (small, large) = (git.store("blob", b"x"), git.store("blob", &vec![0; 11 << 20]));
    for (folder, cause) in [
        (git.tree("100644", &[".."], &small), "leaves the skill"),
        (git.tree("100644", &["A", "a"], &small), "differ only by letter case"),
        (git.tree("120000", &["SKILL.md"], &small), "is a link"),
        (git.tree("100644", &["large"], &large), "more than 10 MiB"),
    ] {
        git.assert_passed_over(&folder, cause);
    }
}

#[test]
#[ignore = "slow: walks folders up to the limit"]
fn a_folder_of_endless_empty_folders_is_passed_over() {
    let git = Handmade::new();
    let wide: Vec<String> = (0..1000).map(|number| format!("{number:0>200}")).collect();
    let wide: Vec<&str> = wide.iter().map(String::as_str).collect();

    let endless = (0..4).fold(git.store("tree", b""), |inner, _| git.tree("40000", &wide, &inner));

    git.assert_passed_over(&endless, "more folders than a skill can");
}

#[test]
fn a_repository_that_cannot_be_read_says_why_in_plain_words() {
    let (team, _, lock) = team();
    team.git(".", "init -q --object-format=sha256 other");
    team.git("other", "commit -q --allow-empty -m first");
    let arguments = ["skills", "sync", &lock, "--from", &team.at("other")];
    assert!(TestHome::new().refuses("tree_not_found", arguments).contains("SHA-256"));

    team.json(["skills", "disable", "notes"]);
    team.write("team.git/refs/heads/main.lock", "");
    let error = team.refuses("git", ["audit", "export", "--format", "git", "-o", "team.git"]);
    assert!(error.contains("main.lock") && !error.contains("Message {"), "{error}");
    assert!(error.contains("delete the file"), "{error}");
}
