//! Links the program at a fixed address on Linux.
//!
//! The server, model and script code brings tens of thousands of pointers. In a
//! position-independent program the loader rewrites them all at each start, which takes longer than
//! most commands' own work. The stack, the heap and the libraries still lie at random addresses.

fn main() {
    let target = std::env::var("TARGET").unwrap_or_default();
    let flags = std::env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    // Whoever has chosen how to link, such as a distribution, keeps that choice.
    let is_chosen = ["relocation-model", "crt-static"].iter().any(|it| flags.contains(it));
    if target.ends_with("-linux-gnu") && !is_chosen {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
