//! `bash`: one command, in a process group that does not outlive the call.

use std::io::{self, ErrorKind, PipeReader, Read};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyy_library::disk;
use rustix::process::{Pid, Signal, kill_process_group};
use serde::Deserialize;
use serde_json::{Value, json};

use super::clip::Clip;
use super::place::Place;
use super::{Answered, read};
use crate::Question;
use crate::storage::is_secret;
use crate::turn::Turn;

const DEFAULT_SECONDS: u64 = 120;
const MAX_SECONDS: u64 = 600;
const BETWEEN_LOOKS: Duration = Duration::from_millis(5);
/// How many of a command's words are looked at as paths.
const MAX_WORDS: usize = 200;

pub(super) const DESCRIPTION: &str = "\
Run a command with bash in the working folder, and get its output. It has no input, and whatever \
it starts is killed when it ends. Of a long output only the start and the end are kept.";

pub(super) fn schema() -> Value {
    let properties = json!({
        "command": { "type": "string" },
        "timeout": { "type": "integer", "description": "Seconds: 120 by default, at most 600." },
    });
    json!({ "type": "object", "properties": properties, "required": ["command"] })
}

#[derive(Deserialize)]
pub(super) struct Arguments {
    command: String,
    timeout: Option<u64>,
}

/// Kills the whole group when dropped.
struct Group(Child);

impl Drop for Group {
    fn drop(&mut self) {
        let _ = kill_process_group(Pid::from_child(&self.0), Signal::KILL);
        let _ = self.0.wait();
    }
}

impl Turn<'_> {
    pub(super) fn bash(&mut self, Arguments { command, timeout }: Arguments) -> Answered {
        self.ask(Question::Run { command: &command })?;
        self.learn_secrets_near(&command);
        let seconds = timeout.filter(|&it| it > 0).unwrap_or(DEFAULT_SECONDS).min(MAX_SECONDS);
        let mut output = Clip::default();
        match self.execute(&command, seconds, &mut output) {
            Ok(ending) => Ok(output.finish(&ending)),
            Err(error) => Err(format!("cannot run bash: {error}")),
        }
    }

    /// How the command ended, unless it succeeded.
    fn execute(&self, command: &str, seconds: u64, output: &mut Clip) -> io::Result<String> {
        let (mut pipe, writer) = io::pipe()?;
        rustix::io::ioctl_fionbio(&pipe, true)?;
        let child = Command::new("bash")
            .args(["-c", "--", command])
            .current_dir(&self.admission.workspace)
            .env_clear()
            .envs(self.environment.without_keys())
            .stdin(Stdio::null())
            .stdout(writer.try_clone()?)
            .stderr(writer)
            .process_group(0)
            .spawn()?;
        let mut group = Group(child);
        let deadline = Instant::now() + Duration::from_secs(seconds);
        let ending = loop {
            if let Some(status) = group.0.try_wait()? {
                break if status.success() { String::new() } else { format!("[{status}]") };
            } else if self.cancel.is_cancelled() {
                break "[killed: the user interrupted it]".into();
            } else if Instant::now() > deadline {
                break format!("[killed: it ran for more than {seconds} s]");
            } else if !take_some(&mut pipe, output)? {
                std::thread::sleep(BETWEEN_LOOKS);
            }
        };
        drop(group);
        // Not to the pipe's end: a process that left the group may hold it open, and write on.
        for _ in 0..16 {
            take_some(&mut pipe, output)?;
        }
        Ok(ending)
    }

    /// What a command reads is not seen. So the secret files that it names, and those beside it in
    /// the workspace and in a skill that it may run, are taken to be in its output.
    fn learn_secrets_near(&mut self, command: &str) {
        let words = command.split(|c: char| c.is_whitespace() || "\"'`;|&<>()=".contains(c));
        let mut folders = vec![self.admission.workspace.clone()];
        folders.extend(self.progress.skill_in_use.clone());
        let skills = self.admission.skills.iter().filter(|it| command.contains(it.name.as_str()));
        folders.extend(skills.map(|it| it.folder().to_owned()));

        let mut files: Vec<PathBuf> = vec![];
        for word in words.filter(|it| !it.is_empty()).take(MAX_WORDS) {
            let named = folders.iter().map(|it| it.join(word)).chain([self.locate(word)]);
            for typed in named.filter(|it| it.is_file()) {
                let place = typed.canonicalize().map(|real| self.place_of(&typed, &real));
                files.extend(matches!(place, Ok(Ok(Place::Secret(_)))).then_some(typed));
            }
        }
        self.progress.met_secret |= !files.is_empty();
        let beside = folders.iter().flat_map(|folder| disk::children(folder).unwrap_or_default());
        files.extend(beside.filter(|path| is_secret(path)));
        for file in files {
            if let Ok(Ok(text)) =
                file.canonicalize().and_then(|it| read::contents(&it)).map(String::from_utf8)
            {
                self.journal.secrets.learn(&text);
            }
        }
    }
}

/// Whether there was anything to take.
fn take_some(pipe: &mut PipeReader, output: &mut Clip) -> io::Result<bool> {
    let mut buffer = [0; 64 << 10];
    let length = match pipe.read(&mut buffer) {
        Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => 0,
        length => length?,
    };
    output.push(&buffer[..length]);
    Ok(length > 0)
}
