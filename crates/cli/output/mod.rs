//! Everything that is printed. All that comes from a skill passes through [`Text`], but for
//! `view`'s piped bytes, which is why nothing in one can drive the terminal.

pub(crate) mod diff;
pub(crate) mod erasure;
pub(crate) mod findings;
pub(crate) mod graph;
pub(crate) mod outcome;
pub(crate) mod phrases;
pub(crate) mod question;
mod stderr;
pub(crate) mod style;
pub(crate) mod table;
mod terminal;
mod text;

pub(crate) use stderr::Stderr;
pub(crate) use terminal::Terminal;
pub(crate) use text::Text;
