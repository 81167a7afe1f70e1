//! Skills that are found rather than installed: roots, workspaces, trust and `config.toml`.

use std::path::PathBuf;

use fs_err::os::unix::fs::symlink;
use serde_json::{Value, json};

use crate::support::{TestHome, files_in, noise, skill_md, write_skill};

fn add_root(home: &TestHome, name: &str) -> PathBuf {
    let root = home.path().join(name);
    fs_err::create_dir_all(&root).unwrap();
    home.json(["skills", "roots", "add", root.to_str().unwrap()]);
    root
}

fn rows(home: &TestHome, name: &str) -> Vec<Value> {
    let listing = home.json(["skills", "list"]);
    listing["skills"].as_array().unwrap().iter().filter(|it| it["name"] == name).cloned().collect()
}

fn offered(home: &TestHome, name: &str) -> Value {
    let catalog = home.json(["skills", "catalog"]);
    let skill = catalog["skills"].as_array().unwrap().iter().find(|it| it["name"] == name);
    skill.map_or(Value::Null, |it| it["description"].clone())
}

#[test]
fn each_source_shadows_the_next_and_all_stay_listed() {
    let home = TestHome::new();
    let name = "writing-skills";
    home.install(&home.package(name).saying("managed"));
    fs_err::create_dir(home.path().join(".git")).unwrap();
    let places = [
        home.profile().join("skills/dropped"),
        home.work().join(".agents/skills/a"),
        home.work().join(".claude/skills/a"),
        home.path().join(".agents/skills/a"),
        add_root(&home, "z-first").join("group/a"),
        add_root(&home, "a-second").join("a"),
    ];
    for (number, place) in places.iter().enumerate() {
        write_skill(place, name, &format!("place {number}"));
    }
    home.json(["skills", "trust"]);

    let all = rows(&home, name);
    let sources: Vec<_> = all.iter().map(|it| it["source"].as_str().unwrap()).collect();
    assert_eq!(sources.join(" "), "managed local local local local external external bundled");
    assert_eq!(all[0]["problem"], Value::Null);
    assert!(all[1..].iter().all(|it| it["problem"] == "shadowed by the managed skill"));

    home.json(["skills", "uninstall", name]);
    for (number, place) in places.iter().enumerate() {
        let text = format!("place {number}");
        assert_eq!(offered(&home, name), text);
        assert_eq!(home.run(["skills", "view", name]).stdout, skill_md(name, &text));
        fs_err::remove_dir_all(place).unwrap();
    }
    assert_eq!(home.skill(name)["source"], "bundled");
}

#[test]
fn nothing_in_a_root_hangs_the_list_or_hides_another_skill() {
    let home = TestHome::new();
    let gone = add_root(&home, "gone");
    fs_err::remove_dir(&gone).unwrap();
    let root = add_root(&home, "root");
    write_skill(&root.join("z/good"), "good", "fine");
    write_skill(&home.path().join("elsewhere"), "linked", "fine");
    for hidden in [".hidden/a", "node_modules/a", "z/good/nested"] {
        write_skill(&root.join(hidden), "unseen", "no");
    }
    for (target, link) in [("../elsewhere", "a"), (".", "loop"), ("self", "self"), ("no", "dead")] {
        symlink(target, root.join(link)).unwrap();
    }
    let entry = |folder: &str| {
        fs_err::create_dir(root.join(folder)).unwrap();
        root.join(folder).join("SKILL.md")
    };
    fs_err::write(entry("good"), "no frontmatter").unwrap();
    fs_err::write(entry("Binary Junk"), noise(1, 500)).unwrap();
    fs_err::File::create(entry("huge")).unwrap().set_len(1 << 36).unwrap();
    fs_err::write(entry("lower").with_file_name("skill.md"), skill_md("lower", "x")).unwrap();
    symlink("../z/good/SKILL.md", entry("outside")).unwrap();
    home.named_pipe(entry("pipe"));

    let names = ["binary-junk", "good", "good", "huge", "linked", "lower", "outside", "pipe"];
    assert_eq!(home.names(), names);
    assert_eq!(offered(&home, "good"), "fine");
    for (name, why) in [
        ("huge", "10 MiB"),
        ("pipe", "not a plain file"),
        ("lower", "exactly SKILL.md"),
        ("outside", "leaves the skill"),
    ] {
        assert!(home.skill(name)["problem"].as_str().unwrap().contains(why), "{name}");
        home.run(["skills", "view", name]).exits(1);
    }
    let stderr = home.run(["skills", "list"]).stderr;
    assert!(stderr.contains(&format!("{}: it does not exist", gone.display())), "{stderr}");
}

