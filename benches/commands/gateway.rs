//! Commands through a Gateway, beside the same ones offline in a copy of the profile.

use fastrand::Rng;
use serde_json::Value;

use crate::measure::{Contender, WARM_UP, compare, printed, run};
use crate::skill::{SIZES, Skill};
use crate::workspace::Workspace;

const ROUNDS: usize = 15;

pub(crate) fn gateway(rng: &mut Rng) {
    for count in [10, 1000, 10_000] {
        let (resident, offline) = (Workspace::new(), Workspace::new());
        for home in [&resident, &offline] {
            home.fill(&mut rng.clone(), count, |_| SIZES[0]);
        }
        let started = printed(resident.anyy(["--json", "gateway", "start", "--port=0"]));
        let size = format!("{count} skills");
        time_commands(rng, &size, &resident, &offline);
        let reload = Contender::new("anyy", |_| vec![resident.anyy(["skills", "reload"])]);
        compare("`reload`", &size, ROUNDS, reload, vec![]);
        time_page(&size, &resident, &serde_json::from_str(&started).unwrap());
        run(resident.anyy(["gateway", "stop"]));
    }
}

fn time_commands(rng: &mut Rng, size: &str, resident: &Workspace, offline: &Workspace) {
    let skills = (0..WARM_UP + ROUNDS).map(|it| Skill::new(rng, &format!("new-{it}"), SIZES[0]));
    let packages = Vec::from_iter(skills.map(|it| offline.package(&it, &it.name)));
    let time = |verb: &str, rest: &dyn Fn(usize) -> String| {
        let command = |home: &Workspace, round| {
            let rest = rest(round);
            vec![home.anyy(verb.split(' ').chain(rest.split_terminator('|')))]
        };
        let peer = Contender::new("the same offline", |round| command(offline, round)).goal(1.0);
        let ours = Contender::new("anyy", |round| command(resident, round));
        let work = format!("`{}`, resident", verb.trim_start_matches("skills "));
        compare(&work, size, ROUNDS, ours, vec![peer]);
    };
    for verb in ["skills list", "skills catalog", "skills status", "audit log -n20"] {
        time(verb, &|_| String::new());
    }
    for verb in ["skills view", "skills history", "skills diff", "skills inspect"] {
        time(verb, &|_| "skill-0".into());
    }
    time("skills install", &|round| packages[round].clone());
    for verb in ["skills disable", "skills uninstall", "skills rollback"] {
        time(verb, &|round| format!("new-{round}"));
    }
    let names = |home: &Workspace| printed(home.anyy(["skills", "list"])).lines().count();
    assert_eq!(names(resident), names(offline));
}

fn time_page(size: &str, resident: &Workspace, status: &Value) {
    let header = format!("Authorization: Bearer {}", status["token"].as_str().unwrap());
    let url = status["url"].as_str().unwrap();
    let curl = || resident.program("curl", ["-sSfL", "-H", &header, url]);
    compare(
        "The Skills page, by curl",
        size,
        ROUNDS,
        Contender::new("anyy", |_| vec![curl()]),
        vec![],
    );
    assert!(printed(curl()).contains("new-0"));
}
