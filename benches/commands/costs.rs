//! What is spent beside time: syncs, memory and room on the disk.

use std::path::PathBuf;

use fastrand::Rng;

use crate::measure::{print_alone, print_beside, run};
use crate::skill::{LARGEST, SIZES, Skill};
use crate::workspace::Workspace;

/// The syncs of a round are made side by side, and each round waits for the one before it.
pub(crate) fn syncs(rng: &mut Rng) {
    let workspace = Workspace::new();
    let [first, one, mut eleven] = [("first", 0), ("one", 0), ("eleven", 1)]
        .map(|(name, size)| Skill::new(rng, name, SIZES[size]));
    let install =
        |skill: &Skill| format!("skills|install|-f|{}", workspace.package(skill, &skill.name));
    let count = |work: &str, size: &str, arguments: &str| {
        let tracer = ["-f", "-o", "trace", "-e", "trace=fsync,fdatasync,pwrite64,/^rename,/^mkdir"];
        run(workspace.anyy_under("strace", &tracer, arguments.split('|')));
        let trace = fs_err::read_to_string(workspace.path("trace")).unwrap();
        let calls = trace.lines().filter(|line| line.contains('(') && !line.contains("resumed>"));
        let mut is_sync = Vec::from_iter(calls.map(|line| line.contains("sync(")));
        let syncs = is_sync.iter().filter(|it| **it).count();
        is_sync.dedup();
        let rounds = is_sync.iter().filter(|it| **it).count();
        let rounds = format!("{rounds} round{}", if rounds == 1 { "" } else { "s" });
        print_alone(&format!("Syncs: {work}"), size, &format!("{syncs}, in {rounds}"));
    };
    count("install into a new profile", "1 file", &install(&first));
    count("install", "1 file", &install(&one));
    count("install", "11 files", &install(&eleven));
    eleven.revise(rng, 2);
    count("replace, two files changed", "11 files", &install(&eleven));
    count("rollback, two files changed", "11 files", "skills|rollback|eleven");
    count("uninstall", "11 files", "skills|uninstall|eleven");
    count("disable", "", "skills|disable|one");
    count("export", "7 operations", "audit|export|-o|audit.zip");
    count("import into a new profile", "7 operations", "--profile=copy|audit|import|audit.zip");
}

pub(crate) fn memory(rng: &mut Rng) {
    let workspace = Workspace::new();
    workspace.fill(rng, 1000, |_| SIZES[0]);
    let mut large = Skill::new(rng, "large", LARGEST);
    let peak = |work: &str, size: &str, arguments: &str| {
        run(workspace.anyy_under("time", &["-o", "peak", "-f", "%M"], arguments.split('|')));
        let kib: u64 =
            fs_err::read_to_string(workspace.path("peak")).unwrap().trim().parse().unwrap();
        print_alone(&format!("Peak memory: {work}"), size, &format!("{} MiB", kib.div_ceil(1024)));
    };
    peak("`list`", "1000 skills", "skills|list");
    peak("`status`", "1000 skills", "skills|status");
    for work in ["install", "replace, all changed"] {
        peak(work, "10 MiB", &format!("skills|install|-f|{}", workspace.package(&large, "large")));
        large.revise(rng, usize::MAX);
    }
    peak("`diff`, all changed", "10 MiB", "skills|diff|large|v1|v2");
    peak("rollback, all changed", "10 MiB", "skills|rollback|large");
}

/// `ANYY_SAMPLES/history/` has a folder for each skill, with its packages in order.
pub(crate) fn bytes(_: &mut Rng) {
    let Some(samples) = std::env::var_os("ANYY_SAMPLES").map(PathBuf::from) else {
        return print_alone("Bytes of the log", "", "not run: ANYY_SAMPLES is not set");
    };
    let (workspace, mut states) = (Workspace::new(), 0);
    let children = |folder: PathBuf| anyy_store::disk::children(&folder).unwrap();
    for skill in children(fs_err::canonicalize(samples).unwrap().join("history")) {
        let folder = workspace.repository().join(skill.file_name().unwrap());
        for package in if skill.is_dir() { children(skill) } else { vec![] } {
            let package = package.to_str().unwrap();
            run(workspace.anyy(["skills", "install", "--force", package]));
            let _ = fs_err::remove_dir_all(&folder);
            run(workspace.program("unzip", ["-q", package, "-d", folder.to_str().unwrap()]));
            run(workspace.git(["add", "-A"]));
            run(workspace.git(["commit", "--allow-empty", "-qm", "install"]));
            states += 1;
        }
    }
    run(workspace.git(["gc", "-q", "--aggressive"]));
    let size = |path: PathBuf| fs_err::metadata(path).unwrap().len();
    let packs = children(workspace.repository().join(".git/objects/pack")).into_iter();
    let git: u64 = packs.filter(|it| it.extension().unwrap() != "rev").map(size).sum();
    let [log, index] =
        ["log", "index.redb"].map(|it| size(workspace.profile().join("store").join(it)));
    let (states, peer) =
        (format!("{states} real states"), "pack and index, after git gc --aggressive");
    let texts = [&log.to_string(), peer, &git.to_string()];
    print_beside("Bytes of the log", &states, texts, log as f64 / git as f64, Some(1.0));
    print_alone("Bytes of the index", &states, &index.to_string());
}