#[test]
fn neither_an_unreadable_folder_nor_a_read_only_profile_hides_a_skill() {
    let home = TestHome::offline();
    home.install(&home.package("managed"));
    let root = add_root(&home, "root");
    for name in ["locked", "open"] {
        write_skill(&root.join(name), name, "theirs");
    }
    home.shell("cd; rm -rf .anyy/*/*/bundled .anyy/*/*/store/index.redb");

    let modes = "chmod -R a-w .anyy; chmod 0 root/locked";
    let run = home.run_unprivileged(modes, &["--json", "skills", "catalog"]);

    let catalog = run.success().json();
    let column = |list: &str, key: &str| -> Vec<Value> {
        catalog[list].as_array().unwrap().iter().map(|it| it[key].clone()).collect()
    };
    assert_eq!(column("skills", "name"), ["managed", "open"]);
    assert_eq!(column("omitted", "name"), ["locked", "writing-skills"]);
    assert_eq!(column("omitted", "reason")[0], "its SKILL.md cannot be read: permission denied");
}

#[test]
fn a_large_root_keeps_its_order_and_an_endless_one_is_cut_short_with_a_notice() {
    let home = TestHome::new();
    let root = add_root(&home, "root");
    for number in 0..100 {
        write_skill(&root.join(format!("z{number:02}")), "same", &format!("copy {number}"));
    }
    for number in 0..20_000 {
        fs_err::create_dir(root.join(number.to_string())).unwrap();
    }

    let listing = home.json(["skills", "list"]);

    for (number, row) in listing["skills"].as_array().unwrap()[..100].iter().enumerate() {
        assert_eq!(row["description"], format!("copy {number}"));
        assert_eq!(row["shadowed"], number > 0);
    }
    assert!(listing["notices"][0]["message"].as_str().unwrap().contains("more than 20000 folders"));
}

#[test]
fn management_refuses_a_discovered_skill_and_says_why() {
    let home = TestHome::new();
    home.refuses("read_only_skill", ["skills", "uninstall", "writing-skills"]);
    let root = add_root(&home, "root");
    write_skill(&root.join("pdf"), "pdf", "theirs");
    let before = files_in(&root);

    for command in ["uninstall", "rollback", "save", "history", "diff", "status"] {
        let said = home.refuses("read_only_skill", ["skills", command, "pdf"]);
        assert!(said.contains(&format!("external skill in {}/pdf", root.display())), "{said}");
    }
    assert!(home.refuses("no_such_skill", ["skills", "view", "pdff"]).contains("mean pdf?"));
    assert_eq!(home.operations().len(), 0, "adding a root is no operation");
    home.install(&home.package("pdf"));
    assert_eq!(files_in(&root), before);
}

