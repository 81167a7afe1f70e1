use anyy_names::{ENTRY_FILE, SkillName};
use anyy_package::{Findings, PackageError, Survey};
use anyy_store::RevisionId;
use serde::{Deserialize, Serialize};

use crate::packing::{Gathered, Subject};
use crate::{Client, Error, Notice, PackError, Request, Result, Rev, Source, source};

/// Says whether a skill would install, and what its files say that it does. It runs nothing.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Inspect {
    /// A skill's name, or the path of a ZIP or a folder.
    pub target: String,
    /// For a managed skill; by default its checkout is read, hand edits included.
    pub revision: Option<Rev>,
}

/// The answer to [`Inspect`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Inspection {
    /// `None` if the frontmatter is not usable.
    pub name: Option<SkillName>,
    pub description: Option<String>,
    /// `None` for a ZIP or a folder that was given by its path.
    pub source: Option<Source>,
    /// The folder or ZIP that was read. `None` for a stored revision and for the bundled skill.
    pub location: Option<String>,
    /// The revision that the files are exactly, if any.
    pub revision: Option<RevisionId>,
    pub number: Option<u64>,
    /// For anything but a ZIP, whether it would once packed.
    pub installs: bool,
    pub problems: Vec<Problem>,
    pub notices: Vec<Notice>,
    /// The local files and earlier packages in a folder. They were not read.
    pub left_out: Vec<String>,
    #[serde(flatten)]
    pub findings: Findings,
}

/// One reason why a skill would not install.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Problem {
    pub code: String,
    pub message: String,
    pub hint: String,
    pub file: Option<String>,
    pub line: Option<usize>,
}

impl Request for Inspect {
    type Response = Inspection;

    fn serve(self, client: &Client) -> Result<Inspection> {
        let Self { target, revision } = self;
        let mut notices = vec![];
        let mut place = (None, None);
        let gathered = client.read(|store| {
            let subject = Subject::find(client, store, &target, revision.as_ref(), &mut notices)?;
            place = place_of(client, &subject, revision.is_some());
            Ok(Some(match (subject, &revision) {
                (Subject::Managed(skill), Some(rev)) => {
                    Gathered::revision(client, store, &skill, rev)?
                }
                (Subject::Managed(skill), None) => {
                    let name = skill.name.clone();
                    let gathered = Gathered::checkout(client, store, skill)?;
                    if gathered.has_edits {
                        let message = format!("{name} has hand edits, and is inspected with them");
                        notices.push(Notice::new("has_edits", message));
                    }
                    gathered
                }
                (_, Some(_)) => return Err(PackError::NoRevisions(target.clone()).into()),
                (Subject::Discovered(found), None) => {
                    Gathered::discovered(client, store, &found, None)?
                }
                (Subject::Folder(folder), None) => Gathered::folder(client, store, &folder, None)?,
                (Subject::File(_), None) => return Ok(None),
            }))
        })?;

        let Some(gathered) = gathered else {
            let survey = Survey::open(&client.locate_input(&target))
                .map_err(|error| source::refusal(client, target.as_ref(), error))?;
            let mut inspection = Inspection::new(&survey, Findings::of(&survey.files), notices);
            (inspection.source, inspection.location) = place;
            inspection.problems.extend(survey.problems.iter().map(Problem::in_package));
            return Ok(inspection);
        };
        let survey = Survey::of(&gathered.to_zip()?);
        let wrong_shape = gathered.wrong_shape(&target);
        notices.extend(gathered.notices);
        let mut inspection = Inspection::new(&survey, Findings::of(&gathered.files), notices);
        (inspection.source, inspection.location) = place;
        inspection.revision = gathered.revision.map(|it| it.id);
        inspection.number = gathered.revision.map(|it| it.number);
        inspection.left_out = gathered.left_out;
        inspection.installs &= gathered.unpackable.is_empty();
        let unpackable = |file| PackError::Unpackable { target: target.clone(), files: vec![file] };
        for error in gathered.unpackable.into_iter().map(unpackable).chain(wrong_shape) {
            let error = Error::from(error);
            let (code, message) = (error.code().to_owned(), error.to_string());
            let problem = Problem { code, message, hint: error.hint(), file: None, line: None };
            inspection.problems.push(problem);
        }
        for cause in survey.problems.into_iter().filter(|it| !is_about_shape(it)) {
            let problem = Problem::in_package(&cause);
            let error = PackError::WouldNotInstall { target: target.clone(), cause: cause.into() };
            inspection.problems.push(Problem { hint: error.hint(), ..problem });
        }
        Ok(inspection)
    }
}

fn place_of(
    client: &Client,
    subject: &Subject,
    is_stored: bool,
) -> (Option<Source>, Option<String>) {
    let (source, path) = match subject {
        Subject::Managed(skill) => {
            (Some(Source::Managed), (!is_stored).then(|| client.profile.checkout(&skill.name)))
        }
        Subject::Discovered(found) => {
            (Some(found.source), (found.source != Source::Bundled).then(|| found.folder.clone()))
        }
        Subject::Folder(path) | Subject::File(path) => {
            (None, Some(client.locate(path).components().collect()))
        }
    };
    (source, path.map(|it| it.to_string_lossy().into_owned()))
}

/// What [`Gathered::wrong_shape`] says better.
fn is_about_shape(problem: &PackageError) -> bool {
    use PackageError::{NestedTooDeep, NoSkill, SeveralSkills};
    matches!(problem, NoSkill { .. } | SeveralSkills { .. } | NestedTooDeep { .. })
}

impl Inspection {
    fn new(survey: &Survey, findings: Findings, mut notices: Vec<Notice>) -> Self {
        notices.extend(survey.notices.iter().map(|it| Notice::new(it.code(), it)));
        Self {
            name: survey.frontmatter.as_ref().map(|it| it.name.clone()),
            description: survey.frontmatter.as_ref().map(|it| it.description.clone()),
            source: None,
            location: None,
            revision: None,
            number: None,
            installs: survey.problems.is_empty(),
            problems: vec![],
            notices,
            left_out: vec![],
            findings,
        }
    }
}

impl Problem {
    fn in_package(error: &PackageError) -> Self {
        Self {
            code: error.code().to_owned(),
            message: error.to_string(),
            hint: error.hint(),
            file: matches!(error, PackageError::Frontmatter(_)).then(|| ENTRY_FILE.to_owned()),
            line: error.line(),
        }
    }
}
