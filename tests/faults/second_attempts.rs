//! The syncs that are there for what a killed command has left unsynced. Each test kills one just
//! before a sync, and shows that the next command needs a sync of its own.

use crate::stories::{HAND_WORK, story, with_a_lost_file};
use crate::story::{Kind, Story};
use crate::syncs::assert_needed;

const INSTALLED: &str = "anyy skills install notes-1.zip";
const GIT_EXPORT: &str = "audit export --format git -o ~/out/history";

/// Runs a command again, which must make up for the sync of `path`.
fn again(mut story: Story, line: &str, path: &str) {
    story.kill(line, path);
    story.act(Kind::Resumable, line, &[]);
    assert_needed(&story, path);
}

fn recovered(mut story: Story, line: &str, killed_before: &str, needs: &str) {
    story.kill(line, killed_before);
    story.act(Kind::Reader, "skills list", &[]);
    assert_needed(&story, needs);
}

#[test]
fn new_folders_are_synced_though_they_are_there() {
    again(story(":"), "skills install notes-1.zip", ".anyy");
    let out = story(&format!("{INSTALLED}; mkdir ~/out; : >~/out/other"));
    again(out, "skills pack notes -o ~/out/packages/", "out");
}

#[test]
fn the_folders_for_checkouts_are_synced_if_they_come_after_the_store() {
    let scene = "anyy skills disable writing-skills";
    again(story(scene), "skills install notes-1.zip", "");
    let mut story = story(&format!("{INSTALLED}; rmdir $P/staging"));
    story.then("skills install other-1.zip");
    assert_needed(&story, "");
}

#[test]
fn a_setting_is_synced_though_it_is_set() {
    again(story(INSTALLED), "skills roots add ~/work", "");
}

#[test]
fn links_are_synced_though_they_are_true() {
    let scene = format!("{INSTALLED}; mkdir ~/agent; : >~/agent/other");
    again(story(&scene), "skills link --dir ~/agent", "agent");
}

#[test]
fn an_adoption_syncs_the_local_files_that_are_gone_from_the_copy() {
    let scene =
        format!("{INSTALLED}; mkdir ~/agent; cp -R $N ~/agent; echo local >~/agent/notes/.env");
    again(story(&scene), "skills link --dir ~/agent --adopt", "skills/notes");
}

#[test]
fn a_save_syncs_the_list_of_local_files_though_it_is_written() {
    let scene = format!("{INSTALLED}; echo local >$N/cache; rm $N/.gitignore");
    again(story(&scene), "skills save notes", "local");
}

#[test]
fn a_repair_syncs_a_log_that_needs_no_more_repair() {
    again(with_a_lost_file(), "store repair --from notes-2.zip", "store/log");
}

#[test]
fn a_git_export_syncs_all_that_the_last_one_renamed() {
    let first = format!("{INSTALLED}; mkdir ~/out");
    again(story(&first), GIT_EXPORT, "out");
    for path in ["out/history/objects/pack", "out/history/refs/heads"] {
        let scene = format!("{first}; anyy {GIT_EXPORT}; anyy skills disable notes");
        again(story(&scene), GIT_EXPORT, path);
    }
}

#[test]
fn a_log_with_no_index_has_its_name_synced() {
    let mut story = story("anyy skills install notes-3.zip; anyy skills install -f notes-1.zip");
    story.kill("store purge notes key --yes", "store");
    story.then("skills disable notes");
    assert_needed(&story, "store");
}

#[test]
fn a_recovery_syncs_the_list_of_local_files_before_it_moves_them() {
    let story = story(&format!("{INSTALLED}; {HAND_WORK}"));
    recovered(story, "skills install --force notes-2.zip", "local", "local");
}

#[test]
fn a_recovery_syncs_the_folders_that_local_files_have_left() {
    let scene = format!("{INSTALLED}; mkdir $N/.venv; echo local >$N/.venv/lib");
    let parked = story(&format!("{scene}; anyy skills uninstall notes"));
    recovered(parked, "skills rollback notes", "skills/notes", "local");
    let mut replaced = story(&scene);
    replaced.walk = Some("staging/ID");
    recovered(replaced, "skills install --force notes-2.zip", "skills/notes", "staging/ID");
}
