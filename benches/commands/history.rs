//! Reading and auditing a long history, beside a packed Git repository of the same one.

use fastrand::Rng;

use crate::measure::{Contender, compare, printed, run};
use crate::past;
use crate::workspace::Workspace;

/// Of 10,000 operations, `skill-0` has 1,000 and `skill-1` 100.
pub(crate) fn history(rng: &mut Rng) {
    let workspace = Workspace::new();
    let skill = |operation: usize| match operation % 100 {
        1 => 1,
        other if other % 10 == 0 => 0,
        _ => rng.usize(2..200),
    };
    let plan = Vec::from_iter((0..10_000).map(skill));
    past::write(&workspace, rng, &plan, true);
    let time = |work, size, ours: &[&str], theirs: &[&str]| {
        let anyy = || workspace.anyy(["skills"].iter().chain(ours).copied());
        let git = || workspace.git(theirs.iter().copied());
        let label = format!("git {}", theirs[0]);
        let peers = vec![Contender::new(&label, |_| vec![git()]).goal(if work == "`history`" {
            0.5
        } else {
            1.0
        })];
        compare(work, size, 21, Contender::new("anyy", |_| vec![anyy()]), peers);
        (printed(anyy()), printed(git()))
    };

    for (name, count, size) in
        [("skill-1", 100, "100 revisions"), ("skill-0", 1000, "1000 revisions")]
    {
        let (ours, theirs) = time("`history`", size, &["history", name], &["log", "--", name]);
        assert!(
            ours.contains(&format!("v{count} ")) && theirs.matches("\nAuthor:").count() == count
        );
    }
    let commits = printed(workspace.git(["rev-list", "--reverse", "main", "--", "skill-0"]));
    let commits = Vec::from_iter(commits.lines());
    for (size, number) in [("oldest of 1000", 1), ("newest of 1000", 1000)] {
        let (revision, file) =
            (format!("v{number}"), format!("{}:skill-0/SKILL.md", commits[number - 1]));
        let (ours, theirs) = time(
            "`view --revision`",
            size,
            &["view", "skill-0", "-r", &revision],
            &["show", &file],
        );
        assert!(ours == theirs);
    }
    let git = ["diff", commits[0], commits[999], "--", "skill-0"];
    let (ours, theirs) =
        time("`diff`", "oldest to newest", &["diff", "skill-0", "v1", "v1000"], &git);
    assert!(ours.contains("\n@@") && theirs.contains("\n@@"));
}

pub(crate) fn audit(rng: &mut Rng) {
    for (count, rounds) in [(1000, 9), (10_000, 3)] {
        let (workspace, size) = (Workspace::new(), format!("{count} operations"));
        let plan = Vec::from_iter((0..count).map(|_| rng.usize(..count / 50)));
        past::write(&workspace, rng, &plan, true);
        let time = |work,
                    peer,
                    ours: &dyn Fn(usize) -> String,
                    theirs: &dyn Fn(usize) -> String| {
            let ours = Contender::new("anyy", |round| vec![workspace.anyy(ours(round).split(' '))]);
            let git = Contender::new(peer, |round| vec![workspace.git(theirs(round).split(' '))])
                .goal(0.5);
            compare(work, &size, rounds, ours, vec![git]);
        };

        time("Export", "git bundle create", &|_| "audit export -o audit.zip".into(), &|_| {
            "bundle create -q ../audit.bundle --all".into()
        });
        let fsck = |_| "fsck --full".into();
        time("Verify", "git fsck --full", &|_| "audit verify audit.zip".into(), &fsck);
        time("Check", "git fsck --full", &|_| "store check".into(), &fsck);
        time(
            "Import",
            "git clone of the bundle",
            &|round| format!("--profile copy-{round} audit import audit.zip"),
            &|round| format!("clone -q ../audit.bundle ../clone-{round}"),
        );

        run(workspace.anyy(["--profile", "copy-0", "audit", "export", "-o", "again.zip"]));
        let read = |path| fs_err::read(workspace.path(path)).unwrap();
        assert!(read("again.zip") == read("audit.zip"));
        assert!(
            read(".anyy/profiles/copy-0/skills/skill-0/SKILL.md")
                == read("clone-0/skill-0/SKILL.md")
        );
    }
}
