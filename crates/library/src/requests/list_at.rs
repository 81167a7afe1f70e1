use anyy_names::SkillName;
use anyy_store::{Ref, RevisionId, SkillState, Store, Time};
use serde::{Deserialize, Serialize};

use crate::audit::Moment;
use crate::catalog::stored_frontmatter;
use crate::{Client, Listed, Listing, Notice, Request, Result, parallel, some_of};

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
            let skills =
                parallel::map(&wanted, threads, |&(name, state, id)| row(store, name, state, id));
            let mut listing = Listing { skills, notices: Vec::from_iter(moment.clock_notice()?) };
            if self.removed {
                return Ok(listing);
            }
            listing.notices.extend(moment.edits_notices()?);
            let absent = moment.states.iter().filter(|(_, state)| state.in_force().is_none());
            let unmanaged = Vec::from_iter(
                absent.map(|it| it.0).filter(|name| moment.may_have_been_unmanaged(name)),
            );
            if !unmanaged.is_empty() {
                let names = some_of(&unmanaged);
                let message = format!(
                    "{names} may have been live then, in a folder that anyy found only later"
                );
                listing.notices.push(Notice::new("unmanaged_then", message));
            }
            Ok(listing)
        })
    }
}

fn row(store: &Store, name: &SkillName, state: SkillState, id: RevisionId) -> Listed {
    let number = store.revision(id).ok().map(|revision| revision.number);
    let row = Listed::managed(name.clone(), Ref { state, number });
    match stored_frontmatter(store, name, id) {
        Ok(it) => {
            Listed { description: it.description, model_invocable: it.model_invocable, ..row }
        }
        Err(problem) => Listed { problem: Some(problem), ..row },
    }
}
