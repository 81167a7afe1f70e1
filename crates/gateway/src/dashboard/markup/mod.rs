//! What pages are made of. A skill's text is hostile, and reaches a page only escaped.

pub(crate) mod code;
pub(crate) mod diff;
pub(crate) mod findings;
pub(crate) mod graph;
pub(crate) mod icons;
pub(crate) mod layout;
pub(crate) mod markdown;
pub(crate) mod parts;
pub(crate) mod text;
pub(crate) mod toast;
pub(crate) mod url;
