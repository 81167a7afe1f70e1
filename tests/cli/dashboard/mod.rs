//! The Dashboard over HTTP. `tools/check_dashboard.sh` drives it in a browser.

mod api;
mod command;
mod guard;
mod http;
mod limits;
mod pages;
mod route_list;
mod routes;
