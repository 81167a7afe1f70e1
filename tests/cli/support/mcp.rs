//! An MCP client that speaks to the real `anyy mcp`.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};

use super::TestHome;

/// Only a server that hangs takes this long.
const PATIENCE: Duration = Duration::from_secs(120);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Era {
    /// 2025-11-25, which begins with `initialize`.
    Session,
    /// 2026-07-28, in which each request says who asks.
    Stateless,
}

pub(crate) const ERAS: [Era; 2] = [Era::Session, Era::Stateless];

pub(crate) struct Mcp {
    /// The result of `initialize`, or of `server/discover`.
    pub(crate) greeting: Value,
    era: Era,
    process: Child,
    lines: Receiver<String>,
    unread: VecDeque<Value>,
    sent: u64,
}

impl TestHome {
    pub(crate) fn mcp(&self) -> Mcp {
        Mcp::start(self.command(["mcp"]), Era::Session)
    }
}

impl Mcp {
    pub(crate) fn start(mut anyy: Command, era: Era) -> Self {
        let mut process = anyy.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (output, (sender, lines)) = (BufReader::new(process.stdout.take().unwrap()), channel());
        std::thread::spawn(move || output.lines().try_for_each(|it| sender.send(it.unwrap())));
        let mut mcp =
            Self { greeting: Value::Null, era, process, lines, unread: [].into(), sent: 0 };
        if era == Era::Stateless {
            mcp.greeting = mcp.ask("server/discover", json!({}));
            return mcp;
        }
        let hello =
            json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": us() });
        mcp.greeting = mcp.ask("initialize", hello);
        mcp.write(&json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }).to_string());
        mcp
    }

    pub(crate) fn write(&mut self, line: &str) {
        self.process.stdin.as_ref().unwrap().write_all(format!("{line}\n").as_bytes()).unwrap();
    }

    /// Sends a request without waiting, and returns its ID.
    pub(crate) fn send(&mut self, method: &str, mut params: Value) -> u64 {
        if self.era == Era::Stateless {
            params["_meta"] = json!({
                "io.modelcontextprotocol/protocolVersion": "2026-07-28",
                "io.modelcontextprotocol/clientCapabilities": {},
                "io.modelcontextprotocol/clientInfo": us(),
            });
        }
        self.sent += 1;
        let request =
            json!({ "jsonrpc": "2.0", "id": self.sent, "method": method, "params": params });
        self.write(&request.to_string());
        self.sent
    }

    /// The first message that `is_wanted`. Every line must be one.
    #[track_caller]
    pub(crate) fn receive(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(at) = self.unread.iter().position(&is_wanted) {
                return self.unread.remove(at).unwrap();
            }
            let line = self.lines.recv_timeout(PATIENCE).unwrap();
            let message: Value = serde_json::from_str(&line).unwrap();
            assert_eq!(message["jsonrpc"], "2.0");
            self.unread.push_back(message);
        }
    }

    /// The result of a request that must succeed.
    #[track_caller]
    pub(crate) fn ask(&mut self, method: &str, params: Value) -> Value {
        let id = self.send(method, params);
        let mut answer = self.receive(|it| it["id"] == id);
        assert!(answer["result"].is_object(), "{answer}");
        answer["result"].take()
    }

    /// The error of a request that must fail.
    #[track_caller]
    pub(crate) fn fails(&mut self, method: &str, params: Value) -> Value {
        let id = self.send(method, params);
        let mut answer = self.receive(|it| it["id"] == id);
        assert!(answer["error"].is_object(), "{answer}");
        answer["error"].take()
    }

    /// Calls `skill_manage`, which must succeed.
    #[track_caller]
    pub(crate) fn manage(&mut self, arguments: Value) -> Value {
        let (is_error, result) = self.call(arguments);
        assert!(!is_error, "{result}");
        result
    }

    /// Whether `skill_manage` refused, and what it said.
    #[track_caller]
    pub(crate) fn call(&mut self, arguments: Value) -> (bool, Value) {
        let mut result =
            self.ask("tools/call", json!({ "name": "skill_manage", "arguments": arguments }));
        let text = result["content"][0]["text"].as_str().unwrap();
        assert_eq!(serde_json::from_str::<Value>(text).unwrap(), result["structuredContent"]);
        (result["isError"] == true, result["structuredContent"].take())
    }

    /// Hangs up, after which the server must end well, and returns the messages not yet read.
    #[track_caller]
    pub(crate) fn finish(mut self) -> Vec<Value> {
        assert!(self.process.wait().unwrap().success());
        let rest = self.lines.iter().map(|it| serde_json::from_str(&it).unwrap());
        self.unread.drain(..).chain(rest).collect()
    }
}

impl Drop for Mcp {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

fn us() -> Value {
    json!({ "name": "test-agent", "version": "1" })
}
