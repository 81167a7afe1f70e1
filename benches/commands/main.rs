//! Times whole `anyy` commands beside other tools that do the same work, and prints a table.
//!
//! `tools/bench.sh` installs the other tools, and passes its arguments on to this.

#![allow(clippy::unwrap_used, clippy::print_stdout, reason = "a benchmark prints, or panics")]

mod admission;
mod catalog;
mod changes;
mod costs;
mod gateway;
mod growth;
mod history;
mod manage;
mod measure;
mod packing;
mod past;
mod skill;
mod teams;
mod workspace;

use clap::Parser;
use fastrand::Rng;

/// Makes its inputs from the generator, and prints its rows.
type Group = fn(&mut Rng);

const GROUPS: &[(&str, Group)] = &[
    ("install", changes::install),
    ("replace", changes::replace),
    ("rollback", changes::rollback),
    ("revert", changes::revert),
    ("many", changes::install_many),
    ("catalog", catalog::list_and_catalog),
    ("status", catalog::status),
    ("history", history::history),
    ("growth", growth::growth),
    ("start-up", growth::start_up),
    ("gateway", gateway::gateway),
    ("admission", admission::admission),
    ("manage", manage::patch),
    ("pack", packing::pack),
    ("inspect", packing::inspect),
    ("audit", history::audit),
    ("git-export", teams::git_export),
    ("sync", teams::sync),
    ("syncs", costs::syncs),
    ("memory", costs::memory),
    ("bytes", costs::bytes),
];

#[derive(Parser)]
struct Arguments {
    /// The groups to run; by default all
    #[arg(value_parser = GROUPS.iter().map(|(name, _)| *name).collect::<Vec<_>>())]
    groups: Vec<String>,
    /// Decides every input; by default a new one
    #[arg(long)]
    seed: Option<u64>,
    /// Gives Git `maintenance.auto=false`, which makes each commit quicker
    #[arg(long)]
    lean_git: bool,
    /// Leaves the inputs and profiles in target/tmp, for a profiler
    #[arg(long)]
    keep: bool,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() {
    let arguments = Arguments::parse();
    workspace::LEAN_GIT.store(arguments.lean_git, std::sync::atomic::Ordering::Relaxed);
    workspace::KEEP.store(arguments.keep, std::sync::atomic::Ordering::Relaxed);
    let seed = arguments.seed.unwrap_or_else(|| fastrand::u64(..1_000_000));
    println!("Seed {seed}. Milliseconds: the median, and the middle half of the runs.\n");
    measure::print_headings();
    for (name, group) in GROUPS {
        if arguments.groups.is_empty() || arguments.groups.iter().any(|it| it == name) {
            group(&mut Rng::with_seed(seed));
        }
    }
}
