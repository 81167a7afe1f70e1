use crate::support::TestHome;

const EDITED: &str = "---\nname: notes\ndescription: Edited by hand\n---\n";

#[test]
fn each_change_through_a_gateway_reloads_its_catalog() {
    let home = TestHome::offline();
    let _gateway = home.gateway();

    assert_eq!(home.install(&home.package("notes"))["reload"], "done");
    home.install(&home.package("notes").file("more.md", "more"));
    assert_eq!(home.skill("notes")["number"], 2);
    assert_eq!(home.json(["skills", "rollback", "notes", "--now"])["reload"], "done");
    assert_eq!(home.skill("notes")["number"], 1);
    assert_eq!(home.json(["skills", "protect", "notes"])["reload"], "done");
    assert_eq!(home.skill("notes")["protected"], true);
    assert_eq!(home.json(["skills", "uninstall", "notes"])["reload"], "done");
    assert!(home.names().is_empty());

    let package = home.package("notes").zip();
    assert_eq!(home.json(["skills", "install", "--dry-run", &package])["reload"], "skipped");
}

#[test]
fn a_hand_edit_is_viewed_at_once_and_listed_after_a_reload_which_records_nothing() {
    let home = TestHome::offline();
    home.install(&home.package("notes"));
    let _gateway = home.gateway();
    let (before, log) = (home.skill("notes"), home.log());

    home.edit("notes", "SKILL.md", EDITED);
    home.edit("dropped", "SKILL.md", EDITED.replace("notes", "dropped"));

    assert_eq!(home.run(["skills", "view", "notes"]).success().stdout, EDITED);
    assert_eq!((home.skill("notes"), home.names().len()), (before, 1));
    assert_eq!(home.run(["skills", "reload"]).success().stdout, "Reloaded the catalog: 3 skills\n");
    assert_eq!(home.skill("notes")["description"], "Edited by hand");
    assert_eq!(home.names(), ["dropped", "notes"]);
    assert_eq!(home.log(), log);
}

#[test]
fn a_reload_links_a_skill_that_has_come_to_a_root() {
    let home = TestHome::offline();
    let (root, agent) = (home.path().join("team"), home.path().join("agent"));
    fs_err::create_dir(&root).unwrap();
    let _gateway = home.gateway();
    home.json(["skills", "roots", "add", root.to_str().unwrap()]);
    home.json(["skills", "link", "--dir", agent.to_str().unwrap()]);
    fs_err::create_dir(root.join("notes")).unwrap();
    fs_err::write(root.join("notes/SKILL.md"), EDITED).unwrap();

    home.json(["skills", "reload"]);

    assert_eq!(fs_err::read_to_string(agent.join("notes/SKILL.md")).unwrap(), EDITED);
}

#[test]
fn each_caller_sees_its_own_workspace_over_the_catalog() {
    let home = TestHome::offline();
    let _gateway = home.gateway();
    let folder = home.work().join(".agents/skills/notes");
    fs_err::create_dir_all(&folder).unwrap();
    fs_err::write(folder.join("SKILL.md"), EDITED).unwrap();

    let elsewhere = home.command(["skills", "list"]).current_dir(home.path()).output().unwrap();

    assert_eq!(home.skill("notes")["trusted"], false);
    assert!(!String::from_utf8_lossy(&elsewhere.stdout).contains("notes"));
    home.json(["skills", "trust"]);
    assert_eq!(home.skill("notes")["trusted"], true);
}

#[test]
fn with_no_gateway_a_reload_is_refused() {
    TestHome::offline().refuses("no_gateway", ["skills", "reload"]);
}

#[test]
fn with_no_gateway_now_saves_the_change_says_so_and_exits_3() {
    let home = TestHome::offline();
    let package = home.package("notes").zip();
    home.run(["skills", "install", "--now", "--dry-run", &package]).success();

    let installed = home.run(["skills", "install", "--now", &package]);
    assert!(installed.exits(3).stdout.starts_with("Installed notes"));
    assert!(installed.stderr.contains("the change is saved, but no catalog was reloaded"));

    for verb in ["uninstall", "rollback"] {
        let outcome = home.run(["--json", "skills", verb, "notes", "--now"]).exits(3).json();
        assert_eq!(outcome["reload"], "failed");
        assert_eq!(outcome["reload_error"], "no Gateway is running for this profile");
        assert_eq!(outcome["operation"], home.operations()[0]["id"]);
    }
    let _gateway = home.gateway();
    assert_eq!(home.names(), ["notes"], "found at the next start");
}

#[test]
fn protection_is_an_operation_that_outlives_the_skill() {
    let home = TestHome::new();
    home.install(&home.package("notes"));
    let say = |verb| home.run(["skills", verb, "notes"]).success().stdout.clone();

    assert_eq!(say("protect"), "Protected notes\nTo undo: anyy skills unprotect notes\n");
    assert!(say("protect").ends_with("), enabled, protected\n"));
    assert_eq!(home.json(["skills", "protect", "notes"])["changes"][0]["protected"], true);
    say("uninstall");
    home.install(&home.package("notes").file("more.md", "more"));
    assert_eq!(home.skill("notes")["protected"], true);
    assert_eq!(say("unprotect"), "Unprotected notes\nTo undo: anyy skills protect notes\n");
    let again = say("unprotect");
    assert!(
        again.starts_with("notes is unchanged: at v2 (") && again.ends_with(" not protected\n")
    );
    assert_eq!(home.operations().len(), 5);
}
