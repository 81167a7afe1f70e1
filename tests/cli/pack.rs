use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::{PackageBuilder, Run, TestHome, files_in, noise, notice_codes, skill_md};

const MIB: usize = 1 << 20;

/// Writes a package's files into a folder of the working folder.
fn unpacked(home: &TestHome, folder: &str, package: &PackageBuilder) -> PathBuf {
    let folder = home.work().join(folder);
    for (path, (bytes, executable)) in &package.files {
        let path = folder.join(path);
        fs_err::create_dir_all(path.parent().unwrap()).unwrap();
        fs_err::write(&path, bytes).unwrap();
        let mode = PermissionsExt::from_mode(if *executable { 0o700 } else { 0o660 });
        fs_err::set_permissions(path, mode).unwrap();
    }
    folder
}

fn entries(home: &TestHome, zip: &str) -> Vec<String> {
    let mut zip = zip::ZipArchive::new(fs_err::File::open(home.work().join(zip)).unwrap()).unwrap();
    let indices = 0..zip.len();
    let name = |index| String::from_utf8(zip.by_index(index).unwrap().name_raw().to_vec()).unwrap();
    indices.map(name).collect()
}

fn sample(home: &TestHome) -> PackageBuilder {
    let prose: String = (0..4000).map(|line| format!("step {} of {line}\r\n", line % 37)).collect();
    let package = home.package("notes").file("références/steps.md", prose).file("empty", "");
    package.script("scripts/run.sh", "#!/bin/sh\n")
}

#[test]
fn a_packed_revision_installs_as_the_same_tree() {
    let home = TestHome::new();
    let package = sample(&home).file(".env", "SHIPPED=1").file("node_modules/a.js", "");
    let tree = home.install(&package)["changes"][0]["tree"].take();
    home.install(&home.package("notes").saying("second"));
    home.json(["skills", "uninstall", "notes"]);

    home.json(["skills", "pack", "notes", "--revision", "v1", "-o", "old.zip"]);

    let outcome = home.json(["--profile", "other", "skills", "install", "old.zip"]);
    assert_eq!((&outcome["changes"][0]["tree"], &outcome["notices"]), (&tree, &json!([])));
    home.refuses("uninstalled", ["skills", "pack", "notes", "-o", "now.zip"]);
}

/// If a new version of the compressor changes this, the release notes must say so.
#[test]
fn the_same_tree_gives_the_same_bytes_from_anywhere() {
    let home = TestHome::new();
    home.install(&sample(&home));
    unpacked(&home, "draft", &sample(&home));

    for target in ["notes", "draft", "./draft/", "draft/scripts/.."] {
        let packed = home.json(["skills", "pack", target, "-o", "notes.zip"]);
        assert_eq!(
            packed["packages"][0]["sha256"],
            "3f7ded5a2165fb7ce9cedccfb5fa9ee157e3e23324af473e3dfc2631959e29c4"
        );
    }
    assert_eq!(
        entries(&home, "notes.zip"),
        ["notes/SKILL.md", "notes/empty", "notes/références/steps.md", "notes/scripts/run.sh"]
    );
}

#[test]
fn litter_and_local_files_stay_out_and_are_named() {
    let home = TestHome::new();
    let mut package =
        home.package("notes").file(".gitignore", "*.key\r\n").file(".env.example", "");
    for path in
        [".env", "a/.env.local", "my.key", ".git/HEAD", "venv/x", ".DS_Store", "__pycache__/x"]
    {
        package = package.file(path, "private");
    }
    unpacked(&home, "notes", &package);

    let packed = home.json(["skills", "pack", "./notes", "-o", "notes.zip"]);

    assert_eq!(
        entries(&home, "notes.zip"),
        ["notes/.env.example", "notes/.gitignore", "notes/SKILL.md"]
    );
    let left_out = json!([".env", ".git", "a/.env.local", "my.key", "venv"]);
    assert_eq!(packed["packages"][0]["left_out"], left_out);
    assert_eq!(notice_codes(&packed), ["left_out"]);
}

