//! Power cuts and failing disks, under the real binary. It needs Linux and strace, and is run
//! with `cargo test --test faults`. `docs/reliability.md` describes the method.

#![allow(clippy::unwrap_used, clippy::print_stdout, reason = "a test panics, and gives figures")]

mod disk;
mod failing;
mod image;
mod inert;
mod limited;
mod power;
mod second_attempts;
mod seen;
mod stories;
mod story;
#[allow(dead_code, unused_imports, reason = "the other test program uses the rest")]
#[path = "../cli/support/mod.rs"]
mod support;
mod syncs;
mod trace;

/// How many random crash states to try at each step, and kinds of fault at each call.
fn scale() -> usize {
    std::env::var("ANYY_TEST_FAULTS").map_or(1, |it| it.parse().unwrap())
}

macro_rules! test_each {
    ($($story:ident),* $(,)?) => {$(
        mod $story {
            #[test]
            fn outlasts_a_power_cut_at_any_step() {
                crate::power::cut_everywhere(crate::stories::$story());
            }

            #[test]
            fn needs_each_of_its_syncs() {
                crate::syncs::drop_each(crate::stories::$story());
            }

            #[test]
            fn tells_the_truth_whichever_call_fails() {
                crate::failing::fail_each_call(crate::stories::$story());
            }

            #[test]
            fn tells_the_truth_whichever_read_fails() {
                crate::failing::fail_each_read(crate::stories::$story());
            }
        }
    )*};
}

test_each!(
    first_install,
    replace,
    replace_with_no_exchange_or_hard_links,
    settings,
    rollback_and_a_late_edit,
    uninstall_and_restore,
    edits_that_nobody_synced,
    sync,
    import_into_nothing,
    import_of_a_purge,
    purge,
    repair,
    repair_from_a_package,
    a_torn_tail,
    a_log_that_lost_its_end,
    a_commit_that_fails,
    links,
    adoption,
    a_link_in_place_of_a_checkout,
    export_and_pack,
    an_export_over_another,
    git_export,
);

/// An MCP server's exit status says nothing of its calls, so no call of it is made to fail.
#[test]
fn a_patch_over_hand_edits_outlasts_a_power_cut_at_any_step() {
    power::cut_everywhere(stories::a_patch_over_hand_edits());
}
