//! Programs that use a checkout, and know nothing of anyy.

use std::io::{self, Write};
use std::thread::sleep;
use std::time::Duration;

use fastrand::Rng;
use rustix::fs::{Mode, OFlags, openat};

use super::Scene;
use crate::support::skill_md;

/// Adds lines to a shipped file, to new files and to local ones, and is slow to write once it has
/// opened one.
pub(super) fn edit(scene: &Scene, mut rng: Rng) {
    scene.repeat(|count| {
        let new = format!("draft-{}.md", count % 20);
        let path = rng.choice(["journal.md", "journal.md", &new, ".env", ".venv/log"]).unwrap();
        let edit = format!("{} {count}", if path.starts_with('.') { "local" } else { "edit" });
        if path.starts_with(".venv") {
            let _ = fs_err::create_dir(scene.notes.join(".venv"));
        }
        match fs_err::OpenOptions::new().append(true).create(true).open(scene.notes.join(path)) {
            Ok(mut file) => {
                sleep(Duration::from_micros(rng.u64(..20_000)));
                file.write_all(format!("<{edit}>\n").as_bytes()).unwrap();
                scene.edits.lock().unwrap().push(edit);
            }
            // A local folder follows the swap a moment later.
            Err(error) => assert!(path.starts_with(".venv"), "{error}"),
        }
    });
}

/// Reads two files of one folder, which must be whole and of one version.
pub(super) fn read(scene: &Scene, _: Rng) {
    scene.repeat(|_| {
        let folder = fs_err::File::open(&scene.notes).unwrap();
        let [entry, twin] = ["SKILL.md", "deep/twin.md"].map(|path| {
            let file = openat(&folder, path, OFlags::RDONLY | OFlags::CLOEXEC, Mode::empty());
            let file = fs_err::File::from_parts(file.expect(path).into(), path);
            io::read_to_string(file).unwrap()
        });
        assert!(["one", "two"].iter().any(|it| entry == skill_md("notes", it)), "{entry}");
        assert_eq!(entry, twin);
        assert!(fs_err::read(scene.notes.join(".env")).unwrap().starts_with(b"local\n"));
        sleep(Duration::from_micros(200));
    });
}
