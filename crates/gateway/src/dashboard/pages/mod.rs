//! One function for each page. Its script keeps a page current by asking for it again.

pub(crate) mod activity;
pub(crate) mod changes;
pub(crate) mod files;
mod frame;
pub(crate) mod history;
pub(crate) mod install;
pub(crate) mod search;
pub(crate) mod skill;
pub(crate) mod skills;