#[test]
fn a_file_that_stayed_local_in_a_checkout_is_not_packed_by_its_path() {
    let home = TestHome::new();
    home.install(&home.package("notes").file(".gitignore", "my.key"));
    home.edit("notes", "my.key", "private");
    home.install(&home.package("notes").saying("second"));

    home.json(["skills", "pack", home.checkout("notes").to_str().unwrap(), "-o", "notes.zip"]);

    assert_eq!(entries(&home, "notes.zip"), ["notes/SKILL.md"]);
}

#[test]
fn a_name_packs_the_current_revision_and_tells_of_edits_and_of_a_folder_called_so() {
    let home = TestHome::new();
    let tree = home.install(&home.package("notes"))["changes"][0]["tree"].take();
    home.edit("notes", "draft.md", "unsaved");
    unpacked(&home, "notes", &home.package("notes").saying("other"));

    let packed = home.json(["skills", "pack", "notes", "-o", "notes.zip"]);

    assert_eq!(packed["packages"][0]["tree"], tree);
    assert_eq!(notice_codes(&packed), ["name_before_path", "edits_not_packed"]);
}

#[test]
fn a_discovered_skill_is_packed_and_inspected_by_its_name() {
    let home = TestHome::new();
    unpacked(&home, "team/draft", &home.package("notes").file(".env", "private"));
    home.json(["skills", "roots", "add", "team"]);

    home.json(["skills", "pack", "notes", "writing-skills", "-o", "out/"]);

    assert_eq!(entries(&home, "out/notes.zip"), ["notes/SKILL.md"]);
    assert_eq!(home.json(["skills", "inspect", "notes"])["left_out"], json!([".env"]));
    home.json(["skills", "install", "out/notes.zip", "out/writing-skills.zip"]);
}

#[test]
fn the_wrapper_and_the_entry_file_get_their_proper_names() {
    let home = TestHome::new();
    let folder = unpacked(&home, "My Notes", &home.package("notes"));
    fs_err::rename(folder.join("SKILL.md"), folder.join("skill.md")).unwrap();

    let packed = home.json(["skills", "pack", "My Notes", "-o", "out/deep/"]);

    assert_eq!(entries(&home, "out/deep/notes.zip"), ["notes/SKILL.md"]);
    assert_eq!(notice_codes(&packed), ["entry_file_renamed", "wrapper_differs"]);
}

#[test]
fn packages_written_into_the_folder_are_not_packed_again() {
    let home = TestHome::new();
    let fixture = fs_err::read(home.work().join(home.package("other").zip())).unwrap();
    let package = home.package("notes").file("big", noise(1, 6 * MIB)).file("fixture.zip", fixture);
    let folder = unpacked(&home, "notes", &package);

    let hashes = ["a.zip", "a.zip", "dist/", "b.skill"].map(|output| {
        let mut command = home.command(["--json", "skills", "pack", ".", "-o", output]);
        let run = Run::from(command.current_dir(&folder).output().unwrap());
        run.success().json()["packages"][0]["sha256"].take()
    });

    assert!(hashes.iter().all(|it| *it == hashes[0]));
    assert_eq!(
        entries(&home, "notes/b.skill"),
        ["notes/SKILL.md", "notes/big", "notes/fixture.zip"]
    );
}

#[test]
fn a_package_written_into_a_checkout_is_not_packed_again() {
    let home = TestHome::new();
    home.install(&home.package("notes"));
    let (folder, zip) = (home.checkout("notes"), home.checkout("notes").join("notes.zip"));
    let pack = ["skills", "pack", folder.to_str().unwrap(), "-o", zip.to_str().unwrap()];

    let [first, second] = [home.json(pack), home.json(pack)].map(|it| it["packages"][0].clone());

    assert_eq!(second["sha256"], first["sha256"]);
    assert_eq!(second["left_out"], json!(["notes.zip"]));
}

