//! The resident owner of a profile: RPC for other processes, and the Dashboard.
//!
//! Depends on `anyy-library`.
