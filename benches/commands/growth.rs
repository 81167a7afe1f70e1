//! What one command costs by itself, and how much more in a very large profile.

use fastrand::Rng;

use crate::measure::{Contender, WARM_UP, compare, run};
use crate::past;
use crate::skill::{SIZES, Skill};
use crate::workspace::Workspace;

const ROUNDS: usize = 31;

pub(crate) fn start_up(_: &mut Rng) {
    let workspace = Workspace::new();
    fs_err::write(workspace.path("empty.rs"), "fn main() {}").unwrap();
    let mut rustc = std::process::Command::new("rustc");
    rustc.arg("-O").arg(workspace.path("empty.rs")).arg("-o").arg(workspace.path("empty"));
    run(rustc);
    let path = workspace.path("empty");
    let empty = |_| vec![workspace.program(path.to_str().unwrap(), [])];
    let ours = Contender::new("anyy", |_| vec![workspace.anyy(["--version"])]);
    compare("`--version`", "", 201, ours, vec![Contender::new("an empty Rust program", empty)]);
}

pub(crate) fn growth(rng: &mut Rng) {
    let (large, empty) = (Workspace::new(), Workspace::new());
    let plan = Vec::from_iter((0..100_000).map(|operation| operation % 10_000));
    past::write(&large, rng, &plan, false);
    let skills = (0..WARM_UP + ROUNDS).map(|it| Skill::new(rng, &format!("new-{it}"), SIZES[0]));
    let packages = Vec::from_iter(skills.map(|it| empty.package(&it, &it.name)));
    let time = |work, arguments: &dyn Fn(usize) -> String| {
        let command = |home: &Workspace, round| vec![home.anyy(arguments(round).split('|'))];
        let small = Contender::new("the same in an empty profile", |round| command(&empty, round))
            .goal(1.5);
        let ours = Contender::new("anyy", |round| command(&large, round));
        compare(work, "10000 skills, 100000 operations", ROUNDS, ours, vec![small]);
    };

    time("Install", &|round| format!("skills|install|{}", packages[round]));
    let second = empty.package(&Skill::new(rng, "new-0", SIZES[0]), "second");
    for home in [&large, &empty] {
        run(home.anyy(["skills", "install", "--force", &second]));
    }
    time("Rollback", &|round| format!("skills|rollback|new-0|--revision=v{}", 1 + round % 2));
    time("`view`", &|_| "skills|view|new-0".into());
}
