//! Every kind of change, in the surroundings that make it hardest.
//!
//! A sync is spare where a later one of the same folder comes in time, or where only another
//! story has anything at stake. The path `""` is the profile's own folder.

use crate::seen::SECRET;
use crate::story::{Kind, Story};
use crate::support::noise;

/// A hand edit, an added file, each kind of local file, and a link, which history cannot hold.
const HAND_WORK: &str = "echo edited >$N/data.md; echo added >$N/mine.md; echo local 1 >$N/.env
    mkdir $N/.venv $N/cache; echo local 2 >$N/.venv/lib; echo local 3 >$N/cache/page
    ln -s local-link $N/link";

const FAILED_COMMIT: &str = "fdatasync:error=EIO:when=1";

/// With `notes-1.zip` to `notes-3.zip`, `other-1.zip` and `third-1.zip` at hand.
fn story(scene: &str) -> Story {
    let story = Story::new();
    let notes = story.home.package("notes").file("same.md", "same");
    notes.clone().file("data.md", "one").file(".gitignore", "cache\n").zip();
    let second = notes.saying("second").file("data.md", "two\n");
    second.clone().script("bin/run", noise(1, 1500)).zip();
    second.saying("third").file("key", SECRET).zip();
    story.home.package("other").zip();
    story.home.package("third").zip();
    story.given(scene);
    story
}

pub(crate) fn first_install() -> Story {
    let mut story = story(":");
    story.then("skills install notes-2.zip other-1.zip");
    story.spare = vec!["", ""];
    story
}

pub(crate) fn replace() -> Story {
    let mut story = story(&format!("anyy skills install notes-1.zip; {HAND_WORK}"));
    story.then("skills install --force notes-2.zip");
    story
}

pub(crate) fn replace_with_no_exchange_or_hard_links() -> Story {
    let mut story = story(&format!("anyy skills install notes-1.zip; {HAND_WORK}"));
    story.lacks = vec!["renameat2:error=EINVAL".into(), "linkat:error=EPERM".into()];
    story.then("skills install --force notes-2.zip");
    story
}

pub(crate) fn rollback_and_a_late_edit() -> Story {
    let mut story = story("anyy skills install notes-1.zip; anyy skills install -f notes-2.zip");
    story.then("skills rollback --revision v1 notes");
    story.act(
        Kind::Edit,
        "for old in $P/displaced/*/*3-*/notes.*; do echo late >$old/late.md; done",
        &[],
    );
    story.wait_a_minute();
    story.then("skills disable notes");
    story
}

pub(crate) fn uninstall_and_restore() -> Story {
    let installs = "anyy skills install notes-2.zip; anyy skills install -f notes-1.zip";
    let mut story = story(&format!("{installs}; {HAND_WORK}"));
    story.then("skills uninstall notes");
    story.then("skills rollback --revision v1 notes");
    story.spare = vec!["", "", "local"];
    story
}

pub(crate) fn edits_that_nobody_synced() -> Story {
    let mut story = story("anyy skills install notes-1.zip");
    story.act(Kind::FreshEdit, "mkdir $N/new; echo mine >$N/new/mine.md", &[]);
    story.then("skills save notes");
    story.act(Kind::FreshEdit, "echo two >$N/data.md", &[]);
    story.then("skills install --force notes-2.zip");
    story.spare = vec!["staging*"];
    story
}