#[test]
fn several_skills_are_all_packed_or_none_is() {
    let home = TestHome::new();
    unpacked(&home, "a", &home.package("a"));
    unpacked(&home, "b", &home.package("b"));
    unpacked(&home, "b2", &home.package("b").saying("second"));
    unpacked(&home, "bad", &home.package("bad").file("SKILL.md", "no frontmatter"));
    let before = files_in(&home.work());

    home.refuses("no_frontmatter", ["skills", "pack", "a", "bad", "-o", "out/"]);
    home.refuses("same_name_twice", ["skills", "pack", "b", "b2", "-o", "out/"]);
    home.refuses("several_to_one_file", ["skills", "pack", "a", "b", "-o", "out"]);
    assert!(files_in(&home.work()) == before && !home.work().join("out").exists());

    let run = home.run(["skills", "pack", "a", "b", "./a", "-o", "out/"]);
    assert_eq!(run.success().stdout.lines().count(), 2);
    home.json(["skills", "install", "out/a.zip", "out/b.zip"]);
}

#[test]
fn only_a_package_of_the_same_skill_or_an_empty_file_is_written_over() {
    let home = TestHome::new();
    let folder = unpacked(&home, "notes", &home.package("notes"));
    home.write("empty", "");
    let other = home.package("other").zip();

    home.refuses("output_in_the_way", ["skills", "pack", "notes", "-o", "notes/SKILL.md/"]);
    fs_err::write(folder.join("a.md"), "mine").unwrap();
    home.refuses("output_in_the_way", ["skills", "pack", "notes", "-o", "notes/a.md"]);
    home.refuses("output_in_the_way", ["skills", "pack", "notes", "-o", "notes/SKILL.md"]);
    home.json(["skills", "pack", "notes", "-o", "empty"]);
    let refusal = home.refuses("output_in_the_way", ["skills", "pack", "notes", "-o", &other]);
    let packed = home.json(["skills", "pack", "notes", "-o", "empty"]);

    assert_eq!(fs_err::read(folder.join("a.md")).unwrap(), b"mine");
    assert!(refusal.contains("a package of other"), "{refusal}");
    assert_eq!(packed["packages"][0]["replaced"], true);
}

#[test]
fn a_skill_is_packed_as_long_as_its_zip_can_fit_the_limit() {
    let home = TestHome::new();
    let room = 10 * MIB - skill_md("notes", "first").len();
    let pack = ["skills", "pack", "./notes", "-o", "notes.zip"];
    // The headers of two entries, and the end of the directory.
    let headers = 2 * (76 + "notes/SKILL.md".len() + "notes/big".len()) + 22;

    unpacked(&home, "notes", &home.package("notes").file("big", noise(1, room - headers)));
    home.json(pack);
    unpacked(&home, "notes", &home.package("notes").file("big", noise(1, room)));
    assert!(home.refuses("archive_too_large", pack).contains("hardly compress"));
    unpacked(&home, "notes", &home.package("notes").file("big", vec![0; room]));
    home.json(pack);
    unpacked(&home, "notes", &home.package("notes").file("big", vec![0; room + 1]));
    assert!(home.refuses("unpackable_file", pack).contains("10 MiB"));
}

#[test]
fn what_would_not_make_a_whole_package_is_refused() {
    let home = TestHome::new();
    let folder = unpacked(&home, "all/notes", &home.package("notes"));
    let refuses = |code, target| home.refuses(code, ["skills", "pack", target, "-o", "out.zip"]);

    assert!(refuses("no_skill", "all/").contains("anyy skills pack ./all/*/ -o packages/"));
    refuses("folder_not_found", "./nothing");
    refuses("no_such_skill", "nothing");
    refuses("not_a_folder", "all/notes/SKILL.md");
    home.refuses("invalid_revision", ["skills", "pack", "all/notes", "-r", "v1", "-o", "out.zip"]);
    unpacked(&home, "all/notes/inner", &home.package("inner"));
    refuses("several_skills", "all/notes");
    fs_err::os::unix::fs::symlink("../secret", folder.join("link")).unwrap();
    assert!(refuses("unpackable_file", "all/notes").contains("link (a link)"));
}

