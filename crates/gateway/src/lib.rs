//! The resident owner of a profile: RPC for other processes, and the Dashboard.
//!
//! Depends on `anyy-library`, whose requests both of them serve. It neither prints nor reads the
//! environment.

mod dashboard;
mod error;
mod rpc;
mod server;
mod signals;
mod status;
mod token;

pub use error::Error;
pub use server::run;
pub use signals::ending_signals;
pub use status::Status;