pub(crate) fn sync() -> Story {
    let mut story = story(
        "anyy skills install notes-1.zip other-1.zip; echo local >$N/.env; echo edited >$N/data.md
        team() { ANYY_HOME=team anyy \"$@\"; }
        team skills install notes-2.zip other-1.zip third-1.zip; team skills uninstall other
        team skills lock >skills.lock; team audit export -o team.zip",
    );
    story.then("skills sync skills.lock --from team.zip");
    story
}

pub(crate) fn import_into_nothing() -> Story {
    let mut story = story(
        "export ANYY_HOME=team; anyy skills install notes-1.zip; anyy audit export -o team.zip",
    );
    story.then("audit import team.zip");
    story.spare = vec!["", ""];
    story
}

pub(crate) fn import_of_a_purge() -> Story {
    let mut story = story(
        "team() { ANYY_HOME=team anyy \"$@\"; }
        team skills install notes-3.zip; team audit export -o old.zip; anyy audit import old.zip
        team skills install -f notes-1.zip; team store purge notes key --yes
        team audit export -o team.zip; echo local >$N/.env",
    );
    story.then("audit import --yes team.zip");
    story.spare = vec!["staging*", "store"];
    story
}

/// The secret is in the log, in a torn tail, in a displaced folder, and in a displaced and a
/// staged folder that were just deleted.
pub(crate) fn purge() -> Story {
    let mut story = story(&format!(
        "anyy skills install notes-3.zip; anyy skills install -f notes-1.zip
        printf {SECRET} >>$P/store/log; anyy skills list
        anyy skills rollback --revision v1 notes"
    ));
    story.wait_a_minute();
    story.then("skills rollback --revision v2 notes");
    story.act(Kind::Refused, "skills rollback --revision v1 notes", &[FAILED_COMMIT]);
    story.then("store purge notes key --yes");
    story.spare = vec!["displaced/*"];
    story
}

fn destroy_a_record(story: &Story) {
    let (mut log, start) = (story.home.log(), &noise(1, 1500)[..20]);
    let at = log.windows(20).position(|it| it == start).unwrap();
    log[at..at + 20].fill(0);
    fs_err::write(story.home.profile().join("store/log"), log).unwrap();
}

pub(crate) fn repair() -> Story {
    let mut story = story("anyy skills install notes-2.zip other-1.zip; rm -r $P/skills/other");
    destroy_a_record(&story);
    story.act(Kind::Resumable, "store repair", &[]);
    story.spare = vec!["store/log", "staging*"];
    story
}

/// A first repair has found no copy.
pub(crate) fn repair_from_a_package() -> Story {
    let mut story = story("anyy skills install notes-2.zip; rm $N/bin/run");
    destroy_a_record(&story);
    story.given("! anyy store repair");
    story.then("store repair --from notes-2.zip");
    story.spare = vec!["store/log"];
    story
}

pub(crate) fn a_torn_tail() -> Story {
    let mut story = story("anyy skills install notes-1.zip; echo torn >>$P/store/log");
    story.then("skills disable notes");
    story.spare = vec!["store/log"];
    story
}

pub(crate) fn a_log_that_lost_its_end() -> Story {
    let mut story = story(
        "anyy skills install notes-1.zip; cp $P/store/log .; anyy skills disable notes
        cp log $P/store/log",
    );
    story.act(Kind::Reader, "skills list", &[]);
    story.then("skills protect notes");
    story.spare = vec!["store"];
    story
}

pub(crate) fn a_commit_that_fails() -> Story {
    let mut story = story("anyy skills install notes-1.zip");
    let install = "skills install --force notes-2.zip";
    story.act(Kind::Refused, install, &[FAILED_COMMIT]);
    story.act(Kind::InDoubt, install, &[FAILED_COMMIT, "ftruncate:error=EIO"]);
    story.act(Kind::Reader, "skills list", &[]);
    story.then("skills disable notes");
    story.spare = vec!["staging/*"];
    story
}

pub(crate) fn links() -> Story {
    let mut story = story("anyy skills install notes-1.zip; mkdir ~/agent; cp -R $N ~/agent");
    story.act(Kind::Resumable, "skills link --dir ~/agent --adopt", &[]);
    story.then("skills install other-1.zip");
    story.then("skills disable notes");
    story.act(Kind::Resumable, "skills unlink --dir ~/agent", &[]);
    story.spare = vec!["", "", "", "links/*", "kept*"];
    story
}

/// The executable bit stands for all permissions, being the one that the disk model keeps.
pub(crate) fn settings() -> Story {
    let mut story =
        story("anyy skills install notes-1.zip; : >$P/config.toml; chmod 700 $P/config.toml");
    story.then("skills roots add ~/work");
    story
}

pub(crate) fn export_and_pack() -> Story {
    let mut story = story("anyy skills install notes-1.zip; mkdir ~/out; : >~/out/other");
    story.act(Kind::Resumable, "audit export -o ~/out/audit.zip", &[]);
    story.act(Kind::Resumable, "skills pack notes -o ~/out/packages/", &[]);
    story
}

pub(crate) fn git_export() -> Story {
    let mut story = story("anyy skills install notes-1.zip; mkdir ~/out");
    story.act(Kind::Resumable, "audit export --format git -o ~/out/history", &[]);
    story.spare = vec!["out", "out/._anyy-*"];
    story
}
