use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, WaitOptions, kill_process, waitpid};
use serde_json::Value;

/// A running `anyy gateway run`.
pub(crate) struct Gateway {
    pub(crate) process: Child,
    pub(crate) url: String,
    pub(crate) token: String,
}

impl Gateway {
    /// Returns once it takes requests.
    pub(crate) fn start(mut anyy: Command) -> Self {
        anyy.args(["--json", "gateway", "run", "--port", "0"]);
        let mut process = anyy.stdin(Stdio::null()).stdout(Stdio::piped()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(process.stdout.take().unwrap()).read_line(&mut line).unwrap();
        let status: Value = serde_json::from_str(&line).unwrap();
        let text = |key: &str| status[key].as_str().unwrap_or_else(|| panic!("{status}")).into();
        Self { process, url: text("url"), token: text("token") }
    }

    /// Returns once every thread of it has stopped.
    pub(crate) fn suspend(&self) {
        self.signal(Signal::STOP);
        waitpid(Some(Pid::from_child(&self.process)), WaitOptions::UNTRACED).unwrap();
    }

    pub(crate) fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.process), signal).unwrap();
    }
}

impl Drop for Gateway {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
