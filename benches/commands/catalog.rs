//! Looking at a whole library, as it grows.

use fastrand::Rng;

use crate::measure::{Contender, compare, printed, run};
use crate::skill::{SIZES, mixed};
use crate::workspace::Workspace;

pub(crate) fn list_and_catalog(rng: &mut Rng) {
    for (count, rounds) in [(10, 21), (1000, 21), (10_000, 5)] {
        let (workspace, size) = (Workspace::new(), format!("{count} skills"));
        let theirs = workspace.path(".agents/skills");
        workspace.fill(rng, count, |_| SIZES[0]).iter().for_each(|it| it.write_into(&theirs));
        // Or the other tool's folder would be this one's workspace.
        let elsewhere = |arguments| {
            let mut command = workspace.anyy(arguments);
            command.current_dir(workspace.repository());
            command
        };
        run(elsewhere(vec![
            "--profile=external",
            "skills",
            "roots",
            "add",
            theirs.to_str().unwrap(),
        ]));

        let list = || workspace.program("agents-skills", ["list"]);
        assert!(printed(list()).contains(&format!("skill-{}", count - 1)));
        for (source, profile) in
            [("managed", "--profile=default"), ("external", "--profile=external")]
        {
            let catalog = printed(elsewhere(vec![profile, "skills", "catalog"]));
            assert_eq!(catalog.matches("<name>skill-").count(), count);
            for verb in ["list", "catalog"] {
                let ours =
                    Contender::new("anyy", |_| vec![elsewhere(vec![profile, "skills", verb])]);
                let peer = Contender::new("agents-skills list", |_| vec![list()])
                    .goal((count > 10).then_some(0.5));
                compare(&format!("`{verb}`, {source}"), &size, rounds, ours, vec![peer]);
            }
        }
    }
}

/// With one skill edited.
pub(crate) fn status(rng: &mut Rng) {
    let workspace = Workspace::new();
    let mut skills = workspace.fill(rng, 1000, mixed);
    skills.iter().for_each(|it| it.write_into(&workspace.repository()));
    run(workspace.git(["add", "-A"]));
    run(workspace.git(["commit", "-qm", "install"]));
    skills[500].revise(rng, 1);
    skills[500].write_into(&workspace.repository());
    skills[500].write_into(&workspace.checkout(""));
    // Neither side believes the time of a file that is this new.
    std::thread::sleep(std::time::Duration::from_millis(1100));

    let (ours, git) = (|| workspace.anyy(["skills", "status"]), || workspace.git(["status"]));
    let peers = vec![Contender::new("git status", |_| vec![git()]).goal(1.0)];
    compare("`status`", "1000 skills", 21, Contender::new("anyy", |_| vec![ours()]), peers);
    for said in [printed(ours()), printed(git())] {
        assert!(said.contains("skill-500") && !said.contains("skill-499"), "{said}");
    }
}
