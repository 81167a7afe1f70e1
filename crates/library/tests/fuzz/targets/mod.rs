//! What each fuzz target does with an input, and the inputs that it starts from. The `fuzz` folder
//! at the top of the repository makes a libFuzzer program of each.

pub mod export;
pub mod frontmatter;
pub mod lock;
pub mod log;
pub mod package;
mod parts;
mod sandbox;
