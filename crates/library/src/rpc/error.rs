use std::path::PathBuf;

use anyy_store::OperationId;

use super::{Greeting, VERSION};

/// What went wrong between a caller and the Gateway.
#[derive(Debug, thiserror::Error)]
pub enum GatewayError {
    #[error("no Gateway is running for this profile")]
    NotRunning,
    #[error("this profile already has a Gateway: process {}, at {}", .0.pid, .0.url)]
    AlreadyRunning(Greeting),
    #[error(
        "the Gateway (process {}) is anyy {}, and this is anyy {VERSION}", .0.pid, .0.version
    )]
    OtherVersion(Greeting),
    #[error("the Gateway{} does not answer; nothing was changed", in_brackets(*.pid))]
    Silent { pid: Option<u32> },
    #[error("the Gateway and this command do not understand each other: {0}")]
    Garbled(String),
    #[error("the connection to the Gateway was lost; nothing was changed")]
    Lost,
    #[error("the connection to the Gateway was lost, after the change was saved as operation {}", .0.short())]
    LostAfterSaving(OperationId),
    #[error("the Gateway stopped answering in the middle of the change, which may have been saved")]
    InDoubt(Option<OperationId>),
    #[error("{} was moved or deleted while its Gateway was running", .0.display())]
    ProfileGone(PathBuf),
}

fn in_brackets(pid: Option<u32>) -> String {
    pid.map(|pid| format!(" (process {pid})")).unwrap_or_default()
}

impl GatewayError {
    pub(crate) fn code(&self) -> &'static str {
        match self {
            Self::NotRunning => "no_gateway",
            Self::AlreadyRunning(_) => "gateway_running",
            Self::OtherVersion(_) | Self::Garbled(_) => "gateway_version",
            Self::Silent { .. } => "gateway_silent",
            Self::Lost | Self::ProfileGone(_) => "gateway_lost",
            Self::LostAfterSaving(_) => "saved_unconfirmed",
            Self::InDoubt(_) => "in_doubt",
        }
    }

    pub(crate) fn hint(&self) -> String {
        match self {
            Self::NotRunning => {
                "`anyy gateway start` starts one; without one, every command reads the skills afresh"
                    .into()
            }
            Self::AlreadyRunning(_) => {
                "`anyy dashboard` opens its Dashboard, and `anyy gateway stop` stops it".into()
            }
            Self::OtherVersion(_) | Self::Garbled(_) => {
                "run `anyy gateway stop`, and then `anyy gateway start` if you still want one".into()
            }
            Self::Silent { pid } => format!(
                "resume it if it is suspended, or end it with `kill -9 {}`, which loses nothing",
                pid.map_or("PID".into(), |it| it.to_string())
            ),
            Self::Lost | Self::ProfileGone(_) => "run the command again".into(),
            Self::LostAfterSaving(_) => "`anyy audit log` shows what it did".into(),
            Self::InDoubt(Some(id)) => format!(
                "once the Gateway answers or is stopped, look for operation {} in `anyy audit log`",
                id.short()
            ),
            Self::InDoubt(None) => "run the command again, which is safe either way".into(),
        }
    }
}
