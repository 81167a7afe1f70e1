use std::io::{self, Write};

use anyy_gateway::Status;
use anyy_library::Profile;
use fs_err::os::unix::fs::OpenOptionsExt;
use serde_json::json;

use super::Ran;
use super::gateway::start::in_background;
use super::gateway::status::no_token;
use crate::context::Context;
use crate::output::style::ACCENT;
use crate::output::{Terminal, Text};

#[derive(clap::Args)]
#[command(after_help = "\
It starts the Gateway if none is running, and prints a link that signs a browser in. Whoever has \
the link can change your skills, until `anyy gateway stop`.

Example:
  anyy dashboard")]
pub(crate) struct Arguments {
    /// Only print the link
    #[arg(long)]
    no_browser: bool,
}

impl Arguments {
    pub(super) fn run(self, context: &Context, terminal: &mut Terminal) -> Ran {
        let profile = context.client.profile();
        let mut status = Status::of(profile)?;
        if !status.running {
            status = match in_background(context, terminal, None) {
                Err(failure) if failure.code == "gateway_running" => Status::of(profile)?,
                started => started?,
            };
        }
        let (url, token) = (status.url.unwrap_or_default(), status.token.ok_or_else(no_token)?);
        let link = format!("{url}/?token={token}");
        Ok(terminal.show(json!({ "link": link, "url": url }), |terminal, _| {
            terminal.line(Text::of(ACCENT, &link));
            terminal.flush();
            if terminal.width.is_none() {
                return;
            }
            terminal.hint(if !self.no_browser && has_desktop() && open(profile, &link).is_ok() {
                "it is opening in your browser; if it does not, follow the link"
            } else {
                "open the link in a browser on this machine, and keep it to yourself"
            });
        }))
    }
}

/// Without one, the system's opener would start a text browser in this terminal.
fn has_desktop() -> bool {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    cfg!(target_os = "macos") || ["DISPLAY", "WAYLAND_DISPLAY", "BROWSER"].into_iter().any(is_set)
}

/// Other users can read a command's arguments, so the browser gets the link from a private file.
fn open(profile: &Profile, link: &str) -> io::Result<()> {
    let path = profile.gateway().join("open.html");
    let mut options = fs_err::OpenOptions::new();
    let mut file = options.write(true).create(true).truncate(true).mode(0o600).open(&path)?;
    write!(
        file,
        "<!doctype html><title>anyy</title><meta http-equiv=refresh content=\"0;url={link}\">\
         <a href=\"{link}\">Open the Dashboard</a>"
    )?;
    open::that_detached(path)
}
