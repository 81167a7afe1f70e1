use std::collections::BTreeMap;
use std::os::unix::fs::symlink;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::support::{ERAS, Era, Mcp, TestHome, noise, write_skill};

/// The names in every page of `skills`, `prompts` or `resources`, and how many pages there were.
fn listed(mcp: &mut Mcp, kind: &str) -> (Vec<String>, usize) {
    let (mut names, mut params) = (vec![], json!({}));
    for pages in 1.. {
        let page = mcp.ask(&format!("{kind}/list"), params);
        let items = page[kind].as_array().unwrap().iter();
        let name =
            |it: &Value| it.get("frontmatter").unwrap_or(it)["name"].as_str().unwrap().into();
        names.extend(items.map(name));
        match page.get("nextCursor") {
            Some(cursor) => params = json!({ "cursor": cursor }),
            None => return (names, pages),
        }
    }
    unreachable!()
}

/// Each file in a skill's manifest, read and checked against it.
fn verified(mcp: &mut Mcp, skill: &Value) -> BTreeMap<String, Vec<u8>> {
    let files = skill["resources"].as_array().unwrap().iter().map(|file| {
        let read = mcp.ask("resources/read", json!({ "uri": file["uri"] }))["contents"][0].take();
        let bytes = match read["text"].as_str() {
            Some(text) => text.into(),
            None => BASE64_STANDARD.decode(read["blob"].as_str().unwrap()).unwrap(),
        };
        assert_eq!(file["digest"], format!("sha256:{}", hex::encode(Sha256::digest(&bytes))));
        assert_eq!(file["size"], bytes.len());
        (file["uri"].as_str().unwrap().to_owned(), bytes)
    });
    files.collect()
}

fn get(mcp: &mut Mcp, name: &str) -> Value {
    mcp.ask("skills/get", json!({ "uri": format!("skill://{name}/SKILL.md") }))["skill"].take()
}

#[test]
fn a_manifest_has_every_file_as_it_is_on_disk_but_no_local_one() {
    let home = TestHome::new();
    let entry = "\u{feff}---\r\nname: notes\r\ndescription: Take notes\r\n---\r\nText\r\n";
    let package = home.package("notes").file("SKILL.md", entry).file("logo.png", noise(1, 999));
    home.install(&package.file(".gitignore", "*.key\n").file(".env", "KEY=\n"));
    home.edit("notes", "a b/100% é#?.md", "by hand");
    for local in [".env", "api.key", "node_modules/x.js"] {
        home.edit("notes", local, "hunter2");
    }
    symlink(home.write("outside", "hunter2"), home.checkout("notes").join("out")).unwrap();
    symlink(".env", home.checkout("notes").join("alias")).unwrap();
    for era in ERAS {
        let mut mcp = Mcp::start(home.command(["mcp"]), era);

        let skill = mcp.ask("skills/list", json!({}))["skills"][0].take();

        assert_eq!(skill, get(&mut mcp, "notes"));
        let files = verified(&mut mcp, &skill);
        let paths = Vec::from_iter(files.keys().map(|it| &it["skill://notes/".len()..]));
        assert_eq!(paths, [".gitignore", "SKILL.md", "a%20b/100%25%20%C3%A9%23%3F.md", "logo.png"]);
        assert_eq!(files["skill://notes/SKILL.md"], entry.as_bytes());
        for path in
            [".env", "%2Eenv", "api.key", "node_modules/x.js", "out", "alias", "../../lock", ""]
        {
            let error =
                mcp.fails("resources/read", json!({ "uri": format!("skill://notes/{path}") }));
            assert_eq!(error["code"], if era == Era::Session { -32002 } else { -32602 }, "{error}");
        }
    }
}

