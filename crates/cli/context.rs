//! What the environment says: whose profile, which user, what time.

use std::path::PathBuf;

use anyy_library::{
    Actor, Agent, Caller, Channel, Client, DayEdge, Error, Profile, Rev, Time, parse_time,
};
use jiff::tz::TimeZone;
use rustix::fs::Mode;

use crate::failure::Failure;
use crate::output::Terminal;

pub(crate) struct Context {
    pub(crate) client: Client,
}

impl Context {
    pub(crate) fn new(profile: Option<String>, terminal: &Terminal) -> Result<Self, Failure> {
        let text = |name| variable(name).map(|value| value.to_string_lossy().into_owned());
        let name = profile.or_else(|| text("ANYY_PROFILE"));
        let profile = Profile::new(&home()?, name.as_deref().unwrap_or("default"))?;
        let clock = text("ANYY_CLOCK").map(|time| {
            time.parse().map_err(|_| {
                let message = format!("ANYY_CLOCK is {time:?}, which is not an RFC 3339 time");
                Failure::new(
                    "invalid_time",
                    message,
                    "unset it, or write it like 2027-01-31T13:00:00Z",
                )
            })
        });
        let actor = Actor {
            user: whoami::username().unwrap_or_else(|_| "unknown".into()),
            host: whoami::hostname().unwrap_or_else(|_| "unknown".into()),
            channel: Channel::Cli,
            via: None,
        };
        // A shell can be in a folder that no longer exists, and most commands do not mind.
        let folder = std::env::current_dir().unwrap_or_default();
        let (home, clock) = (std::env::home_dir(), clock.transpose()?);
        let caller = Caller { home, clock, umask: Some(umask()), ..Caller::new(actor, folder) };
        let (progress, notices) = (terminal.stderr(), terminal.stderr());
        let client = Client::new(profile, caller)
            .on_progress(move |step| progress.progress(step))
            .on_notice(move |notice| notices.notice(&notice.message));
        Ok(Self { client })
    }

    /// Stops printing notices that have this code.
    pub(crate) fn without_notice(self, code: &'static str, terminal: &Terminal) -> Self {
        let stderr = terminal.stderr();
        let client = self.client.on_notice(move |notice| {
            if notice.code != code {
                stderr.notice(&notice.message);
            }
        });
        Self { client }
    }

    /// Where `agent` looks for the user's own skills.
    pub(crate) fn skills_folder(&self, agent: Agent) -> Result<PathBuf, Failure> {
        let home = std::env::home_dir().ok_or_else(|| {
            Failure::new("no_home", "you have no home folder", "name the folder with `--dir`")
        })?;
        Ok(agent.skills_folder(&home, |name| variable(name).map(PathBuf::from)))
    }

    pub(crate) fn time(&self, text: &str, edge: DayEdge) -> Result<Time, Error> {
        let now = self.client.now().timestamp().to_zoned_datetime(TimeZone::system());
        parse_time(text, &now, edge)
    }

    pub(crate) fn rev(&self, text: &str) -> Result<Rev, Error> {
        Rev::parse(text, |time| self.time(time, DayEdge::End))
    }
}

fn home() -> Result<PathBuf, Failure> {
    let home = variable("ANYY_HOME").map(PathBuf::from);
    home.or_else(|| Some(Profile::usual_home(&std::env::home_dir()?))).ok_or_else(|| {
        Failure::new(
            "no_home",
            "you have no home folder",
            "set ANYY_HOME to a folder for anyy to use",
        )
    })
}

/// It can be read only by setting it, so this must come before any thread.
#[allow(clippy::useless_conversion, reason = "the type of a mode differs between systems")]
fn umask() -> u32 {
    let umask = rustix::process::umask(Mode::RWXG | Mode::RWXO);
    rustix::process::umask(umask);
    umask.as_raw_mode().into()
}

/// An empty variable counts as unset.
fn variable(name: &str) -> Option<std::ffi::OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty())
}
