//! The processes that are started and killed.

use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::Ordering::SeqCst;
use std::thread::sleep;
use std::time::{Duration, Instant};

use fastrand::Rng;
use serde_json::{Value, json};

use super::{Scene, Told};
use crate::support::{Era, Mcp, Run};

const CHANGES: [&str; 10] = [
    "install --force notes-1.zip",
    "install --force notes-2.zip tasks-1.zip",
    "install --force tasks-2.zip",
    "rollback notes --revision v1",
    "rollback notes --revision v2",
    "rollback tasks",
    "uninstall tasks",
    "save notes",
    "disable notes",
    "enable notes",
];

/// What may stand in the way of one of those.
const REFUSALS: [&str; 6] = [
    "no_previous_revision",
    "uninstalled",
    "being_edited",
    "gateway_lost",
    "gateway_silent",
    "busy",
];

impl Scene {
    /// With the real clock, by which a replaced folder's grace runs out.
    fn anyy(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_anyy"));
        command.env_clear().env("HOME", &self.home).current_dir(self.home.join("work"));
        command.args(words.split(' ')).stdout(Stdio::piped()).stderr(Stdio::null());
        command
    }

    fn kill(&self, mut child: Child) -> Run {
        child.kill().unwrap();
        let output = child.wait_with_output().unwrap();
        assert!(matches!(output.status.signal(), None | Some(9)), "{output:?}");
        self.kills.fetch_add(output.status.signal().is_some().into(), SeqCst);
        output.into()
    }

    fn hear(&self, message: String, told: Told) {
        self.told.lock().unwrap().push((message, told));
    }
}

/// What the JSON of a change, or of its error, says of it.
fn told_by(answer: &Value) -> Told {
    match answer["error"]["code"].as_str() {
        None => Told::Done(answer["operation"].clone()),
        Some("saved_unconfirmed") => Told::Saved,
        Some("in_doubt") => Told::Nothing,
        Some(code) if REFUSALS.contains(&code) => Told::Refused,
        Some(_) => panic!("{answer}"),
    }
}

pub(super) fn run_commands(scene: &Scene, mut rng: Rng) {
    // That of the last one which was left to finish, so that kills fall all over a command's life
    // however busy the machine is.
    let mut lifetime = Duration::ZERO;
    scene.repeat(|count| {
        let (message, change) = (format!("m{}", rng.u64(..)), rng.choice(CHANGES).unwrap());
        let mut command = scene.anyy(&format!("--json skills {change} -m {message}"));
        let (child, start) = (command.stderr(Stdio::piped()).spawn().unwrap(), Instant::now());
        let run = if count % 4 == 0 {
            let output = child.wait_with_output().unwrap();
            assert!(output.status.code().is_some(), "{output:?}");
            lifetime = start.elapsed();
            output.into()
        } else {
            sleep(lifetime.mul_f64(rng.f64()));
            scene.kill(child)
        };
        let told = run.status.map_or(Told::Nothing, |_| told_by(&run.json()));
        match (run.status, &told) {
            (None, _) | (Some(0), Told::Done(_)) | (Some(1), Told::Refused) => {}
            // Nothing but a lost Gateway may leave a change unfinished.
            (Some(3), Told::Done(_)) if run.json()["unfinished"] == false => {}
            (Some(3), Told::Saved | Told::Nothing) => {}
            (status, _) => panic!("{change}: {status:?} {}{}", run.stdout, run.stderr),
        }
        scene.hear(message, told);
    });
}

/// Kills each Gateway as it starts, or once it has served for a while.
pub(super) fn run_gateways(scene: &Scene, mut rng: Rng) {
    scene.repeat(|_| {
        let child = scene.anyy("--json gateway run --port 0").spawn().unwrap();
        let longest = rng.choice([30, 300]).unwrap();
        sleep(Duration::from_millis(rng.u64(..longest)));
        let run = scene.kill(child);
        assert!(run.status.is_none(), "the Gateway ended by itself: {}", run.stdout);
        sleep(Duration::from_millis(rng.u64(..150)));
    });
}

/// Kills each server in the course of a call, after a few that it has answered.
pub(super) fn run_mcp_servers(scene: &Scene, mut rng: Rng) {
    scene.repeat(|_| {
        let mut server = Mcp::start(scene.anyy("mcp"), Era::Session);
        let (calls, mut lifetime) = (rng.u8(2..5), Duration::ZERO);
        for call in 1..=calls {
            let (message, start) = (format!("m{}", rng.u64(..)), Instant::now());
            let arguments = json!({
                "action": "write_file", "name": "notes", "file_path": "learned.md",
                "content": message, "message": message,
            });
            if call < calls {
                scene.hear(message, told_by(&server.call(arguments).1));
                lifetime = start.elapsed();
            } else {
                server.send("tools/call", json!({"name": "skill_manage", "arguments": arguments}));
                sleep(lifetime.mul_f64(rng.f64()));
                scene.hear(message, Told::Nothing);
            }
        }
        drop(server);
        scene.kills.fetch_add(1, SeqCst);
    });
}
