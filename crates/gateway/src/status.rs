use anyy_library::{Connection, Greeting, Profile};
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::token::Token;

/// Whether a profile has a Gateway, and how to reach it.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Status {
    pub running: bool,
    pub pid: Option<u32>,
    /// The Dashboard's address.
    pub url: Option<String>,
    pub token: Option<String>,
    pub version: Option<String>,
}

impl Status {
    pub fn of(profile: &Profile) -> Result<Self, Error> {
        Ok(match Connection::open(profile)? {
            Some(gateway) => Self::running(gateway.greeting, &Token::read(profile)?),
            None => Self::default(),
        })
    }

    pub(crate) fn running(Greeting { version, pid, url }: Greeting, token: &Token) -> Self {
        Self {
            running: true,
            pid: Some(pid),
            url: Some(url),
            token: Some(token.as_str().to_owned()),
            version: Some(version),
        }
    }
}
