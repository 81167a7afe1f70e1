//! Installing, replacing, rolling back and reverting one skill.

use fastrand::Rng;

use crate::measure::{Contender, WARM_UP, compare, run};
use crate::skill::{LARGEST, SIZES, Size, Skill, mixed};
use crate::workspace::Workspace;

/// A new skill each round.
pub(crate) fn install(rng: &mut Rng) {
    for size in SIZES.into_iter().chain([LARGEST]) {
        let skills = (0..WARM_UP + rounds(size))
            .map(|round| Skill::new(rng, &format!("skill-{round}"), size));
        time_installs("Install", size, &Workspace::new(), skills.collect());
    }
}

/// The same skill each round, with two of its files changed, and then with all.
pub(crate) fn replace(rng: &mut Rng) {
    for (work, changed, skipped) in
        [("Replace, two files changed", 2, 0), ("Replace, all changed", usize::MAX, 1)]
    {
        for size in SIZES.into_iter().chain([LARGEST]).skip(skipped) {
            let workspace = Workspace::new();
            let mut skill = Skill::new(rng, "skill", size);
            workspace.install_in_both(&workspace.package(&skill, "first"));
            let versions = (0..WARM_UP + rounds(size)).map(|_| {
                skill.revise(rng, changed);
                skill.clone()
            });
            time_installs(work, size, &workspace, versions.collect());
        }
    }
}

/// Back and forth across one revision that changed two files, and then one that changed all.
pub(crate) fn rollback(rng: &mut Rng) {
    let two = SIZES.map(|size| ("Rollback, two files changed", 2, size));
    let all = SIZES.map(|size| ("Rollback, all changed", usize::MAX, size));
    for &(work, changed, size) in two.iter().chain(&all[1..]) {
        let workspace = Workspace::new();
        let mut versions = [(); 2].map(|()| Skill::new(&mut rng.clone(), "skill", size));
        versions[1].revise(rng, changed);
        for (version, tag) in versions.iter().zip(["v1", "v2"]) {
            workspace.install_in_both(&workspace.package(version, tag));
            run(workspace.git(["tag", tag]));
        }
        let target = |round: usize| ["v1", "v2"][round % 2];
        let ours = |round| {
            vec![workspace.anyy(["skills", "rollback", "--revision", target(round), "skill"])]
        };
        let git = |round| {
            vec![
                workspace.git([
                    "restore",
                    "--source",
                    target(round),
                    "--staged",
                    "--worktree",
                    "skill",
                ]),
                workspace.git(["commit", "-qm", "roll back"]),
            ]
        };
        let peers = vec![
            Contender::new("git restore, commit", git)
                .goal((changed == 2 && size.0 < 1000).then_some(0.5)),
        ];
        compare(work, &label(size), rounds(size), Contender::new("anyy", ours), peers);
        workspace.assert_both_have(&versions[(WARM_UP + rounds(size) - 1) % 2]);
    }
}

/// Taking back the newest revision, which changed two files.
pub(crate) fn revert(rng: &mut Rng) {
    for size in SIZES {
        let workspace = Workspace::new();
        let mut versions = [(); 2].map(|()| Skill::new(&mut rng.clone(), "skill", size));
        versions[1].revise(rng, 2);
        let [good, bad] = [0, 1].map(|it| workspace.package(&versions[it], it));
        workspace.install_in_both(&good);
        let ours = Contender::new("anyy", |_| {
            run(workspace.anyy(["skills", "install", "--force", &bad]));
            vec![workspace.anyy(["skills", "revert", "skill", "current"])]
        });
        let git = Contender::new("git revert", |_| {
            workspace.git_install(&bad).into_iter().for_each(run);
            vec![workspace.git(["revert", "--no-edit", "HEAD"])]
        });
        compare("Revert, two files changed", &label(size), rounds(size), ours, vec![git.goal(0.5)]);
        workspace.assert_both_have(&versions[0]);
    }
}

/// Many packages in one command, into an empty library each round.
pub(crate) fn install_many(rng: &mut Rng) {
    for (count, rounds) in [(15, 11), (500, 3)] {
        let source = Workspace::new();
        let skills = (0..count).map(|it| Skill::new(rng, &format!("skill-{it}"), mixed(it)));
        let skills = Vec::from_iter(skills);
        let packages = Vec::from_iter(skills.iter().map(|it| source.package(it, &it.name)));
        let all = source.path("*.zip").to_str().unwrap().to_owned();
        let homes = Vec::from_iter((0..WARM_UP + rounds).map(|_| Workspace::new()));

        let ours = Contender::new("anyy", |round| {
            let arguments =
                ["skills", "install"].into_iter().chain(packages.iter().map(|it| &**it));
            vec![homes[round].anyy(arguments)]
        });
        let git = Contender::new("unzip, git add, commit", |round| homes[round].git_install(&all))
            .goal(0.5);
        let npm = Contender::new("unzip, skills add", |round| {
            let add = ["add", "./unpacked", "-g", "-y", "--skill", "*", "--agent", "claude-code"];
            vec![
                homes[round].program("unzip", ["-q", &all, "-d", "unpacked"]),
                homes[round].program("skills", add),
            ]
        })
        .goal(0.1);
        compare("Install many", &format!("{count} packages"), rounds, ours, vec![git, npm]);
        for skill in &skills {
            skill.assert_is_in(&homes[0].path(".claude/skills").join(&skill.name));
        }
        homes[0].assert_both_have(&skills[count - 1]);
    }
}

fn time_installs(work: &str, size: Size, workspace: &Workspace, skills: Vec<Skill>) {
    let packages: Vec<String> =
        skills.iter().enumerate().map(|(round, it)| workspace.package(it, round)).collect();
    let ours =
        |round: usize| vec![workspace.anyy(["skills", "install", "--force", &packages[round]])];
    let unzip =
        |round: usize, into| workspace.program("unzip", ["-qo", &packages[round], "-d", into]);
    let peers = vec![
        Contender::new("unzip, git add, commit", |round| workspace.git_install(&packages[round]))
            .goal(0.5),
        Contender::new("unzip, agents-skills add", |round| {
            let folder = format!("./unpacked/{}", skills[round].name);
            let add = workspace.program("agents-skills", ["add", "--force", &folder]);
            vec![unzip(round, "unpacked"), add]
        })
        .goal(1.0),
        Contender::new("unzip alone", |round| vec![unzip(round, "plain")]),
    ];
    compare(work, &label(size), rounds(size), Contender::new("anyy", ours), peers);
    let last = skills.last().unwrap();
    workspace.assert_both_have(last);
    for folder in [".agents/skills", "plain"] {
        last.assert_is_in(&workspace.path(folder).join(&last.name));
    }
}

pub(crate) fn rounds((_, bytes): Size) -> usize {
    match bytes {
        ..1_000_000 => 31,
        1_000_000..5_000_000 => 15,
        _ => 3,
    }
}

pub(crate) fn label(size @ (files, _): Size) -> String {
    match files {
        _ if size == LARGEST => "10 MiB".into(),
        1 => "1 file".into(),
        _ => format!("{files} files"),
    }
}
