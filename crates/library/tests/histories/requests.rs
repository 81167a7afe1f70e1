//! The request for each command, and the files that it reads.

use std::path::PathBuf;

use anyy_library::*;

use crate::files::{self, ENTRY, File, Name, tree_id};
use crate::steps::Command;
use crate::world::World;

impl World {
    pub(crate) fn send(&self, client: &Client, command: &Command) -> Result<Outcome> {
        let write = |path: &str, bytes: Vec<u8>| {
            fs_err::write(self.path(path), bytes).unwrap();
            PathBuf::from(path)
        };
        let message = None;
        match *command {
            Command::Install { ref packages, force, dry_run } => {
                let zips = packages
                    .iter()
                    .map(|(name, it)| write(&format!("{name}.zip"), files::package(name, it)));
                client.send(Install { packages: zips.collect(), force, dry_run, message })
            }
            Command::Rollback(name, ref revision) => {
                client.send(Rollback { name: name.into(), revision: revision.clone(), message })
            }
            Command::Uninstall(name) => client.send(Uninstall { name: name.into(), message }),
            Command::Save(name) => client.send(Save { name: name.map(Into::into), message }),
            Command::Enable(name, enabled) => {
                client.send(SetEnabled { name: name.into(), enabled, message })
            }
            Command::Protect(name, protected) => {
                client.send(SetProtected { name: name.into(), protected, message })
            }
            Command::Sync(ref lines) => {
                let _ = fs_err::remove_dir_all(self.path("source"));
                fs_err::create_dir(self.path("source")).unwrap();
                let mut lock = "anyy lock 1".to_owned();
                for line in lines {
                    let tree = line.files.as_ref().map_or("removed".into(), tree_id);
                    lock += &format!("\n{} {tree}", line.name);
                    lock += if line.enabled { " enabled" } else { " disabled" };
                    lock += if line.protected { " protected" } else { "" };
                    if let Some(files) = line.files.as_ref().filter(|_| line.is_supplied) {
                        write(
                            &format!("source/{}.zip", line.name),
                            files::package(line.name, files),
                        );
                    }
                }
                let lock = write("skills.lock", lock.into());
                client.send(SyncToLock { lock, from: "source".into(), message })
            }
            Command::Edit(name, path, ref file) => {
                let arguments = self.edit(name, path, file.as_ref());
                Ok(client.send(Manage { arguments })?.outcome().unwrap().clone())
            }
            Command::Purge(name, ref path, ref rev) => {
                let of = PlanPurge { name: name.into(), path: path.clone(), revision: rev.clone() };
                let approved = client.send(of.clone()).map(|it| it.blobs()).unwrap_or_default();
                Ok(client.send(Purge { of, approved, message })?.outcome)
            }
        }
    }

    fn edit(&self, name: Name, path: &str, file: Option<&File>) -> ManageArguments {
        let skill = &self.model.skills[name];
        let (name, file_path) = (Some(name.into()), Some(path.into()));
        let mut arguments = ManageArguments { name, file_path, force: true, ..Default::default() };
        let old = skill.folder.as_ref().and_then(|it| it.get(path));
        match (old, file) {
            (_, None) => arguments.action = ManageAction::RemoveFile,
            (Some(old), Some(new))
                if old.text.contains("text") && old.executable == new.executable =>
            {
                arguments.action = ManageAction::Patch;
                arguments.old_string = Some(old.text.to_string());
                arguments.new_string = Some(new.text.to_string());
            }
            (_, Some(new)) => {
                let is_new = skill.state.in_force().is_none() && path == ENTRY;
                arguments.action =
                    if is_new { ManageAction::Create } else { ManageAction::WriteFile };
                arguments.content = String::from_utf8(new.bytes()).ok();
                arguments.executable = Some(new.executable);
            }
        }
        arguments
    }
}
