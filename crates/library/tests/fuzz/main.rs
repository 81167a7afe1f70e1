//! Runs each fuzz target on its seeds and on a few seeded mutations of them.

#![allow(clippy::unwrap_used, unreachable_pub, reason = "the fuzzing crate exports the targets")]

mod targets;

use std::panic::catch_unwind;

fn try_mutations(run: fn(&[u8]) -> bool, seeds: &[Vec<u8>], count: usize) {
    assert!(run(&seeds[0]), "the first seed no longer gets through");
    let mut rng = fastrand::Rng::with_seed(1);
    let mutations = seeds.iter().cycle().take(count).map(|seed| {
        let (at, from) = (rng.usize(..seed.len()), rng.usize(..seed.len()));
        let piece = &seed[from..seed.len().min(from + rng.usize(..12))];
        match rng.u8(..3) {
            0 => [&seed[..at], &[rng.u8(..)], &seed[at + 1..]].concat(),
            1 => [&seed[..at], piece, &seed[at..]].concat(),
            _ => [&seed[..from], &seed[from + piece.len()..]].concat(),
        }
    });
    for input in seeds.iter().cloned().chain(mutations) {
        assert!(catch_unwind(|| run(&input)).is_ok(), "{}", input.escape_ascii());
    }
}

macro_rules! test_each {
    ($($target:ident: $count:literal),*) => {$(
        #[test]
        fn $target() {
            try_mutations(targets::$target::run, &targets::$target::seeds(), $count);
        }
    )*};
}

test_each!(export: 60, frontmatter: 600, lock: 100, log: 60, package: 300);
