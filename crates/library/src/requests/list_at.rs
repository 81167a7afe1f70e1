use anyy_store::Time;
use serde::{Deserialize, Serialize};

use crate::audit::Moment;
use crate::catalog::stored_row;
use crate::checkout::edited::{self, Cache};
use crate::{Client, Listing, Request, Result, parallel};

/// Lists the managed skills as the log has them at a past time. No row has a location, since the
/// files on disk are today's.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ListAt {
    pub time: Time,
    /// Lists the skills that were uninstalled then instead.
    pub removed: bool,
}

impl Request for ListAt {
    type Response = Listing;

    fn serve(self, client: &Client) -> Result<Listing> {
        client.read(|store| {
            let moment = Moment::new(client, store, self.time, None)?;
            let states = moment.states.iter().filter(|(_, state)| state.removed == self.removed);
            let wanted =
                Vec::from_iter(states.filter_map(|(name, &it)| Some((name, it, it.revision?))));
            let threads = parallel::threads_for(wanted.len());
            let skills = parallel::map(&wanted, threads, |&(name, state, id)| {
                stored_row(store, name, state, id)
            });
            let mut listing = Listing { skills, notices: Vec::from_iter(moment.clock_notice()?) };
            if !self.removed {
                let edited = edited::names(&client.profile, store, Cache::Update)?;
                listing.notices.extend(moment.doubts(&edited)?);
            }
            Ok(listing)
        })
    }
}
