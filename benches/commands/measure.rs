//! Timing contenders in turn, so that all of them meet the same noise.

use std::process::{Command, Stdio};
use std::time::Instant;

/// Runs before these are not counted.
pub(crate) const WARM_UP: usize = 2;

/// One way of doing the work.
pub(crate) struct Contender<'a> {
    label: &'a str,
    goal: Option<f64>,
    round: Box<dyn FnMut(usize) -> Vec<Command> + 'a>,
}

impl<'a> Contender<'a> {
    /// `round` prepares the round with that number, off the clock, and gives the commands to time.
    pub(crate) fn new(label: &'a str, round: impl FnMut(usize) -> Vec<Command> + 'a) -> Self {
        Self { label, goal: None, round: Box::new(round) }
    }

    /// The most that our time should be, as a share of this one's.
    pub(crate) fn goal(self, ratio: impl Into<Option<f64>>) -> Self {
        Self { goal: ratio.into(), ..self }
    }
}

pub(crate) fn print_headings() {
    println!(
        "| Work | Size | anyy | Beside | Its time | Ratio | Goal |\n|---|---|--:|---|--:|--:|---|"
    );
}

/// Runs `WARM_UP + rounds` rounds, and prints a row for each of `peers`.
pub(crate) fn compare(
    work: &str,
    size: &str,
    rounds: usize,
    ours: Contender<'_>,
    peers: Vec<Contender<'_>>,
) {
    let mut all: Vec<_> = [ours].into_iter().chain(peers).map(|it| (it, vec![])).collect();
    let count = all.len();
    rustix::fs::sync();
    for round in 0..WARM_UP + rounds {
        for turn in 0..count {
            // Nobody always goes first, or always follows the same one.
            let (contender, times) = &mut all[(round + turn) % count];
            let commands = (contender.round)(round);
            let start = Instant::now();
            commands.into_iter().for_each(run);
            times.extend((round >= WARM_UP).then(|| start.elapsed().as_secs_f64() * 1e3));
        }
    }
    let mut results = all.into_iter().map(|(contender, times)| (contender, summarise(times)));
    let (_, (our_median, our_text)) = results.next().unwrap();
    if count == 1 {
        print_alone(work, size, &our_text);
    }
    for (Contender { label, goal, .. }, (median, text)) in results {
        print_beside(work, size, [&our_text, label, &text], our_median / median, goal);
    }
}

pub(crate) fn print_alone(work: &str, size: &str, ours: &str) {
    println!("| {work} | {size} | {ours} | | | | |");
}

pub(crate) fn print_beside(
    work: &str,
    size: &str,
    [ours, peer, theirs]: [&str; 3],
    ratio: f64,
    goal: Option<f64>,
) {
    let ratio = (ratio * 100.0).round() / 100.0;
    let verdict =
        goal.map(|it| if ratio <= it { format!("{it}, met") } else { format!("**{it}, missed**") });
    let verdict = verdict.unwrap_or_default();
    println!("| {work} | {size} | {ours} | {peer} | {theirs} | {ratio:.2} | {verdict} |");
}

/// [`compare`] for work that starts no process.
pub(crate) fn time_calls(work: &str, size: &str, rounds: usize, mut call: impl FnMut(usize)) {
    rustix::fs::sync();
    let times = (0..WARM_UP + rounds).map(|round| {
        let start = Instant::now();
        call(round);
        start.elapsed().as_secs_f64() * 1e3
    });
    let times = Vec::from_iter(times).split_off(WARM_UP);
    print_alone(work, size, &summarise(times).1);
}

/// Runs a command that must succeed, and discards what it prints.
pub(crate) fn run(mut command: Command) {
    let output = command.stdin(Stdio::null()).stdout(Stdio::null()).output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
}

/// What a command that must succeed prints.
pub(crate) fn printed(mut command: Command) -> String {
    let output = command.stdin(Stdio::null()).output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn summarise(mut times: Vec<f64>) -> (f64, String) {
    times.sort_by(f64::total_cmp);
    let [low, median, high] = [1, 2, 3].map(|quarter| times[(times.len() - 1) * quarter / 4]);
    let digits = usize::from(median < 100.0);
    (median, format!("{median:.digits$} ({low:.digits$}–{high:.digits$})"))
}
