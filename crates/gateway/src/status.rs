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
    /// A running Gateway has none here if its token file was deleted.
    pub token: Option<String>,
    pub version: Option<String>,
}

impl Status {
    pub fn of(profile: &Profile) -> Result<Self, Error> {
        Ok(match Connection::open(profile)? {
            Some(gateway) => Self::running(gateway.greeting, Token::read(profile)?.as_ref()),
            None => Self::default(),
        })
    }

    pub(crate) fn running(Greeting { version, pid, url }: Greeting, token: Option<&Token>) -> Self {
        Self {
            running: true,
            pid: Some(pid),
            url: Some(url),
            token: token.map(|it| it.as_str().to_owned()),
            version: Some(version),
        }
    }
}
