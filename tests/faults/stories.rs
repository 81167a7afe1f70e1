//! Every kind of change, in the surroundings that make it hardest.
//!
//! A sync is spare where a later one happens to come in time, or nothing is at stake. Beside each
//! is the test that needs it. The path `""` is the profile's own folder.

use serde_json::json;

use crate::seen::SECRET;
use crate::story::{Kind, Story};
use crate::support::noise;
use crate::trace::INPUT;

/// A hand edit, an added file, each kind of local file, and a link, which history cannot hold.
pub(crate) const HAND_WORK: &str =
    "echo edited >$N/data.md; echo added >$N/mine.md; echo local 1 >$N/.env
    mkdir $N/.venv $N/cache; echo local 2 >$N/.venv/lib; echo local 3 >$N/cache/page
    ln -s local-link $N/link";

const FAILED_COMMIT: &str = "fdatasync:error=EIO:when=1";

/// With `notes-1.zip` to `notes-3.zip`, `other-1.zip` and `third-1.zip` at hand.
pub(crate) fn story(scene: &str) -> Story {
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
    let installs =
        "anyy skills install notes-2.zip other-1.zip; anyy skills install -f notes-1.zip";
    let mut story = story(&format!("{installs}; {HAND_WORK}"));
    story.then("skills uninstall notes");
    story.then("skills rollback --revision v1 notes");
    story.spare.push(""); // `replace`
    story.spare.push("local"); // `replace`
    story
}

pub(crate) fn edits_that_nobody_synced() -> Story {
    let mut story = story("anyy skills install notes-1.zip");
    story.act(Kind::FreshEdit, "mkdir $N/new; echo mine >$N/new/mine.md", &[]);
    story.then("skills save notes");
    story.act(Kind::FreshEdit, "echo two >$N/data.md", &[]);
    story.then("skills install --force notes-2.zip");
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
    story
}

pub(crate) fn import_of_a_purge() -> Story {
    let mut story = story(&format!(
        "team() {{ ANYY_HOME=team anyy \"$@\"; }}
        team skills install notes-3.zip; team audit export -o old.zip; anyy audit import old.zip
        team skills install -f notes-1.zip; team store purge notes key --yes
        team audit export -o team.zip; echo local >$N/.env
        printf {SECRET} >>$P/store/log; anyy skills list",
    ));
    story.then("audit import --yes team.zip");
    story.walk = Some("staging/ID");
    story.spare.push("staging"); // `import_into_nothing`
    story.spare.push("staging"); // `purge`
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
    story.walk = Some("displaced");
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
    story.spare.push("store/log"); // `repair_from_a_package`
    story
}

/// A first repair has found no copy.
pub(crate) fn with_a_lost_file() -> Story {
    let story = story("anyy skills install notes-2.zip; rm $N/bin/run");
    destroy_a_record(&story);
    story.given("! anyy store repair");
    story
}

pub(crate) fn repair_from_a_package() -> Story {
    let mut story = with_a_lost_file();
    story.then("store repair --from notes-2.zip");
    story.spare.push("store/log"); // `second_attempts`
    story
}

pub(crate) fn a_torn_tail() -> Story {
    let mut story = story("anyy skills install notes-1.zip; echo torn >>$P/store/log");
    story.then("skills disable notes");
    story.spare.push("store/log"); // `a_commit_that_fails`
    story
}

pub(crate) fn a_log_that_lost_its_end() -> Story {
    let mut story = story(
        "anyy skills install notes-1.zip; cp $P/store/log .; anyy skills disable notes
        cp log $P/store/log",
    );
    story.act(Kind::Reader, "skills list", &[]);
    story.then("skills protect notes");
    story.spare.push("store"); // `second_attempts`
    story
}

pub(crate) fn a_commit_that_fails() -> Story {
    let mut story = story("anyy skills install notes-1.zip");
    let install = "skills install --force notes-2.zip";
    story.act(Kind::Refused, install, &[FAILED_COMMIT]);
    story.act(Kind::InDoubt, install, &[FAILED_COMMIT, "ftruncate:error=EIO"]);
    story.act(Kind::Reader, "skills list", &[]);
    story.then("skills disable notes");
    story.spare.push("staging/ID"); // `second_attempts`
    story.spare.push("staging/ID/notes.ID.swap"); // `second_attempts`
    story
}

pub(crate) fn links() -> Story {
    let mut story = story("anyy skills install notes-1.zip");
    story.act(Kind::Resumable, "skills link --dir ~/agent", &[]);
    story.then("skills install other-1.zip");
    story.then("skills disable notes");
    story.act(Kind::Resumable, "skills unlink --dir ~/agent", &[]);
    story.spare.push(""); // `settings`
    story
}

/// The copy has a local file to bring along, and one whose place is taken.
pub(crate) fn adoption() -> Story {
    let mut story = story(
        "anyy skills install notes-1.zip; mkdir ~/agent; cp -R $N ~/agent; echo local 1 >$N/.env
        anyy skills link --dir ~/agent; cd ~/agent/notes; echo local 2 >.env; echo local 3 >.env.test",
    );
    story.act(Kind::Resumable, "skills link --dir ~/agent --adopt", &[]);
    story.spare.push(""); // `second_attempts`
    story.spare.push("links/ID/.ends.unfinished"); // `links`
    story.spare.push("kept/notes"); // `a_link_in_place_of_a_checkout`
    story
}

pub(crate) fn a_link_in_place_of_a_checkout() -> Story {
    let mut story = story("anyy skills install notes-1.zip; rm -r $N; ln -s local-link $N");
    story.then("skills install --force notes-2.zip");
    story
}

pub(crate) fn a_patch_over_hand_edits() -> Story {
    let mut story = story(&format!("anyy skills install notes-1.zip; {HAND_WORK}"));
    let client = json!({ "name": "test", "version": "1" });
    let hello =
        json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client });
    let arguments = json!({
        "action": "patch", "name": "notes", "file_path": "data.md",
        "old_string": "edited", "new_string": "patched",
    });
    let call = json!({ "name": "skill_manage", "arguments": arguments });
    let messages = [
        json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello }),
        json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }),
        json!({ "jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": call }),
    ];
    let input = story.home.work().join(INPUT);
    fs_err::write(&input, messages.map(|it| format!("{it}\n")).concat()).unwrap();
    story.then("mcp");
    story.given("grep -q patched $N/data.md");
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

/// The earlier export is of another history, and so is kept, with its signature.
pub(crate) fn an_export_over_another() -> Story {
    let mut story = story(
        "anyy skills install notes-1.zip; mkdir ~/out; export ANYY_HOME=team
        anyy skills install other-1.zip; anyy audit export -o ~/out/audit.zip
        echo signed >~/out/audit.zip.sig",
    );
    story.act(Kind::Resumable, "audit export -o ~/out/audit.zip", &[]);
    story
}

pub(crate) fn git_export() -> Story {
    let mut story = story("anyy skills install notes-1.zip; mkdir ~/out");
    story.act(Kind::Resumable, "audit export --format git -o ~/out/history", &[]);
    story
}