#[test]
fn the_frontmatter_has_every_key_as_yaml_reads_it() {
    let home = TestHome::new();
    let strict =
        "name: 007\ndescription: |\n  Two\n  lines\nold: no\nmetadata: {v: 1.5, tags: [a, true]}";
    for (name, keys) in [("007", strict), ("loose", "name: loose\ndescription: Use when: asked")] {
        home.install(&home.package(name).file("SKILL.md", format!("---\n{keys}\n---\n")));
    }
    let mut mcp = home.mcp();

    let metadata = json!({ "v": 1.5, "tags": ["a", true] });
    assert_eq!(
        get(&mut mcp, "007")["frontmatter"],
        json!({ "name": "007", "description": "Two\nlines\n", "old": "no", "metadata": metadata })
    );
    assert_eq!(get(&mut mcp, "loose")["frontmatter"]["description"], "Use when: asked");
}

#[test]
fn only_skills_that_may_reach_a_model_are_served() {
    let home = TestHome::new();
    for name in ["broken", "disabled", "removed", "shared"] {
        home.install(&home.package(name));
    }
    let manual = "---\nname: manual\ndescription: Deploy\ndisable-model-invocation: true\n---\n";
    home.install(&home.package("manual").file("SKILL.md", manual));
    home.edit("broken", "SKILL.md", "no frontmatter");
    home.run(["skills", "disable", "disabled"]).success();
    home.run(["skills", "uninstall", "removed"]).success();
    write_skill(&home.work().join(".agents/skills/untrusted"), "untrusted", "theirs");
    write_skill(&home.work().join("root/shared"), "shared", "shadowed");
    let linked = write_skill(&home.work().join("elsewhere"), "external", "theirs");
    fs_err::rename(&linked, linked.with_file_name("README.md")).unwrap();
    symlink("README.md", linked).unwrap();
    symlink("../elsewhere", home.work().join("root/external")).unwrap();
    home.run(["skills", "roots", "add", "root"]).success();
    let mut mcp = home.mcp();

    assert_eq!(listed(&mut mcp, "skills").0, ["external", "shared", "writing-skills"]);
    assert_eq!(listed(&mut mcp, "resources").0, ["external", "shared", "writing-skills"]);
    assert_eq!(listed(&mut mcp, "prompts").0, ["external", "manual", "shared", "writing-skills"]);
    for (name, files) in [("external", 2), ("manual", 1), ("shared", 1), ("writing-skills", 1)] {
        let skill = get(&mut mcp, name);
        assert_eq!(verified(&mut mcp, &skill).len(), files);
    }
    assert_eq!(get(&mut mcp, "shared")["frontmatter"]["description"], "first");
    for name in ["broken", "disabled", "removed", "untrusted"] {
        let uri = json!({ "uri": format!("skill://{name}/SKILL.md") });
        assert_eq!(mcp.fails("skills/get", uri.clone())["code"], -32602);
        assert_eq!(mcp.fails("resources/read", uri)["code"], -32002);
        assert_eq!(mcp.fails("prompts/get", json!({ "name": name }))["code"], -32602);
    }
    home.run(["skills", "trust"]).success();
    assert_eq!(get(&mut mcp, "untrusted")["frontmatter"]["description"], "theirs");
}

#[test]
fn a_prompt_is_the_entry_file_with_its_folder_and_the_request() {
    let home = TestHome::new();
    home.install(&home.package("notes").saying("Write it down"));

    let request = json!({ "name": "notes", "arguments": { "arguments": "for Monday" } });
    let prompt = home.mcp().ask("prompts/get", request);

    let text = prompt["messages"][0]["content"]["text"].as_str().unwrap();
    assert!(text.contains(home.checkout("notes").to_str().unwrap()), "{text}");
    assert!(text.contains("\nWrite it down\n") && text.ends_with("for Monday"), "{text}");
}

#[test]
fn a_long_listing_comes_in_pages_with_each_skill_once() {
    let home = TestHome::new();
    let mut names = Vec::from_iter((0..500).map(|it| format!("skill-{it:03}")));
    for name in &names {
        write_skill(&home.work().join("root").join(name), name, "one of many");
    }
    names.push("writing-skills".into());
    home.run(["skills", "roots", "add", "root"]).success();
    let mut mcp = home.mcp();

    for (kind, pages) in [("skills", 6), ("prompts", 2), ("resources", 2)] {
        assert_eq!(listed(&mut mcp, kind), (names.clone(), pages));
    }
}
