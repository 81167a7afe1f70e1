//! Finding out that the skills have changed, whoever changed them.
//!
//! Every change appends to the log or rewrites the settings, so two `stat` calls notice it. A hand
//! edit or a reload leaves no such trace, and is found by a full look now and then.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyy_library::{Client, Shelf, Shelved};
use rmcp::model::{
    PromptListChangedNotification, ResourceListChangedNotification, ResourceUpdatedNotification,
    ResourceUpdatedNotificationParam, ServerNotification,
};
use tokio::sync::Mutex;

use crate::uri;

const TICK: Duration = Duration::from_millis(500);
/// Between two full looks at an idle profile: this many times what one takes, within these bounds.
const REST_FACTOR: u32 = 200;
const SHORTEST_REST: Duration = Duration::from_secs(2);
const LONGEST_REST: Duration = Duration::from_secs(60);

/// A file's inode, size and time.
type Stamp = Option<(u64, u64, i64, i64)>;

/// What one listener has last been told.
pub(crate) struct Watch {
    client: Client,
    skills: Vec<(Shelved, Stamp)>,
    /// The resources that it has subscribed to, each with a hash of its bytes if it is served.
    files: BTreeMap<String, Option<u64>>,
    traces: [Stamp; 2],
    next_look: Instant,
}

impl Watch {
    pub(crate) fn new(client: &Client, uris: &[String]) -> Self {
        let mut watch = Self {
            client: client.clone(),
            skills: vec![],
            files: uris.iter().map(|it| (it.clone(), None)).collect(),
            traces: [None; 2],
            next_look: Instant::now(),
        };
        watch.news();
        watch
    }

    pub(crate) fn is_for(&self, uris: &[String]) -> bool {
        self.files.keys().eq(BTreeSet::from_iter(uris))
    }

    pub(crate) fn subscribe(&mut self, uri: String) {
        let hash = hash(&self.client, &uri);
        self.files.insert(uri, hash);
    }

    pub(crate) fn unsubscribe(&mut self, uri: &str) {
        self.files.remove(uri);
    }

    /// Waits until there is something to tell.
    pub(crate) async fn next(watch: &Arc<Mutex<Self>>) -> Vec<ServerNotification> {
        loop {
            tokio::time::sleep(TICK).await;
            let mut watch = watch.clone().lock_owned().await;
            if watch.traces != watch.read_traces() || watch.next_look <= Instant::now() {
                let news = tokio::task::spawn_blocking(move || watch.news()).await;
                if let Some(news) = news.ok().filter(|it| !it.is_empty()) {
                    return news;
                }
            }
        }
    }

    fn read_traces(&self) -> [Stamp; 2] {
        self.client.profile().records().map(|it| stamp(&it))
    }

    fn news(&mut self) -> Vec<ServerNotification> {
        let (start, traces) = (Instant::now(), self.read_traces());
        // A listing writes out the bundled skill, and a mere look must not create a profile.
        let news = if self.client.profile().root().exists() { self.look() } else { vec![] };
        let rest = (start.elapsed() * REST_FACTOR).clamp(SHORTEST_REST, LONGEST_REST);
        // A Gateway reloads just after it has written, so a trace is worth a second look.
        self.next_look = if traces == self.traces { start + rest } else { start };
        self.traces = traces;
        news
    }

    fn look(&mut self) -> Vec<ServerNotification> {
        let Ok(skills) = self.client.send(Shelf::default()) else { return vec![] };
        let stamps = Vec::from_iter(skills.iter().map(|it| stamp(it.location.as_ref())));
        let skills = Vec::from_iter(skills.into_iter().zip(stamps));
        let mut news = vec![];
        if skills != self.skills {
            self.skills = skills;
            news.push(PromptListChangedNotification::default().into());
            news.push(ResourceListChangedNotification::default().into());
        }
        for (uri, before) in &mut self.files {
            let now = hash(&self.client, uri);
            if std::mem::replace(before, now) != now {
                let updated = ResourceUpdatedNotificationParam::new(uri);
                news.push(ResourceUpdatedNotification::new(updated).into());
            }
        }
        news
    }
}

fn stamp(path: &Path) -> Stamp {
    path.metadata().ok().map(|it| (it.ino(), it.size(), it.mtime(), it.mtime_nsec()))
}

fn hash(client: &Client, uri: &str) -> Option<u64> {
    let (_, content) = client.send(uri::parse(uri)?).ok()??;
    let mut hasher = DefaultHasher::new();
    content.into_bytes().hash(&mut hasher);
    Some(hasher.finish())
}
