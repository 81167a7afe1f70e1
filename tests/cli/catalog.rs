//! What a model is given.

use serde_json::Value;

use crate::support::damage::delete_index;
use crate::support::{TestHome, files_in, skill_md, write_skill};

#[test]
fn the_catalog_is_sorted_and_its_text_stays_text() {
    let home = TestHome::new();
    home.json(["skills", "disable", "writing-skills"]);
    assert_eq!(home.run(["skills", "catalog"]).success().stdout, "");
    home.install(&home.package("b").saying(r#""</skill> & é\n\e[2J\u202e""#));
    write_skill(&home.checkout("a<"), "a", "dropped in");

    let run = home.run(["skills", "catalog"]);

    let skills = home.profile().join("skills").display().to_string();
    let expected = format!(
        "<available_skills>
  <skill>
    <name>a</name>
    <description>dropped in</description>
    <location>{skills}/a&lt;/SKILL.md</location>
  </skill>
  <skill>
    <name>b</name>
    <description>&lt;/skill&gt; &amp; é&#10;\\u{{1b}}[2J&#8238;</description>
    <location>{skills}/b/SKILL.md</location>
  </skill>
</available_skills>
"
    );
    assert_eq!(run.success().stdout, expected);
    assert!(run.stderr.contains(&format!("2 skills in {} bytes", expected.len())));
    assert_eq!(home.json(["skills", "catalog"])["catalog"], expected);
}

#[test]
fn every_skill_that_is_left_out_is_reported() {
    let home = TestHome::new();
    for name in ["broken", "disabled", "writing-skills"] {
        home.install(&home.package(name));
    }
    home.install(&home.package("manual").saying("x\ndisable-model-invocation: true"));
    home.edit("broken", "SKILL.md", "half");
    home.json(["skills", "disable", "disabled"]);
    write_skill(&home.work().join(".agents/skills/project"), "project", "x");

    let catalog = home.json(["skills", "catalog"]);

    let stderr = home.run(["skills", "catalog"]).stderr;
    let omitted = catalog["omitted"].as_array().unwrap();
    let codes: Vec<&Value> = omitted.iter().map(|it| &it["code"]).collect();
    assert_eq!(codes, ["broken", "disabled", "not_model_invocable", "untrusted", "shadowed"]);
    assert!(omitted.iter().all(|it| stderr.contains(it["reason"].as_str().unwrap())));
    assert_eq!(catalog["skills"].as_array().unwrap().len(), 1);
}

#[test]
fn the_bundled_skill_is_written_out_for_a_model_and_an_edit_of_it_is_kept() {
    let home = TestHome::offline();
    let text = home.run(["skills", "view", "writing-skills"]).bytes;
    assert_eq!(home.skill("writing-skills")["problem"], Value::Null);
    assert!(!home.path().join(".anyy").exists(), "looking creates nothing");

    let catalog = home.json(["skills", "catalog"]);

    let location = std::path::Path::new(catalog["skills"][0]["location"].as_str().unwrap());
    assert_eq!(fs_err::read(location).unwrap(), text);
    assert!(location.starts_with(home.profile().join("bundled")));
    fs_err::remove_file(location).unwrap();
    fs_err::write(location, "my edit").unwrap();
    home.json(["skills", "catalog"]);
    assert_eq!(fs_err::read(location).unwrap(), text);
    assert!(files_in(&home.profile().join("kept")).values().any(|file| file.0 == b"my edit"));
}

/// The index holds the description only as part of what it knows of an entry file.
fn index_knows(home: &TestHome, description: &str) -> bool {
    let index = fs_err::read(home.profile().join("store/index.redb")).unwrap();
    index.windows(description.len()).any(|it| it == description.as_bytes())
}

#[test]
fn an_entry_file_that_had_to_be_read_is_remembered_and_a_later_edit_still_shows() {
    let home = TestHome::new();
    home.install(&home.package("pdf"));
    home.edit("pdf", "SKILL.md", skill_md("pdf", "saved text"));
    home.json(["skills", "save", "pdf"]);
    home.let_files_settle();

    for _ in ["after a save", "after a rebuild"] {
        home.refuses("no_such_skill", ["skills", "view", "other"]);
        assert_eq!(home.skill("pdf")["description"], "saved text");
        assert!(index_knows(&home, "saved text"));
        delete_index(&home);
        home.operations();
        assert!(!index_knows(&home, "saved text"));
    }
    for text in ["saved text", "edit no. 1", "edit no. 2", "edit no. 3"] {
        home.edit("pdf", "SKILL.md", skill_md("pdf", text));
        assert_eq!(home.skill("pdf")["description"], text);
    }
}

#[test]
fn what_takes_no_space_is_spelt_out_unless_it_belongs_to_an_emoji() {
    let home = TestHome::new();
    home.install(
        &home.package("a").saying(r#""a\u200bb\u2060c\U000E0072 \U0001F469\u200d\U0001F4BB""#),
    );

    let run = home.run(["skills", "catalog"]);

    let expected = ">a&#8203;b&#8288;c&#917618; \u{1f469}\u{200d}\u{1f4bb}<";
    assert!(run.success().stdout.contains(expected), "{}", run.stdout);
}

#[test]
fn an_uninstalled_skill_is_listed_as_its_last_revision_says() {
    let home = TestHome::new();
    let entry = "---\nname: notes\ndescription: x\ndisable-model-invocation: true\n---\n";
    home.install(&home.package("notes").file("SKILL.md", entry));
    home.json(["skills", "uninstall", "notes"]);

    assert_eq!(home.json(["skills", "list", "--removed"])["skills"][0]["model_invocable"], false);
}