#[test]
fn a_refused_install_says_how_to_pack() {
    let home = TestHome::new();
    unpacked(&home, "it's mine", &home.package("notes"));
    let several = home.package("all").file("pdf/SKILL.md", "").zip();

    let folder = home.refuses("folder_source", ["skills", "install", "it's mine"]);
    let several = home.refuses("several_skills", ["skills", "install", &several]);

    assert!(folder.contains(r#"`anyy skills pack "./it's mine" -o skill.zip`"#), "{folder}");
    assert!(several.contains("`anyy skills pack ./all ./all/pdf -o packages/`"), "{several}");
}

#[test]
fn packing_neither_creates_a_profile_nor_writes_among_its_files() {
    let home = TestHome::new();
    home.refuses("folder_not_found", ["skills", "pack", "writing-skills", "./no", "-o", "out/"]);
    home.install(&home.package("notes"));
    let roundabout = "default/skills/absent/../../store/a.zip";
    for output in ["default/store/", "default/store/a.zip", "default", "other/store/", roundabout] {
        let output = format!("../.anyy/profiles/{output}");
        home.refuses("inside_profile", ["skills", "pack", "notes", "-o", &output]);
    }
}

#[test]
fn a_package_that_lacks_a_shipped_file_is_not_called_a_revision() {
    let home = TestHome::new();
    home.install(&home.package("notes").file(".env", "KEY="));
    let folder = home.checkout("notes");
    let pack = ["skills", "pack", folder.to_str().unwrap(), "-o", "notes.zip"];
    assert_eq!(home.json(pack)["packages"][0]["number"], 1);

    home.edit("notes", ".env", "KEY=private");

    assert_eq!(home.json(pack)["packages"][0]["number"], Value::Null);
    assert_eq!(home.json(["skills", "inspect", "notes"])["notices"], json!([]));
}

#[test]
fn saving_a_second_entry_file_warns_that_the_revision_cannot_be_packed() {
    let home = TestHome::new();
    home.install(&home.package("notes"));
    home.edit("notes", "inner/SKILL.md", skill_md("inner", "x"));

    assert_eq!(notice_codes(&home.json(["skills", "save", "notes"])), ["nested_skill"]);

    let refusal = home.refuses("several_skills", ["skills", "pack", "notes", "-o", "notes.zip"]);
    assert!(refusal.contains("`anyy skills save`") && !refusal.contains(".gitignore"), "{refusal}");
}

#[test]
fn a_link_among_the_checkouts_is_taken_over_by_packing_it() {
    let home = TestHome::new();
    home.install(&home.package("other"));
    let folder = unpacked(&home, "draft", &home.package("k"));
    fs_err::os::unix::fs::symlink(&folder, home.checkout("k")).unwrap();

    for command in ["save", "rollback"] {
        let refusal = home.refuses("not_managed", ["skills", command, "k"]);
        assert!(refusal.contains("pack k -o k.zip") && refusal.contains("install --force k.zip"));
    }

    home.json(["skills", "pack", "k", "-o", "k.zip"]);
    home.json(["skills", "install", "--force", "k.zip"]);
    assert_eq!(home.skill("k")["source"], "managed");
    assert_eq!(files_in(&folder), home.files("k"));
}

#[test]
fn every_folder_that_is_refused_is_named_at_once() {
    let home = TestHome::new();
    for (folder, name) in [("a", "Bad"), ("b", "good"), ("c", "no way")] {
        crate::support::write_skill(&home.work().join(folder), name, "text");
    }

    let refusal = home.refuses("invalid_name", "skills pack ./a ./b ./c -o out/".split(' '));

    assert!(
        refusal.starts_with("./a would not") && refusal.contains("\n./c would not"),
        "{refusal}"
    );
    assert!(!home.work().join("out").exists());
}

#[test]
fn litter_among_the_folders_of_a_pattern_is_left_out() {
    let home = TestHome::new();
    home.write("skills/notes/SKILL.md", skill_md("notes", "Takes notes"));
    home.write("skills/__MACOSX/._notes", "");

    let packed = home.json(["skills", "pack", "skills/__MACOSX/", "skills/notes/", "-o", "out/"]);

    assert_eq!(notice_codes(&packed), ["left_out"]);
    assert_eq!(Vec::from_iter(files_in(&home.work().join("out")).into_keys()), ["notes.zip"]);
    home.run(["skills", "pack", "skills/__MACOSX", "skills/__MACOSX/", "-o", "out/"]).exits(1);
}
