//! What a skill's files say that it does: facts, each with its place, and no verdict.
//!
//! Nothing is run or fetched. Every scanner makes one pass and looks a bounded way around each
//! match, so the time is linear whatever the text.

mod escapes;
mod files;
mod hidden;
mod hooks;
mod hosts;
mod html;
mod markdown;
mod news;
mod references;
mod shell;
mod text;
mod values;
mod variables;

use std::collections::{BTreeMap, BTreeSet, HashSet};

use anyy_names::SkillPath;
use serde::{Deserialize, Serialize};

pub use self::files::FileFacts;
use self::files::Syntax;
pub use self::hidden::hidden_runs;
use self::markdown::Piece;
pub use self::news::News;
use self::references::References;
use self::shell::Programs;
use self::text::Text;
pub use self::text::readable;
use crate::File;

/// The most findings that are kept of one topic. Those past it are counted.
const MAX_FINDINGS: usize = 50_000;

/// One fact, and where it was read.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Finding {
    pub file: SkillPath,
    /// Counted from 1. `None` for what is true of a whole file, or of its name.
    pub line: Option<usize>,
    pub kind: FindingKind,
    pub text: String,
}

/// What a [`Finding`] is of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FindingKind {
    /// A command in the frontmatter, which some agents run at an event.
    Hook,
    /// A `!` command, which some agents run as they load the skill.
    OnLoad,
    /// A command in a code block.
    Block,
    /// A command in a code span.
    Inline,
    /// A tool that some agents let the skill use without asking.
    AllowedTool,
    Host,
    /// A variable or a placeholder that is named like a secret.
    Secret,
    /// A file or a command from which secrets are read.
    SecretStore,
    Variable,
    /// A link to a file that the skill lacks.
    Link,
    /// A path of the skill's own that is named in the text, and that it lacks.
    Mention,
    /// A link that leaves the skill's folder.
    Outside,
    Direction,
    Invisible,
    /// Unicode tag characters, which a model can read and a person cannot see.
    Tags,
    Control,
}

/// All that was found in a skill. Each list is in the order of files, and then of lines.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Findings {
    pub files: Vec<FileFacts>,
    pub commands: Vec<Finding>,
    pub allowed_tools: Vec<Finding>,
    pub hosts: Vec<Finding>,
    pub credentials: Vec<Finding>,
    pub variables: Vec<Finding>,
    pub missing_files: Vec<Finding>,
    pub hidden_characters: Vec<Finding>,
    /// How many findings came past the most that are kept of their topic.
    pub omitted: usize,
}

/// Takes a finding's kind, its text, and its place in the text that is being scanned: an offset,
/// unless the scanner says that it gives lines.
type Sink<'a> = &'a mut dyn FnMut(FindingKind, &str, usize);

