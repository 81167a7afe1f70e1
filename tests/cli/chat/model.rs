//! A model that follows a script, and keeps the requests that it gets.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Command, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::support::{Run, TestHome};

pub(super) struct Model {
    listener: TcpListener,
    pub(super) url: String,
}

/// What happens when a request comes.
pub(super) enum Step<'a> {
    /// These bytes are sent, and the connection is closed.
    Send(String),
    /// This is done while the request waits, and then the next step.
    Meanwhile(Box<dyn Fn() + 'a>),
    /// The chat gets this instead of an answer.
    Signal(Signal),
}

pub(super) struct Request {
    /// The request line and the headers, in lower case.
    pub(super) head: String,
    pub(super) body: Value,
}

pub(super) fn events(events: impl IntoIterator<Item = Value>, end: &str) -> Step<'static> {
    let event = |data: Value| match data["type"].as_str() {
        Some(name) => format!("event: {name}\ndata: {data}\n\n"),
        None => format!("data: {data}\n\n"),
    };
    stream(&(events.into_iter().map(event).collect::<String>() + end))
}

pub(super) fn stream(body: &str) -> Step<'static> {
    Step::Send(format!("HTTP/1.1 200 OK\r\nconnection: close\r\n\r\n{body}"))
}

pub(super) fn delta(delta: Value) -> Value {
    json!({ "choices": [{ "delta": delta }] })
}

pub(super) fn finished(mut deltas: Vec<Value>, reason: &str) -> Step<'static> {
    deltas.push(json!({ "choices": [{ "delta": {}, "finish_reason": reason }] }));
    events(deltas, "data: [DONE]\n\n")
}

/// Streams `text` one character at a time.
pub(super) fn say(text: &str) -> Step<'static> {
    finished(text.chars().map(|it| delta(json!({ "content": it }))).collect(), "stop")
}

/// Streams a tool call, with its arguments in two pieces.
pub(super) fn call(tool: &str, arguments: Value) -> Step<'static> {
    let arguments = arguments.to_string();
    let (start, rest) = arguments.split_at(1);
    let pieces = [
        json!({ "index": 0, "id": "c1", "function": { "name": tool, "arguments": start } }),
        json!({ "index": 0, "function": { "arguments": rest } }),
    ];
    finished(pieces.map(|it| delta(json!({ "tool_calls": [it] }))).into(), "tool_calls")
}

pub(super) fn status(code: u16, message: &str) -> Step<'static> {
    let body = json!({ "error": { "message": message } });
    Step::Send(format!("HTTP/1.1 {code} No\r\nretry-after: 0\r\nconnection: close\r\n\r\n{body}"))
}

pub(super) fn meanwhile<'a>(work: impl Fn() + 'a) -> Step<'a> {
    Step::Meanwhile(Box::new(work))
}

impl Model {
    pub(super) fn new() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        Self { url: format!("http://{}/v1", listener.local_addr().unwrap()), listener }
    }

    pub(super) fn command(&self, home: &TestHome, arguments: &[&str]) -> Command {
        let name = if arguments.contains(&"--model") { &[][..] } else { &["--model", "scripted"] };
        let mut command = home.command(["chat", "--base-url", &self.url]);
        command.args(name).args(arguments).stdin(Stdio::null());
        command
    }

    /// Runs `anyy chat` with this as its model.
    #[track_caller]
    pub(super) fn chat<'a>(
        &self,
        home: &TestHome,
        arguments: &[&str],
        script: impl IntoIterator<Item = Step<'a>>,
    ) -> (Run, Vec<Request>) {
        self.serve(&mut self.command(home, arguments), script)
    }

    /// Runs `command`, which must make exactly the requests that the script answers.
    #[track_caller]
    pub(super) fn serve<'a>(
        &self,
        command: &mut Command,
        script: impl IntoIterator<Item = Step<'a>>,
    ) -> (Run, Vec<Request>) {
        self.serve_to(command, Stdio::piped(), script)
    }

    #[track_caller]
    pub(super) fn serve_to<'a>(
        &self,
        command: &mut Command,
        stderr: Stdio,
        script: impl IntoIterator<Item = Step<'a>>,
    ) -> (Run, Vec<Request>) {
        let child = command.stdout(Stdio::piped()).stderr(stderr).spawn().unwrap();
        let pid = Pid::from_child(&child);
        let waiter = std::thread::spawn(|| child.wait_with_output().unwrap());
        let (mut script, mut requests, mut held) = (script.into_iter(), vec![], vec![]);
        let mut unexpected = 0;
        while !waiter.is_finished() {
            let Ok((mut stream, _)) = self.listener.accept() else {
                std::thread::sleep(Duration::from_millis(2));
                continue;
            };
            requests.push(Request::read(&mut stream));
            loop {
                let step = script.next().unwrap_or_else(|| {
                    unexpected += 1;
                    status(400, "the script has ended")
                });
                match step {
                    Step::Meanwhile(work) => {
                        work();
                        continue;
                    }
                    Step::Send(text) => drop(stream.write_all(text.as_bytes())),
                    Step::Signal(signal) => {
                        kill_process(pid, signal).unwrap();
                        held.push(stream);
                    }
                }
                break;
            }
        }
        let run = Run::from(waiter.join().unwrap());
        let counts = (unexpected, script.count());
        assert_eq!(counts, (0, 0), "extra requests, unused steps\n{}{}", run.stdout, run.stderr);
        (run, requests)
    }
}

impl Request {
    fn read(stream: &mut TcpStream) -> Self {
        stream.set_nonblocking(false).unwrap();
        let mut head = vec![];
        while !head.ends_with(b"\r\n\r\n") {
            let mut byte = [0];
            stream.read_exact(&mut byte).unwrap();
            head.extend(byte);
        }
        let head = String::from_utf8(head).unwrap().to_lowercase();
        let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")).unwrap();
        let mut body = vec![0; length.parse().unwrap()];
        stream.read_exact(&mut body).unwrap();
        Self { head, body: serde_json::from_slice(&body).unwrap() }
    }

    /// The content of each message that has this role.
    pub(super) fn said_by(&self, role: &str) -> Vec<&str> {
        let messages = self.body["messages"].as_array().unwrap().iter();
        messages.filter(|it| it["role"] == role).filter_map(|it| it["content"].as_str()).collect()
    }

    pub(super) fn system(&self) -> &str {
        self.said_by("system")[0]
    }

    pub(super) fn last(&self, role: &str) -> &str {
        self.said_by(role).last().unwrap()
    }

    pub(super) fn tools(&self) -> Vec<&str> {
        let tools = self.body["tools"].as_array().into_iter().flatten();
        tools.map(|tool| tool["function"]["name"].as_str().unwrap()).collect()
    }
}