#[test]
fn disabling_a_discovered_skill_is_an_operation_on_its_name() {
    let home = TestHome::new();
    home.refuses("no_such_skill", ["skills", "disable", "pdf"]);
    let entry = write_skill(&add_root(&home, "root").join("pdf"), "pdf", "theirs");
    assert_eq!(home.json(["audit", "log", "pdf"]), json!({"operations": []}));

    home.json(["skills", "disable", "pdf"]);

    assert_eq!(
        (home.skill("pdf")["enabled"].clone(), offered(&home, "pdf")),
        (json!(false), json!(null))
    );
    assert_eq!(
        home.run(["skills", "disable", "pdf"]).stdout,
        "pdf is unchanged: disabled, not protected\n"
    );
    assert!(home.run(["audit", "log", "pdf"]).success().stdout.contains("pdf disabled"));
    fs_err::remove_file(entry).unwrap();
    home.json(["skills", "enable", "pdf"]);
    home.json(["skills", "disable", "pdf"]);
    assert_eq!(home.install(&home.package("pdf"))["changes"][0]["enabled"], false);
}

#[test]
fn view_stays_inside_a_discovered_skill_and_shows_no_local_file() {
    let home = TestHome::new();
    let folder = add_root(&home, "root").join("pdf");
    write_skill(&folder, "pdf", "theirs");
    for (path, text) in [("a.md", "A"), (".env", "K=1"), (".gitignore", "key"), ("key", "K")] {
        fs_err::write(folder.join(path), text).unwrap();
    }
    fs_err::write(home.path().join("secret"), "S").unwrap();
    symlink("../../secret", folder.join("out")).unwrap();
    symlink(".env", folder.join("alias")).unwrap();

    assert_eq!(home.run(["skills", "view", "pdf", "a.md"]).stdout, "A");
    assert_eq!(
        home.json(["skills", "view", "pdf"])["files"],
        json!([".gitignore", "SKILL.md", "a.md"])
    );
    for path in [".env", "key", "alias"] {
        home.refuses("local_file", ["skills", "view", "pdf", path]);
    }
    home.refuses("leaves_skill", ["skills", "view", "pdf", "out"]);
    home.refuses("invalid_path", ["skills", "view", "pdf", "../../secret"]);
}

#[test]
fn a_workspace_reaches_a_model_only_while_it_is_trusted() {
    let home = TestHome::new();
    write_skill(&add_root(&home, "root").join("pdf"), "pdf", "external");
    write_skill(&home.work().join(".claude/skills/pdf"), "pdf", "workspace");
    write_skill(&home.path().join(".claude/skills/above"), "above", "outside the repository");
    home.write(".git", "gitdir: elsewhere");
    fs_err::create_dir(home.work().join("src")).unwrap();

    assert_eq!(home.names(), ["pdf", "pdf"]);
    assert_eq!(home.skill("pdf")["trusted"], false);
    home.json(["skills", "trust", ".."]);
    assert_eq!(offered(&home, "pdf"), "external", "trust does not reach into a repository");

    assert_eq!(home.json(["skills", "trust", "src"])["skills"], json!(["pdf"]));
    assert_eq!(offered(&home, "pdf"), "workspace");
    home.json(["skills", "trust", "--revoke"]);
    assert_eq!(offered(&home, "pdf"), "external");
}

#[test]
fn roots_are_checked_and_kept_in_order() {
    let home = TestHome::new();
    home.refuses("not_a_folder", ["skills", "roots", "add", "nowhere"]);
    home.refuses("no_such_root", ["skills", "roots", "remove", "nowhere"]);
    let (b, a) = (add_root(&home, "b"), add_root(&home, "a"));
    write_skill(&a, "itself", "the root is the skill");
    home.refuses("inside_profile", ["skills", "roots", "add", home.profile().to_str().unwrap()]);

    let again = home.json(["skills", "roots", "add", "../b/"]);

    let root = |path, skills| json!({"path": path, "exists": true, "skills": skills});
    assert_eq!(again["roots"], json!([root(&b, 0), root(&a, 1)]));
    fs_err::remove_dir(&b).unwrap();
    assert_eq!(home.json(["skills", "roots", "remove", "~/b"])["roots"], json!([root(&a, 1)]));
}

