//! Everything that is printed. All of it but `view`'s piped bytes passes through [`Text`],
//! which is why nothing in a skill can drive the terminal.

pub(crate) mod diff;
pub(crate) mod erasure;
pub(crate) mod findings;
pub(crate) mod graph;
pub(crate) mod outcome;
pub(crate) mod phrases;
mod stderr;
pub(crate) mod style;
pub(crate) mod table;
mod terminal;
mod text;

pub(crate) use stderr::Stderr;
pub(crate) use terminal::Terminal;
pub(crate) use text::Text;