impl Findings {
    /// Inspects a skill's files, which need not make a valid package.
    pub fn of(files: &BTreeMap<SkillPath, File>) -> Self {
        let texts: Vec<Option<Text<'_>>> =
            files.iter().map(|(path, file)| Text::decode(path, &file.bytes)).collect();
        let prose = files.keys().zip(&texts).filter(|(path, _)| files::is_prose(path));
        let programs = Programs::learn(prose.filter_map(|(_, text)| Some(text.as_ref()?.as_str())));
        let paths: BTreeSet<&str> = files.keys().map(SkillPath::as_str).collect();

        let mut findings = Self::default();
        for ((path, file), text) in files.iter().zip(&texts) {
            findings.files.push(FileFacts::of(path, file, text.is_some()));
            let mut seen = HashSet::new();
            let mut add = |kind, found: &str, line| {
                let list = findings.topic(kind);
                if list.len() >= MAX_FINDINGS {
                    findings.omitted += 1;
                } else if seen.insert((line, kind, found.to_owned())) {
                    list.push(Finding { file: path.clone(), line, kind, text: found.to_owned() });
                }
            };
            hidden::scan(path.as_str(), &mut |kind, found, _| add(kind, found, None));
            let Some(text) = text else { continue };
            let is_entry = files::is_entry(path);
            if is_entry {
                let sink: Sink<'_> = &mut |kind, found, line| add(kind, found, Some(line));
                hooks::scan(text.as_str(), sink);
                escapes::scan(&file.bytes, sink);
            }
            let sink: Sink<'_> = &mut |kind, found, at| add(kind, found, Some(text.line(at)));
            scan_needs(text.as_str(), text.syntax, sink);
            hidden::scan(text.as_str(), sink);
            if is_entry {
                shell::on_load(text.as_str(), sink);
            }
            if files::is_prose(path) {
                scan_prose(
                    text.as_str(),
                    is_entry,
                    &programs,
                    &References::new(&paths, path),
                    sink,
                );
            } else if [".html", ".htm"].iter().any(|it| path.as_str().ends_with(it)) {
                let (text, references) = (text.as_str(), References::new(&paths, path));
                html::links(text, 0..text.len(), &mut |it, at| references.link(it, at, sink));
            }
        }
        findings.sort();
        findings
    }

    fn topic(&mut self, kind: FindingKind) -> &mut Vec<Finding> {
        use FindingKind::*;
        match kind {
            Hook | OnLoad | Block | Inline => &mut self.commands,
            AllowedTool => &mut self.allowed_tools,
            Host => &mut self.hosts,
            Secret | SecretStore => &mut self.credentials,
            Variable => &mut self.variables,
            Link | Mention | Outside => &mut self.missing_files,
            Direction | Invisible | Tags | Control => &mut self.hidden_characters,
        }
    }

    fn sort(&mut self) {
        use FindingKind::*;
        for kind in [Block, AllowedTool, Host, Secret, Variable, Link, Invisible] {
            self.topic(kind).sort_unstable();
        }
        // A link's target is also a path in the text.
        let key =
            |it: &Finding| (it.file.clone(), it.line, it.text.trim_start_matches("./").to_owned());
        let links: HashSet<_> =
            self.missing_files.iter().filter(|it| it.kind == Link).map(key).collect();
        self.missing_files.retain(|it| it.kind != Mention || !links.contains(&key(it)));
    }
}

/// The hosts, credentials and variables in any text.
fn scan_needs(text: &str, syntax: Syntax, sink: Sink<'_>) {
    hosts::scan(text, syntax, sink);
    variables::scan(text, syntax, sink);
}

fn scan_prose(
    text: &str,
    is_entry: bool,
    programs: &Programs,
    references: &References<'_>,
    sink: Sink<'_>,
) {
    markdown::walk(text, &mut |piece| match piece {
        Piece::Block { language: "!", .. } if is_entry => {}
        Piece::Block { language, lines } => programs.block(language, lines, sink),
        Piece::Span { before, .. } if is_entry && shell::opens_on_load(before) => {}
        Piece::Span { before, code } => programs.span(before, code, sink),
        Piece::Link { target, at } => references.link(target, at, sink),
    });
    references.mentions(text, sink);
}

/// Up to `reach` bytes before `at`, on the same line.
fn line_before(text: &str, at: usize, reach: usize) -> &str {
    let near = &text[text.ceil_char_boundary(at.saturating_sub(reach))..at];
    near.rsplit_once('\n').map_or(near, |(_, line)| line)
}

/// Up to `reach` bytes from `at`, on the same line.
fn line_after(text: &str, at: usize, reach: usize) -> &str {
    let near = &text[at..text.floor_char_boundary(at + reach)];
    near.split_once('\n').map_or(near, |(line, _)| line)
}

/// Whether `word` is in a list that is written with spaces between its words.
fn is_among(list: &str, word: &str) -> bool {
    list.as_bytes().split(|&byte| byte == b' ').any(|it| it == word.as_bytes())
}
