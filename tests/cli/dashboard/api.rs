//! What scripts get, checked against the commands.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use super::http::{FORM, MULTIPART, Site, multipart, quoted_after};
use crate::support::{TestHome, write_skill};

const EXPECT: &str = "name=\"expect\" value=\"";

#[test]
fn reads_give_what_the_commands_give() {
    let site = Site::with_notes();
    site.home.edit("notes", "draft.md", "unsaved");
    for (path, command) in [
        ("/api/skills", &["skills", "list"][..]),
        ("/api/skills?removed=true", &["skills", "list", "--removed"]),
        ("/api/skills?at=today", &["skills", "list", "--at", "today"]),
        ("/api/skills/notes/history", &["skills", "history", "notes"]),
        ("/api/status", &["skills", "status"]),
        ("/api/status?names=notes,nobody,writing-skills", &["skills", "status"]),
    ] {
        assert_eq!(site.get(path).json(), site.home.json(command.iter().copied()), "{path}");
    }
}

#[test]
fn an_upload_installs_and_records_the_dashboard_and_the_files_own_name() {
    let site = Site::new();
    for (number, (sent, recorded)) in [
        ("Mes notes é.zip", "Mes notes é.zip"),
        ("../../up.skill", "up.skill"),
        ("notes", "notes"),
        ("..", "package.zip"),
    ]
    .into_iter()
    .enumerate()
    {
        let package = site.home.package("notes").script("run.sh", number.to_string());
        let body = multipart(sent, &site.zip(&package), &[("force", "true"), ("message", "why")]);

        site.post("/install/preview", MULTIPART, multipart(sent, &site.zip(&package), &[])).is(200);
        let outcome = site.post("/api/skills", MULTIPART, body).is(200).json();

        let revision = &site.home.revisions("notes")[0];
        assert_eq!(outcome["changes"][0]["revision"], revision["id"]);
        assert_eq!(outcome["reload"], "done");
        assert_eq!(revision["origin"]["file"], recorded);
        assert_eq!(revision["actor"]["channel"], "dashboard");
        assert_eq!(revision["message"], "why");
        assert_eq!(site.home.files("notes"), package.files);
    }
}

#[test]
fn replacing_takes_force_and_leaves_a_disabled_skill_disabled() {
    let site = Site::with_notes();
    let third = site.home.package("notes").saying("third");
    site.post("/api/skills/notes/disable", FORM, "").is(200);

    site.upload("/api/skills", &third, &[]).refuses(409, "already_installed");
    site.upload("/api/skills", &third, &[("force", "false")]).refuses(409, "already_installed");
    site.upload("/api/skills", &third, &[("force", "1"), ("dry_run", "1")]).is(200);
    assert_eq!(site.home.skill("notes")["description"], "second");

    site.upload("/api/skills", &third, &[("force", "true")]).is(200);
    assert_eq!(site.home.skill("notes")["description"], "third");
    assert_eq!(site.home.skill("notes")["enabled"], false);
}

#[test]
fn a_bad_package_and_a_read_only_skill_are_refused_as_the_commands_refuse_them() {
    let site = Site::new();

    site.post("/api/skills", MULTIPART, multipart("a.zip", b"text", &[])).refuses(422, "not_a_zip");
    let escaping = site.home.package("notes").file("../../x", "");
    site.upload("/api/skills", &escaping, &[]).refuses(422, "path_traversal");
    let swelling = site.home.package("notes").file("zeros", vec![0; 11 << 20]);
    site.upload("/api/skills", &swelling, &[]).refuses(413, "content_too_large");
    site.post("/api/skills/writing-skills/uninstall", FORM, "").refuses(409, "read_only_skill");
}

#[test]
fn a_change_takes_a_form_or_json() {
    let site = Site::with_notes();

    site.post("/api/skills/notes/rollback", FORM, "revision=v1").is(200);
    assert_eq!(site.home.skill("notes")["number"], 1);

    let json = r#"{"revision": "v2", "message": "again"}"#;
    site.post("/api/skills/notes/rollback", "application/json", json).is(200);
    assert_eq!(site.home.skill("notes")["number"], 2);
    assert_eq!(site.home.operations()[0]["message"], "again");
}

#[test]
fn a_confirm_is_refused_if_the_skill_has_changed_since_its_preview() {
    let site = Site::with_notes();
    let third = site.home.package("notes").saying("third");
    let meanwhile: [&dyn Fn(&str); 2] =
        [&|text| site.home.edit("notes", "draft.md", text), &|text| {
            drop(site.home.install(&site.home.package("notes").saying(text)))
        }];
    for change in meanwhile {
        site.home.edit("notes", "seen.md", "seen");
        let previews = [
            site.upload("/install/preview", &third, &[]).text,
            site.page("/skills/notes/rollback?to=v1"),
            site.page("/skills/notes/edits"),
        ];
        let [install, rollback, save] = previews.map(|page| quoted_after(&page, EXPECT));
        change("unseen");
        let before = site.home.log();

        for reply in [
            site.upload("/api/skills", &third, &[("force", "true"), ("expect", &install)]),
            site.post("/api/skills/notes/rollback", FORM, format!("revision=v1&expect={rollback}")),
            site.post("/api/skills/notes/save", FORM, format!("expect={save}")),
        ] {
            reply.refuses(409, "changed_since");
        }
        assert!(site.home.log() == before);
    }
    let fresh = quoted_after(&site.upload("/install/preview", &third, &[]).text, EXPECT);
    site.upload("/api/skills", &third, &[("force", "true"), ("expect", &fresh)]).is(200);
}

