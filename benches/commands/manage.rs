//! A `skill_manage` patch, in a program that is already running, and what else an MCP client asks.
//!
//! The patches come in a burst, as an agent's do, so none deletes the folder that another displaced.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use anyy_library::{Actor, Caller, Channel, Client, Manage, ManageArguments, Profile};
use fastrand::Rng;
use serde_json::{Value, json};

use crate::measure::{WARM_UP, run, time_calls};
use crate::skill::mixed;
use crate::workspace::Workspace;

const ROUNDS: usize = 21;

pub(crate) fn patch(rng: &mut Rng) {
    for count in [10, 1000] {
        let workspace = Workspace::new();
        workspace.fill(rng, count, mixed);
        let size = format!("{count} skills");
        time_all(&workspace, &size, "", ["skill-0", "skill-1"]);
        run(workspace.anyy(["gateway", "start", "--port=0"]));
        time_all(&workspace, &size, ", resident", ["skill-2", "skill-3"]);
        run(workspace.anyy(["gateway", "stop"]));
    }
}

fn time_all(workspace: &Workspace, size: &str, mode: &str, [direct, served]: [&str; 2]) {
    let time = |work: &str, call: &mut dyn FnMut(usize)| {
        time_calls(&format!("{work}{mode}"), size, ROUNDS, call);
    };
    let actor = Actor { user: "a".into(), host: "b".into(), channel: Channel::Mcp, via: None };
    let profile = Profile::new(&workspace.path(".anyy"), "default").unwrap();
    let client = Client::new(profile, Caller::new(actor, workspace.path("")));
    time("Patch, through the library", &mut |round| {
        let arguments = ManageArguments::parse(add_line(direct, round)).unwrap();
        client.send(Manage { arguments }).unwrap();
    });

    let mut server = Server::start(workspace);
    time("Patch, over MCP", &mut |round| {
        let call = json!({ "name": "skill_manage", "arguments": add_line(served, round) });
        server.ask("tools/call", call);
    });
    for name in [direct, served] {
        let text = fs_err::read_to_string(workspace.checkout(name).join("SKILL.md")).unwrap();
        assert_eq!(text.matches("\nround-").count(), WARM_UP + ROUNDS);
    }
    time("`resources/read`, over MCP", &mut |_| {
        server.ask("resources/read", json!({ "uri": "skill://skill-4/SKILL.md" }));
    });
    time_calls(&format!("`skills/list`, every page, over MCP{mode}"), size, 5, |_| {
        let mut page = server.ask("skills/list", json!({}));
        while let Some(cursor) = page.get("nextCursor") {
            page = server.ask("skills/list", json!({ "cursor": cursor }));
        }
    });
    // Waiting closes its input first.
    assert!(server.process.wait().unwrap().success());
}

fn add_line(name: &str, round: usize) -> Value {
    let line = format!("name: {name}\n");
    let more = format!("{line}round-{round}: done\n");
    json!({ "action": "patch", "name": name, "old_string": line, "new_string": more })
}

struct Server {
    process: Child,
    answers: BufReader<ChildStdout>,
    asked: u64,
}

impl Server {
    fn start(workspace: &Workspace) -> Self {
        let mut anyy = workspace.program(env!("CARGO_BIN_EXE_anyy"), ["mcp"]);
        let mut process = anyy.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Self { answers: BufReader::new(process.stdout.take().unwrap()), process, asked: 0 }
    }

    fn ask(&mut self, method: &str, mut params: Value) -> Value {
        self.asked += 1;
        params["_meta"] = json!({
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": {},
        });
        let request =
            json!({ "jsonrpc": "2.0", "id": self.asked, "method": method, "params": params });
        self.process.stdin.as_ref().unwrap().write_all(format!("{request}\n").as_bytes()).unwrap();
        let mut line = String::new();
        self.answers.read_line(&mut line).unwrap();
        let result = serde_json::from_str::<Value>(&line).unwrap()["result"].take();
        assert!(result.is_object() && result["isError"] != true, "{line}");
        result
    }
}
