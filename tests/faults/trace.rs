//! Running a program under strace, and reading back the calls with which it changed files.

use std::collections::HashMap;
use std::path::PathBuf;

use crate::support::{Run, TestHome};

/// Every call that can change or sync a file, whether or not the disk model knows it, and those
/// that lock one or move its offset.
const CALLS: &str = "?open,?creat,openat,?openat2,?mkdir,mkdirat,?mknod,mknodat,?rmdir,?unlink,\
    unlinkat,?rename,?renameat,renameat2,?link,linkat,?symlink,symlinkat,?chmod,fchmod,fchmodat,\
    write,writev,pwrite64,pwritev,pwritev2,sendfile,splice,copy_file_range,truncate,ftruncate,\
    fallocate,fsync,fdatasync,sync,syncfs,?sync_file_range,msync,io_uring_setup,flock,\
    read,lseek";

/// The file that is each command's standard input, if a story has written it.
pub(crate) const INPUT: &str = "input";

/// The calls that only look, which are traced only in a run that makes one of them fail.
pub(crate) const READS: [&str; 7] =
    ["read", "pread64", "getdents64", "statx", "newfstatat", "readlink", "readlinkat"];

pub(crate) struct Call {
    pub(crate) thread: String,
    pub(crate) name: String,
    pub(crate) arguments: Vec<String>,
    /// `None` if it failed.
    pub(crate) result: Option<usize>,
    /// How many calls had ended when this one began.
    pub(crate) began: usize,
}

/// Each of `faults` is an argument for strace's `--inject`. Calls are in the order of their ends.
pub(crate) fn run(
    home: &TestHome,
    clock: &str,
    command: &[String],
    faults: &[String],
) -> (Run, Vec<Call>) {
    let file = home.work().join("trace");
    let mut strace = home.program("strace");
    strace.args(["-f", "--seccomp-bpf", "-qq", "-y", "-xx", "-s99999999", "-o"]).arg(&file);
    let failing = faults.iter().filter_map(|it| it.split(':').next());
    strace.arg(format!("--trace={}", Vec::from_iter(failing.chain([CALLS])).join(",")));
    strace.args(faults.iter().map(|it| format!("--inject={it}")));
    if let Ok(input) = fs_err::File::open(home.work().join(INPUT)) {
        strace.stdin(input.into_parts().0);
    }
    let output = strace.args(command).env("ANYY_CLOCK", clock).output();
    let run = Run::from(output.expect("these tests need strace"));
    assert!(!run.stderr.contains("strace: "), "{}", run.stderr);
    (run, parse(&fs_err::read_to_string(file).unwrap()))
}

fn parse(trace: &str) -> Vec<Call> {
    let (mut calls, mut unfinished) = (vec![], HashMap::new());
    for line in trace.lines() {
        let (thread, line) = line.split_once(' ').unwrap();
        let line = line.trim_start();
        let (line, began) = if let Some(start) = line.strip_suffix(" <unfinished ...>") {
            unfinished.insert(thread, (start, calls.len()));
            continue;
        } else if line.starts_with("<... ") {
            let (start, began) = unfinished.remove(thread).unwrap();
            (format!("{start}{}", line.split_once('>').unwrap().1), began)
        } else if line.starts_with(char::is_alphabetic) {
            (line.to_owned(), calls.len())
        } else {
            continue;
        };
        let (call, result) = line.rsplit_once(" = ").unwrap();
        let (name, arguments) = call.trim_end().trim_end_matches(')').split_once('(').unwrap();
        calls.push(Call {
            thread: thread.into(),
            name: name.into(),
            arguments: arguments.split(", ").map(Into::into).collect(),
            result: result.split(['<', ' ']).next().unwrap().parse().ok(),
            began,
        });
    }
    calls
}

impl Call {
    /// A string argument, or the path that a descriptor stands for.
    pub(crate) fn bytes(&self, at: usize) -> Vec<u8> {
        let escaped = self.arguments[at].split(['"', '<', '>']).nth(1).unwrap_or_default();
        hex::decode(escaped.replace("\\x", "")).unwrap()
    }

    pub(crate) fn text(&self, at: usize) -> String {
        String::from_utf8(self.bytes(at)).unwrap()
    }

    pub(crate) fn number(&self, at: usize) -> usize {
        self.arguments[at].split('<').next().unwrap().parse().unwrap()
    }

    pub(crate) fn has(&self, flag: &str) -> bool {
        self.arguments.iter().filter(|it| !it.starts_with('"')).any(|it| it.contains(flag))
    }

    /// Whether the last argument, a mode, lets the owner execute.
    pub(crate) fn is_executable(&self) -> bool {
        u32::from_str_radix(self.arguments.last().unwrap(), 8).unwrap() & 0o100 != 0
    }

    /// The files that it acts on: for a rename or a hard link, the source and then the target.
    pub(crate) fn paths(&self) -> Vec<PathBuf> {
        let plain = |at| PathBuf::from(self.text(at));
        let relative = |at| plain(at).join(self.text(at + 1));
        match &*self.name {
            "rename" | "link" => vec![plain(0), plain(1)],
            "renameat" | "renameat2" | "linkat" => vec![relative(0), relative(2)],
            "symlink" => vec![plain(1)],
            "symlinkat" => vec![relative(1)],
            "copy_file_range" | "splice" => vec![plain(2)],
            name if name.ends_with("at") || matches!(name, "openat2" | "statx") => {
                vec![relative(0)]
            }
            _ if self.arguments[0].contains("(deleted") => vec![],
            _ => vec![plain(0)],
        }
    }

    pub(crate) fn is_sync(&self) -> bool {
        matches!(&*self.name, "fsync" | "fdatasync")
    }
}