#[test]
fn changing_the_config_keeps_its_comments_and_its_line_ends() {
    let home = TestHome::new();
    write_skill(&add_root(&home, "a").join("pdf"), "pdf", "theirs");
    let path = home.profile().join("config.toml");
    let saved = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let text = |list| saved(&format!("# mine\n[skills]\nroots = [\n{list}]\n\n[model] # later\n"));
    fs_err::write(&path, text("  # first\n  '~/old', # gone\n  \"~/a \" # team\n".into())).unwrap();
    assert_eq!(home.names(), ["pdf"]);

    let b = add_root(&home, "b");
    home.json(["skills", "roots", "remove", "~/old"]);

    let list = format!("  # first\n # gone\n  \"~/a \", # team\n    {b:?},\n");
    assert_eq!(fs_err::read_to_string(&path).unwrap(), text(list));
}

#[test]
fn a_mistake_in_the_config_is_named_by_line_and_hides_no_managed_skill() {
    let home = TestHome::new();
    home.install(&home.package("pdf"));
    for text in [
        &b"\n[skills]\nroots = [/srv]\n"[..],
        b"\n[skills]\nroots = '/srv'\n",
        b"\n[skills]\nroot = ['/srv']\n",
        b"[skills]\nroots = [\n 1]\n",
        b"\n\nroots = ['/srv']\n",
        b"\n\n# caf\xe9\n",
    ] {
        fs_err::write(home.profile().join("config.toml"), text).unwrap();
        let run = home.run(["skills", "list"]);
        assert!(run.success().stdout.contains("pdf"));
        assert!(run.stderr.contains("config.toml, line 3: "), "{}", run.stderr);
        home.refuses("invalid_config", ["skills", "roots", "add", "."]);
        home.refuses("invalid_config", ["skills", "link", "claude"]);
    }
}

#[test]
fn a_dropped_folder_is_switched_by_its_skills_name_and_not_its_own() {
    let home = TestHome::new();
    home.install(&home.package("other"));
    write_skill(&home.checkout("folder-a"), "real-b", "dropped in");

    assert!(home.refuses("no_such_skill", ["skills", "disable", "folder-a"]).contains("real-b"));

    home.json(["skills", "disable", "real-b"]);
    assert_eq!(home.skill("real-b")["enabled"], false);
}

#[test]
fn an_external_skill_is_listed_as_it_is_now_whatever_was_cached_of_it() {
    let home = TestHome::offline();
    let folder = add_root(&home, "team").join("notes");
    write_skill(&folder, "notes", "first");
    let (entry, cache) = (folder.join("SKILL.md"), home.profile().join("cache/entries-1"));
    let written = fs_err::metadata(&entry).unwrap().modified().unwrap();
    home.let_files_settle();
    let said = |text| assert_eq!(offered(&home, "notes"), text);
    let first = offered(&home, "notes");
    assert!(cache.exists());
    said(first.clone());

    // The same file, size and time of modification.
    let text = fs_err::read_to_string(&entry).unwrap();
    fs_err::write(&entry, text.replace("first", "other")).unwrap();
    fs_err::File::open(&entry).unwrap().set_modified(written).unwrap();
    let other = json!(first.as_str().unwrap().replace("first", "other"));
    assert_ne!(first, other);
    said(other.clone());

    fs_err::write(&cache, noise(1, 100)).unwrap();
    said(other);
    fs_err::remove_file(&entry).unwrap();
    said(Value::Null);
}

#[test]
fn a_dropped_in_skill_is_switched_by_its_own_name_and_not_by_its_folders() {
    let home = TestHome::new();
    home.install(&home.package("other"));
    home.edit("folder", "SKILL.md", crate::support::skill_md("notes", "Takes notes"));

    for switch in ["disable", "protect"] {
        let run = home.run(["skills", switch, "folder"]);

        assert!(run.exits(1).stderr.contains("goes by the name notes"), "{}", run.stderr);
    }
}
