//! Checkouts: the real folders that agents read and people edit.

mod adopt;
pub(crate) mod carried;
pub(crate) mod displaced;
pub(crate) mod edited;
pub(crate) mod file;
pub(crate) mod leftovers;
mod linked;
pub(crate) mod local;
pub(crate) mod moves;
mod scan;
pub(crate) mod slot;
pub(crate) mod staging;
pub(crate) mod swap;
pub(crate) mod sweep;
mod walk;

pub(crate) use linked::FileId;
pub(crate) use scan::{Checkout, Presence};
