use serde::{Deserialize, Serialize};

use crate::{ChatSettings, Client, Request, Result};

/// Reads what `config.toml` says of conversations.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ReadChatSettings;

impl Request for ReadChatSettings {
    type Response = ChatSettings;

    const NEEDS_PROFILE: bool = false;

    fn serve(self, client: &Client) -> Result<ChatSettings> {
        ChatSettings::load(client)
    }
}
