//! Finding the edited checkouts among all of them, without reading every file each time.
//!
//! Like Git's index, a cache holds the stamps of what was last found untouched. It serves only
//! reports: a change reads every file of the checkout that it replaces.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyy_names::SkillName;
use anyy_store::{RevisionId, Store};
use fs_err::File;
use serde::{Deserialize, Serialize};

use super::Checkout;
use crate::stamp::Stamp;
use crate::{Profile, Result, cache, parallel};

const CACHE: &str = "stamps-1";

/// What showed a checkout to be exactly its revision. The paths start with the skill's name.
#[derive(Serialize, Deserialize)]
struct Evidence {
    revision: RevisionId,
    stamps: Vec<(PathBuf, Stamp)>,
}

/// What a search may do to the cache.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Cache {
    Update,
    /// For a request that may yet be refused, and must then have changed nothing.
    OnlyRead,
}

enum Finding<T> {
    AsBefore,
    Untouched(Option<Evidence>),
    Edited(T),
}

/// `describe` of each installed skill that `is_wanted`, and whose checkout is not its revision or
/// cannot be read.
pub(crate) fn find<T: Send>(
    profile: &Profile,
    store: &Store,
    use_of_cache: Cache,
    is_wanted: impl Fn(&SkillName) -> bool,
    describe: impl Fn(&SkillName, Result<Checkout>) -> T + Sync,
) -> Result<Vec<T>> {
    let mut known: BTreeMap<SkillName, Evidence> = cache::load(profile, CACHE);
    let skills = store.skills()?.into_iter().filter(|(name, _)| is_wanted(name));
    let skills = Vec::from_iter(skills.filter_map(|(name, it)| Some((name, it.state.in_force()?))));
    let (folder, now) = (File::open(profile.skills()).ok(), SystemTime::now());
    let folder = folder.as_ref();
    let findings = parallel::map(&skills, parallel::threads_for(skills.len()), |(name, id)| {
        if known.get(name).is_some_and(|it| it.revision == *id && it.holds(folder)) {
            return Finding::AsBefore;
        }
        match Checkout::survey(profile, store, name) {
            Ok(it) if it.is_pristine() => {
                Finding::Untouched(Evidence::of(name, *id, &it, folder, now))
            }
            other => Finding::Edited(describe(name, other)),
        }
    });
    let (mut edited, mut has_news) = (vec![], false);
    for ((name, _), finding) in skills.into_iter().zip(findings) {
        match finding {
            Finding::AsBefore | Finding::Untouched(None) => {}
            Finding::Untouched(Some(evidence)) => {
                known.insert(name, evidence);
                has_news = true;
            }
            Finding::Edited(description) => edited.push(description),
        }
    }
    if has_news && use_of_cache == Cache::Update {
        // Without it, the next call is only slower.
        let _ = cache::save(profile, CACHE, &known);
    }
    Ok(edited)
}

/// The name of every skill that [`find`] would describe.
pub(crate) fn names(profile: &Profile, store: &Store, cache: Cache) -> Result<Vec<SkillName>> {
    find(profile, store, cache, |_| true, |name, _| name.clone())
}

impl Evidence {
    /// `None` if anything was written so near `began`, when the reading began, or after it, that
    /// its stamp may not be of what was read.
    fn of(
        name: &SkillName,
        revision: RevisionId,
        checkout: &Checkout,
        skills: Option<&File>,
        began: SystemTime,
    ) -> Option<Self> {
        let files = checkout.tree.files.keys().map(|it| Path::new(it.as_str()));
        let stamps = checkout.consulted.iter().map(PathBuf::as_path).chain(files).map(|path| {
            // With a slash at its end, a link in the folder's place would be followed.
            let path: PathBuf = Path::new(name.as_str()).join(path).components().collect();
            let stamp = Stamp::below(skills, &path).filter(|it| it.was_settled_at(began))?;
            Some((path, stamp))
        });
        Some(Self { revision, stamps: stamps.collect::<Option<_>>()? })
    }

    fn holds(&self, skills: Option<&File>) -> bool {
        self.stamps.iter().all(|(path, stamp)| Stamp::below(skills, path) == Some(*stamp))
    }
}
