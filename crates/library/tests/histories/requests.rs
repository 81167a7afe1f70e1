//! The request for each command, and the files that it reads.

use std::convert::identity;
use std::path::PathBuf;

use anyy_library::*;

use crate::files::{self, ENTRY, File, Name, tree_id};
use crate::steps::{Command, NAMES};
use crate::world::World;

type Sender = Box<dyn Fn() -> Result<Outcome>>;

fn sender<R: Request + 'static>(
    client: &Client,
    request: R,
    outcome: fn(R::Response) -> Outcome,
) -> Sender {
    let client = client.clone();
    Box::new(move || client.send(request.clone()).map(outcome))
}

impl World {
    /// Writes the command's input, and returns what sends its request.
    pub(crate) fn prepare(&self, client: &Client, command: &Command) -> Sender {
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
                sender(
                    client,
                    Install { packages: zips.collect(), force, dry_run, message },
                    identity,
                )
            }
            Command::Rollback(name, ref revision) => sender(
                client,
                Rollback { name: name.into(), revision: revision.clone(), message },
                identity,
            ),
            Command::Uninstall(name) => {
                sender(client, Uninstall { name: name.into(), message }, identity)
            }
            Command::Save(name) => {
                sender(client, Save { name: name.map(Into::into), message }, identity)
            }
            Command::Enable(name, enabled) => {
                sender(client, SetEnabled { name: name.into(), enabled, message }, identity)
            }
            Command::Protect(name, protected) => {
                sender(client, SetProtected { name: name.into(), protected, message }, identity)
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
                sender(client, SyncToLock { lock, from: "source".into(), message }, identity)
            }
            Command::Edit(name, path, ref file) => {
                let request = Manage { arguments: self.edit(name, path, file.as_ref()) };
                sender(client, request, |it| it.outcome().unwrap().clone())
            }
            Command::Purge(name, ref path, ref rev) => {
                let of = PlanPurge { name: name.into(), path: path.clone(), revision: rev.clone() };
                let approved = client.send(of.clone()).map(|it| it.blobs()).unwrap_or_default();
                sender(client, Purge { of, approved, message }, |it| it.outcome)
            }
        }
    }

    pub(crate) fn delete_inputs(&self) {
        for name in NAMES {
            let _ = fs_err::remove_file(self.path(&format!("{name}.zip")));
        }
        let _ = fs_err::remove_file(self.path("skills.lock"));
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