#[test]
fn downloads_are_the_bytes_that_the_commands_write() {
    let site = Site::with_notes();
    for (path, command, name) in [
        ("/api/skills/notes/package", &["skills", "pack", "notes"][..], "notes-v2.zip"),
        (
            "/api/skills/notes/package?revision=v1",
            &["skills", "pack", "notes", "--revision", "v1"],
            "notes-v1.zip",
        ),
        ("/api/export", &["audit", "export"], "anyy-audit-"),
    ] {
        site.home.run(command.iter().copied().chain(["-o", name])).success();

        let reply = site.get(path).is(200);

        assert!(reply.bytes == fs_err::read(site.home.work().join(name)).unwrap(), "{path}");
        assert!(
            reply
                .header("content-disposition")
                .starts_with(&format!("attachment; filename=\"{name}"))
        );
    }
}

#[test]
fn a_name_is_never_taken_for_a_file_where_the_gateway_was_started() {
    let home = TestHome::offline();
    write_skill(&home.work().join("nearby"), "nearby", "private");
    write_skill(&home.work().join(".agents/skills/project"), "project", "private");
    write_skill(&home.work().join("gone"), "gone", "private");
    home.install(&home.package("gone"));
    home.run(["skills", "uninstall", "gone"]).success();
    let site = Site::of(home);

    for name in ["nearby", "project", "gone"] {
        for page in ["", "/files", "/inspection"] {
            assert!(!site.get(&format!("/skills/{name}{page}")).text.contains("private"));
        }
        assert_ne!(site.get(&format!("/api/skills/{name}/package")).status, 200, "{name}");
    }
    assert!(!site.page("/").contains("project"));
}

#[test]
fn a_read_with_a_misspelt_field_is_refused_rather_than_answered_without_it() {
    let site = Site::with_notes();
    for path in [
        "skills/notes/package?rev=v1",
        "export?snapshots=true",
        "skills?until=today",
        "skills/notes/history?n=1",
        "status?name=notes",
    ] {
        site.get(&format!("/api/{path}")).refuses(400, "malformed_request");
    }
}

/// What the Undo of a page's change expects.
fn undo_guard(site: &Site, action: &str, fields: &str) -> String {
    let bearer = site.bearer();
    let headers = [("Authorization", &*bearer), ("Accept", "text/html"), ("Content-Type", FORM)];
    let path = format!("/api/skills/notes/{action}");
    let toast = site.ask("POST", &path, &headers, fields.as_bytes()).is(200).text;
    quoted_after(&toast, EXPECT)
}

#[test]
fn an_undo_expects_what_its_change_left_whatever_was_in_the_folder() {
    let site = Site::with_notes();
    let package = site.home.package("notes").file(".gitignore", "*.key\n").file(".env", "KEY=\n");
    site.home.install(&package);
    for (action, fields) in [
        ("disable", "message="),
        ("rollback", "revision=v3"),
        ("rollback", "revision=v1"),
        ("uninstall", "message="),
    ] {
        for path in ["draft.md", "mine.key", ".env"] {
            site.home.edit("notes", path, format!("{action} {fields}"));
        }

        let expect = undo_guard(&site, action, fields);

        site.post("/api/skills/notes/protect", FORM, format!("expect={expect}")).is(200);
    }
}

#[test]
fn an_undo_never_expects_an_edit_that_came_just_after_its_change() {
    let site = Site::with_notes();
    let clean = undo_guard(&site, "rollback", "revision=v1");
    let draft = site.home.checkout("notes").join("draft.md");
    let (_editing, stopped) = mpsc::channel::<()>();
    std::thread::spawn(move || {
        while stopped.recv_timeout(Duration::from_micros(200)) == Err(RecvTimeoutError::Timeout) {
            let _ = fs_err::write(&draft, "late");
        }
    });

    for _ in 0..10 {
        undo_guard(&site, "rollback", "revision=v2");
        assert_eq!(undo_guard(&site, "rollback", "revision=v1"), clean);
    }
}

#[test]
fn an_export_that_is_uploaded_is_an_invalid_package() {
    let site = Site::with_notes();
    site.home.json(["audit", "export", "-o", "a.zip"]);
    let export = fs_err::read(site.home.work().join("a.zip")).unwrap();
    let body = multipart("a.zip", &export, &[]);
    site.post("/api/skills", MULTIPART, body).refuses(422, "export_source");
}
