//! A profile's skills, served over MCP.
//!
//! Depends on `anyy-library`.
