//! The moment a message or a review is accepted. Nothing that it fixes is looked up again.

use std::path::PathBuf;

use anyy_library::{Admit, Client, InForce, Notice, SkillPath};

use crate::storage::{Access, Seen};
use crate::{Result, Selection, tools};

const MAX_ENTRY_BYTES: usize = 1 << 20;

const HOW_TO_USE_SKILLS: &str = "\
Skills are instructions for particular tasks. When a task fits a skill's description, load the \
file at its location with your `read` or `bash` tool, and follow it. Several skills may apply to \
one task. A relative path in a skill starts at the folder of its SKILL.md.";

pub(crate) struct Admission {
    /// The system prompt, with the catalog if there is a reader.
    pub(crate) instructions: String,
    pub(crate) selection: Selection,
    pub(crate) skills: Vec<InForce>,
    pub(crate) workspace: PathBuf,
}

/// What came of a `/skill:` with a name that is recognised.
pub(crate) enum Expansion {
    Done { text: String, seen: Seen },
    Failed(String),
}

/// `role` opens the instructions.
pub(crate) fn admit(
    client: &Client,
    role: &str,
    selection: Selection,
    input: &str,
) -> Result<(Admission, Option<Expansion>, Vec<Notice>)> {
    let invocation = invocation(input);
    let admitted = client.send(Admit { invoke: invocation.map(|(name, _)| name.to_owned()) })?;
    let mut skills = admitted.skills;
    let expansion = invocation.zip(admitted.entry).and_then(|((name, arguments), entry)| {
        let skill = skills.iter().find(|it| it.name.as_str() == name)?;
        Some(match entry {
            Ok(entry) if entry.len() <= MAX_ENTRY_BYTES => expand(client, skill, &entry, arguments),
            Ok(_) => failed(name, "its SKILL.md is larger than 1 MiB"),
            Err(cause) => failed(name, &cause),
        })
    });

    let workspace = client.caller().folder.clone();
    let folder = attribute(&workspace.to_string_lossy());
    let mut instructions = format!("{role}\n\nThe working folder is \"{folder}\".");
    if !selection.has_reader() {
        skills.iter_mut().for_each(|skill| skill.offered = false);
    } else if !admitted.catalog.is_empty() {
        instructions += &format!("\n\n{HOW_TO_USE_SKILLS}\n\n{}", admitted.catalog);
    }
    Ok((Admission { instructions, selection, skills, workspace }, expansion, admitted.notices))
}

/// The name and the arguments in `/skill:NAME ARGUMENTS`.
fn invocation(input: &str) -> Option<(&str, &str)> {
    let rest = input.trim_start().strip_prefix("/skill:")?;
    let (name, arguments) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
    Some((name, arguments.trim()))
}

fn failed(name: &str, cause: &str) -> Expansion {
    Expansion::Failed(format!("could not expand /skill:{name}, so it was sent as typed: {cause}"))
}

/// The arguments follow the skill, and are put nowhere inside it.
fn expand(client: &Client, skill: &InForce, entry: &str, arguments: &str) -> Expansion {
    let path = SkillPath::entry_file();
    // Without an answer the record names no revision, which is still true.
    let examined = tools::examine(client, &skill.name, skill.folder(), path.as_str()).ok();
    let seen = Seen::new(Access::Invoked, &skill.name, path, entry.as_bytes(), examined.as_ref());
    let body = entry.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let text = format!(
        "<skill name=\"{}\" location=\"{}\">\nRelative paths start at \"{}\".\n\n{}\n</skill>\n\n\
         {arguments}",
        skill.name,
        attribute(&skill.location),
        attribute(&skill.folder().to_string_lossy()),
        enclosed(body.trim(), "skill"),
    );
    Expansion::Done { text: text.trim_end().to_owned(), seen }
}

fn attribute(text: &str) -> String {
    let escaped = text.chars().map(|c| match c {
        '&' | '<' | '>' | '"' | ..' ' => format!("&#{};", u32::from(c)),
        _ => c.to_string(),
    });
    escaped.collect()
}

/// `text`, unable to close the element called `tag`. Code in it is otherwise left as it is.
pub(crate) fn enclosed(text: &str, tag: &str) -> String {
    let mut pieces = text.split('<');
    let mut out = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let name = piece.trim_start().strip_prefix('/').unwrap_or_default().trim_start();
        let closes = name.get(..tag.len()).is_some_and(|it| it.eq_ignore_ascii_case(tag));
        out.extend([if closes { "&lt;" } else { "<" }, piece]);
    }
    out
}
