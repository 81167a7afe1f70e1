//! Going on after damage has taken an operation, or a snapshot's file.

use crate::support::TestHome;
use crate::support::damage::{
    delete_index, destroy, faults, forget_old_checkouts, kinds, record_of, records,
};

/// Four operations and `good.zip`, after which the one at `index` and the index are destroyed.
fn having_lost(index: usize) -> TestHome {
    let home = TestHome::new();
    home.install(&home.package("other"));
    for key in ["leaked", "leaked again", "revoked"] {
        home.install(&home.package("notes").file("key", key));
    }
    home.json(["audit", "export", "-o", "good.zip"]);
    destroy(&home, records(&home.log(), b'C')[index].clone());
    delete_index(&home);
    home.run(["skills", "list"]).success();
    home
}

#[test]
fn a_change_waits_for_a_repair_while_damage_hides_an_operation() {
    for index in [0, 3] {
        let home = having_lost(index);
        let refusal = home.refuses("needs_repair", ["skills", "disable", "notes"]);
        assert!(refusal.contains("`anyy store repair`"), "{refusal}");

        home.json(["store", "repair", "--from", "good.zip"]);

        home.json(["skills", "disable", "notes"]);
        home.json(["audit", "export", "-o", "after.zip"]);
    }
}

#[test]
fn changes_go_on_after_a_repair_that_failed_and_check_reports_a_contradiction_that_follows() {
    let home = having_lost(3);
    home.run(["store", "repair"]).exits(1);
    home.json(["skills", "disable", "notes"]);

    home.run(["store", "repair", "--from", "good.zip"]).exits(1);

    assert_eq!(kinds(&faults(&home)), ["unsound_history"]);
    home.refuses("unsound_history", ["audit", "export", "-o", "after.zip"]);
    let sound = home.operations()[1]["id"].take();
    home.json(["audit", "export", "-o", "after.zip", "--at", sound.as_str().unwrap()]);
}

#[test]
fn a_purge_is_refused_while_a_lost_operation_hides_a_version() {
    let home = having_lost(1);
    let purge = ["store", "purge", "notes", "key", "--yes"];
    home.run(["store", "repair"]).exits(1);
    home.refuses("broken_chain", purge);

    home.json(["store", "repair", "--from", "good.zip"]);

    assert_eq!(home.json(purge)["erased"]["versions"].as_array().unwrap().len(), 2);
    assert!(!home.log().windows(6).any(|it| it == b"leaked"));
}

#[test]
fn a_snapshots_lost_file_is_not_left_out_of_a_backup_unseen_and_a_later_repair_heals_it() {
    let home = TestHome::new();
    home.install(&home.package("notes"));
    home.edit("notes", "draft", "never published");
    home.install(&home.package("notes").saying("second"));
    home.json(["audit", "export", "-o", "backup.zip", "--with-snapshots"]);
    forget_old_checkouts(&home);
    destroy(&home, record_of(&home, "never published"));
    delete_index(&home);
    home.run(["skills", "list"]).success();
    home.refuses("needs_repair", ["audit", "export", "-o", "new.zip", "--with-snapshots"]);
    let view = ["skills", "view", "notes", "draft", "--revision", "v2"];
    home.refuses("missing_content", view);
    let _ = home.run(["store", "repair"]);
    assert!(home.refuses("withheld_content", view).contains("or lost to damage"));

    let repaired = home.json(["store", "repair", "--from", "backup.zip"]);

    assert_eq!(repaired["healed"][0]["kind"], "lost_blob");
    assert_eq!(home.run(view).success().bytes, b"never published");
}

#[test]
fn a_log_that_has_lost_its_end_is_a_fault_until_the_rest_is_imported() {
    let home = TestHome::new();
    home.install(&home.package("notes"));
    let log = home.log();
    home.install(&home.package("notes").saying("second"));
    home.json(["skills", "rollback", "notes"]);
    home.json(["audit", "export", "-o", "good.zip"]);
    home.set_log(log);

    let found = faults(&home);
    assert_eq!(kinds(&found), ["shortened_log"]);
    assert!(found[0]["cure"].as_str().unwrap().contains("set-aside/lost-"));

    home.json(["audit", "import", "good.zip"]);
    home.json(["store", "check"]);
}

#[test]
fn what_was_lost_is_called_a_revision_or_an_operation() {
    let home = having_lost(2);
    home.run(["store", "repair"]).exits(1);

    for (command, what) in [
        ("skills view notes --revision v2", "this needs v2 of notes, which the store has lost"),
        ("skills rollback notes", "this needs revision "),
        ("audit export -o after.zip", "this needs operation "),
    ] {
        let refusal = home.refuses("missing_content", command.split(' '));
        assert!(refusal.contains(what) && refusal.contains("--from FILE"), "{refusal}");
    }
    home.refuses("no_such_revision", ["skills", "view", "notes", "--revision", "v4"]);
}
