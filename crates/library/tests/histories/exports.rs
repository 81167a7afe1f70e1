//! Exports a profile, and has other profiles follow it by import and by sync.

use std::collections::BTreeSet;
use std::io::{Cursor, Read};
use std::rc::Rc;

use anyy_library::*;

use crate::files::{File, read_folder};
use crate::world::World;

/// An export that was made, and must be made again on request.
pub(crate) struct Earlier {
    head: OperationId,
    with_snapshots: bool,
    bytes: Vec<u8>,
}

const FILE: &str = "export.zip";

impl World {
    pub(crate) fn check_exports(&mut self) {
        let Some(&head) = self.ids.last() else { return };
        let with_snapshots = self.dice.one_in(2);
        self.check_past_exports(with_snapshots);

        let bytes = self.export(&self.client(), None, with_snapshots).unwrap();
        assert_eq!(contents(&bytes), self.model.exported(with_snapshots));
        let extends = self.dice.pick(&self.ids).map(ToString::to_string);
        let verified = self.client().send(Verify { file: FILE.into(), extends, signers: None });
        assert_eq!(verified.unwrap().head, head);

        let copy = self.dice.pick(["copy-1", "copy-2", "copy-3"]).unwrap();
        let copy = self.client_of(copy);
        let imported = copy.send(Import { file: FILE.into(), allow_purge: true }).unwrap();
        assert!(imported.outcome.is_complete() && copy.send(Check).unwrap().faults.is_empty());
        self.check_checkouts_of(&copy);
        assert!(self.export(&copy, None, with_snapshots).unwrap() == bytes, "the copy differs");

        self.exports.push(Earlier { head, with_snapshots, bytes });
        self.check_git_export();
    }

    fn check_past_exports(&mut self, with_snapshots: bool) {
        if let Some(earlier) = self.dice.pick(&self.exports) {
            let until = Some(Until::Operation(earlier.head));
            let again = self.export(&self.client(), until, earlier.with_snapshots);
            let is_whole = contents(&earlier.bytes).iter().all(|it| self.model.is_stored(it));
            match again {
                Ok(bytes) => assert!(is_whole && bytes == earlier.bytes, "the past has changed"),
                Err(error) => assert_eq!((error.code(), is_whole), ("purged_since", false)),
            }
        }
        let time = self.dice.time(&self.model);
        let head = self.ids[..self.model.position_at(time)].last();
        match self.export(&self.client(), Some(Until::Time(time)), with_snapshots) {
            Ok(_) => {
                let verified =
                    self.client().send(Verify { file: FILE.into(), ..Verify::default() });
                assert_eq!(Some(&verified.unwrap().head), head);
            }
            Err(error) => assert_eq!(error.code(), head.map_or("no_history", |_| "purged_since")),
        }
    }

    fn check_git_export(&mut self) {
        let (client, follower) = (self.client(), self.client_of("follower"));
        let export = GitExport { output: "team.git".into(), until: None };
        if let Err(error) = client.send(export.clone()) {
            assert_eq!(error.code(), "git_holds_purged", "{error}");
            fs_err::remove_dir_all(self.path("team.git")).unwrap();
            client.send(export).unwrap();
        }
        let lines = client.send(Lock::default()).unwrap().skills;
        let lines = String::from_iter(lines.iter().map(|it| format!("\n{it}")));
        let lock = self.path("team.lock");
        fs_err::write(&lock, format!("{LOCK_HEADER}{lines}")).unwrap();

        let sync = SyncToLock { lock: lock.clone(), from: "team.git".into(), message: None };
        follower.send(sync).unwrap();

        self.check_checkouts_of(&follower);
        assert!(follower.send(CheckLock { lock }).unwrap().matches);
    }

    fn export(&self, of: &Client, until: Option<Until>, with_snapshots: bool) -> Result<Vec<u8>> {
        let _ = fs_err::remove_file(self.path(FILE));
        of.send(Export { output: FILE.into(), until, with_snapshots, sign: None })?;
        Ok(fs_err::read(self.path(FILE))?)
    }

    #[track_caller]
    fn check_checkouts_of(&self, other: &Client) {
        for (name, skill) in &self.model.skills {
            let folder = read_folder(&other.profile().skills().join(name));
            assert_eq!(folder.as_ref(), skill.state.in_force().map(|_| skill.current()), "{name}");
        }
    }
}

/// The text of each file in an export.
fn contents(export: &[u8]) -> BTreeSet<Rc<str>> {
    let mut zip = zip::ZipArchive::new(Cursor::new(export)).unwrap();
    // The first two entries are the head and the report.
    let objects = (2..zip.len()).filter_map(|index| {
        let mut bytes = vec![];
        zip.by_index(index).unwrap().read_to_end(&mut bytes).unwrap();
        (!bytes.starts_with(b"anyy ")).then(|| File::from_bytes(&bytes).text)
    });
    objects.collect()
}
