//! The skills that anyy reads but does not manage: local, external and bundled.

pub(crate) mod bundled;
mod error;
mod known;
mod lookup;
mod walk;
pub(crate) mod workspace;

use std::path::{Path, PathBuf};

use anyy_names::SkillName;
use anyy_package::Frontmatter;

pub use error::DiscoveryError;
pub(crate) use error::describe;
use known::Known;
pub(crate) use lookup::{explain, find, find_and_tell, installed, refuse_folder_name};
use walk::Walk;
pub(crate) use walk::read_entry;

use crate::config::Config;
use crate::links::Ledger;
use crate::stamp::Stamp;
use crate::{Client, Notice, Profile, Result, Source, paths};

/// A folder that holds a skill, or was meant to.
#[derive(Clone, Debug)]
pub(crate) struct Found {
    /// From the frontmatter. A broken skill goes by the name closest to its folder's.
    pub(crate) name: SkillName,
    pub(crate) source: Source,
    /// As it was reached, which may be through links.
    pub(crate) folder: PathBuf,
    /// Or why the skill is broken.
    pub(crate) entry: Result<Frontmatter, String>,
    /// False for the skills of a workspace that has not been trusted.
    pub(crate) trusted: bool,
    /// Of the entry file, if what it says may be cached.
    stamp: Option<Stamp>,
}

#[derive(Clone, Default)]
pub(crate) struct Discovered {
    /// In order of precedence.
    pub(crate) skills: Vec<Found>,
    /// About what could not be searched.
    pub(crate) notices: Vec<Notice>,
    pub(crate) unsearched: Vec<PathBuf>,
    /// What the search of a workspace goes on from.
    seen: walk::Seen,
    trusted: Vec<PathBuf>,
    /// Whether an entry file was read that the cache could have stood for.
    has_news: bool,
}

impl Found {
    /// What is in `folder`, if it has an entry file.
    fn read(source: Source, folder: &Path, known: Option<&Known>) -> Option<Self> {
        let stamp = known.and_then(|it| it.stamp(folder));
        let entry = match known.zip(stamp).and_then(|(known, stamp)| known.get(stamp)) {
            Some(frontmatter) => Ok(frontmatter),
            None => read_entry(folder).transpose()?.and_then(|bytes| parse(&bytes)),
        };
        Some(Self { stamp, ..Self::new(source, folder.to_owned(), entry)? })
    }

    fn new(source: Source, folder: PathBuf, entry: Result<Frontmatter, String>) -> Option<Self> {
        let name = match &entry {
            Ok(frontmatter) => frontmatter.name.clone(),
            Err(_) => SkillName::suggest(&folder.file_name().unwrap_or_default().to_string_lossy())
                .or_else(|| SkillName::suggest("unnamed"))?,
        };
        Some(Self { name, source, folder, entry, trusted: true, stamp: None })
    }

    /// The skill's folder, with no link in its path. The bundled skill may have none.
    pub(crate) fn real_folder(&self) -> Result<PathBuf> {
        Ok(fs_err::canonicalize(&self.folder)?)
    }
}

fn parse(entry: &[u8]) -> Result<Frontmatter, String> {
    Frontmatter::parse(entry).map_err(|error| error.to_string())
}

type IsManaged<'a> = &'a dyn Fn(&SkillName) -> bool;

/// All that the caller can discover from where it is.
pub(crate) fn all(client: &Client, is_managed: IsManaged<'_>) -> Discovered {
    shared(client, is_managed).with_workspace(client, &client.caller.folder, is_managed)
}

/// What every caller discovers, wherever it is.
pub(crate) fn shared(client: &Client, is_managed: IsManaged<'_>) -> Discovered {
    let mut notices = vec![];
    let config = Config::load_or_notice(client, &mut notices).unwrap_or_default();
    let mut discovered = search(client, &config, is_managed);
    discovered.notices.splice(..0, notices);
    discovered
}

/// Searches the profile and the configured roots.
pub(crate) fn search(client: &Client, config: &Config, is_managed: IsManaged<'_>) -> Discovered {
    let profile = &client.profile;
    let is_accounted_for = accounted_for(profile, is_managed);
    let mut walk = Walk::new(&is_accounted_for);
    walk.stay_out_of(profile.root());
    let mut skills = vec![];
    if profile.skills().exists() {
        skills = walk.root(&profile.skills(), Source::Local, None);
    }
    let known = (!config.roots.is_empty()).then(|| Known::load(profile));
    for root in &config.roots {
        skills.extend(walk.root(root, Source::External, known.as_ref()));
    }
    let has_news = known.is_some_and(|it| it.lacks_any(&skills));
    skills.extend(bundled::skill(profile));
    let Walk { notices, unsearched, seen, .. } = walk;
    Discovered { skills, notices, unsearched, seen, trusted: config.trusted.clone(), has_news }
}

impl Discovered {
    /// Spares later searches the reading of these entry files, if the profile is writable.
    pub(crate) fn remember(&self, profile: &Profile) {
        let _ = self.has_news.then(|| Known::save(profile, &self.skills));
    }

    /// Adds the skills of the workspace around `folder`. They are searched last, since a
    /// configured root is external even for a caller who is inside it.
    pub(crate) fn with_workspace(
        mut self,
        client: &Client,
        folder: &Path,
        is_managed: IsManaged<'_>,
    ) -> Self {
        let roots = workspace::skill_folders(folder);
        if roots.is_empty() {
            return self;
        }
        let is_accounted_for = accounted_for(&client.profile, is_managed);
        let mut walk = Walk::new(&is_accounted_for);
        walk.seen = std::mem::take(&mut self.seen);
        let trusted =
            self.trusted.iter().any(|it| paths::is_same_folder(it, workspace::root(folder)));
        let found = roots.iter().flat_map(|root| walk.root(root, Source::Local, None));
        let place = self.skills.partition_point(|it| it.source == Source::Local);
        self.skills.splice(place..place, found.map(|skill| Found { trusted, ..skill }));
        self.notices.extend(walk.notices);
        self.unsearched.extend(walk.unsearched);
        self
    }
}

/// Says of a path, and whether it is a link, if it only leads to a skill that is known some other
/// way: as a managed one, or through a link that we made.
fn accounted_for<'a>(
    profile: &Profile,
    is_managed: IsManaged<'a>,
) -> impl Fn(&Path, bool) -> bool + use<'a> {
    let (dropped_in, ledgers) = (profile.skills(), Ledger::all(profile).unwrap_or_default());
    let checkouts = paths::real(&dropped_in);
    let is_checkout = move |path: &Path, folder: &Path| {
        let name = || path.file_name()?.to_str()?.parse().ok();
        path.parent().is_some_and(|it| it.as_os_str() == folder.as_os_str())
            && name().is_some_and(|name| is_managed(&name))
    };
    move |path, is_link| {
        is_checkout(path, &dropped_in)
            || is_link
                && (ledgers.iter().any(|ledger| ledger.made(path))
                    || is_checkout(&paths::real(path), &checkouts))
    }
}

/// The usable skills in an agent's folder that the ledger's links do not account for.
pub(crate) fn foreign(ledger: &Ledger) -> impl Iterator<Item = Found> {
    let is_ours = |path: &Path, is_link: bool| is_link && ledger.made(path);
    let skills = Walk::new(&is_ours).root(&ledger.folder, Source::Local, None);
    skills.into_iter().filter(|it| it.entry.is_ok())
}
