//! Makes libFuzzer programs of the targets, which lie among the library's tests.

#[path = "../../crates/library/tests/fuzz/targets/mod.rs"]
mod targets;

pub use targets::*;

/// Makes a libFuzzer program of one of these modules. It adds the seeds to its corpus as it starts.
#[macro_export]
macro_rules! target {
    ($module:ident) => {
        // libFuzzer's own limit on an allocation needs a sanitizer, and so a nightly compiler.
        #[global_allocator]
        static MEMORY: cap::Cap<std::alloc::System> = cap::Cap::new(std::alloc::System, 128 << 20);

        libfuzzer_sys::fuzz_target!(
            init: {
                let mut arguments = std::env::args().map(std::path::PathBuf::from);
                if let Some(corpus) = arguments.find(|it| it.is_dir()) {
                    for (number, seed) in $crate::$module::seeds().iter().enumerate() {
                        fs_err::write(corpus.join(format!("seed-{number}")), seed).unwrap();
                    }
                }
            },
            |input: &[u8]| { $crate::$module::run(input); }
        );
    };
}
