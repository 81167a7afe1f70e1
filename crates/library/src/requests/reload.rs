use serde::{Deserialize, Serialize};

use crate::catalog::{self, Audience};
use crate::{Client, GatewayError, Notice, Reload, Request, Result, links};

/// Has the Gateway look at every skill again, for all later admissions. It makes no revision.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ReloadCatalog;

/// The answer to [`ReloadCatalog`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Reloaded {
    pub reload: Reload,
    /// How many skills are now listed.
    pub skills: usize,
    pub notices: Vec<Notice>,
}

impl Request for ReloadCatalog {
    type Response = Reloaded;

    fn serve(self, client: &Client) -> Result<Reloaded> {
        let resident = client.resident.as_ref().ok_or(GatewayError::NotRunning)?;
        let mut notices = vec![];
        links::renew_all(client, &mut notices)?;
        resident.reload(client)?;
        let listing = catalog::listing(client, Audience::Person)?;
        notices.retain(|notice| !listing.notices.contains(notice));
        notices.extend(listing.notices);
        Ok(Reloaded { reload: Reload::Done, skills: listing.skills.len(), notices })
    }
}
