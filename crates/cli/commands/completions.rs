//! The script that a shell loads calls `anyy` back on each Tab, with [`VARIABLE`] set.

use std::ffi::OsStr;

use anyy_library::{Client, History, List, Side};
use clap::{Arg, ArgMatches, CommandFactory, Id};
use clap_complete::engine::{ArgValueCompleter, PathCompleter, ValueCompleter};
use clap_complete::env::Shells;
use clap_complete::{CompleteEnv, CompletionCandidate};

use super::Ran;
use crate::context::Context;
use crate::output::{Terminal, phrases};

const VARIABLE: &str = "ANYY_COMPLETE";

/// Print the script that makes Tab complete commands, skill names and revisions
///
/// Load it from your shell's start-up file, so that it always matches the installed anyy. The
/// scripts for elvish and powershell have not been tried.
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  eval \"$(anyy completions bash)\"     (in ~/.bashrc)
  source <(anyy completions zsh)      (in ~/.zshrc, after compinit)
  anyy completions fish | source      (in ~/.config/fish/config.fish)")]
pub(crate) struct Arguments {
    /// The shell
    #[arg(value_parser = Shells::builtins().names().collect::<Vec<_>>())]
    shell: String,
}

impl Arguments {
    pub(super) fn run(self, terminal: &mut Terminal) -> Ran {
        let mut script = vec![];
        if let Some(shell) = Shells::builtins().completer(&self.shell) {
            shell.write_registration(VARIABLE, "anyy", "anyy", "anyy", &mut script)?;
        }
        let answer = serde_json::json!({ "script": String::from_utf8_lossy(&script) });
        Ok(terminal.show(answer, |terminal, _| terminal.bytes(&script)))
    }
}

/// If a shell is asking, answers it and exits. Otherwise this only reads one variable.
pub(crate) fn answer_shell() {
    let factory = || {
        let mut command = crate::Arguments::command();
        // Arguments are otherwise built only for the command that is run.
        command.build();
        with_completers(command)
    };
    CompleteEnv::with_factory(factory).var(VARIABLE).complete();
}

/// An argument is completed by its name, so a new command needs nothing of its own. What is hidden
/// loses its name, since clap offers it when nothing else fits.
fn with_completers(command: clap::Command) -> clap::Command {
    let completed = |argument: Arg| {
        let is_positional = argument.is_positional();
        let completer: fn(&OsStr) -> Vec<CompletionCandidate> = match argument.get_id().as_str() {
            "name" | "names" => skills,
            "target" | "targets" => |typed| or_paths(skills(typed), typed),
            "revision" => revisions,
            "from" | "to" if is_positional => |typed| {
                let disk = starting_with(typed, [(Side::DISK.into(), "with hand edits".into())]);
                or_paths(revisions(typed).into_iter().chain(disk).collect(), typed)
            },
            _ if argument.is_hide_set() => return argument.long(None),
            _ => return argument,
        };
        argument.add(ArgValueCompleter::new(completer))
    };
    let command = if command.is_hide_set() { command.name("") } else { command };
    command.mut_args(completed).mut_subcommands(with_completers)
}

fn skills(typed: &OsStr) -> Vec<CompletionCandidate> {
    let Some((client, _)) = command_line() else { return vec![] };
    let listings = [false, true].map(|removed| client.send(List { removed }).unwrap_or_default());
    let mut skills: Vec<_> = listings.into_iter().flat_map(|it| it.skills).collect();
    skills.sort_by(|a, b| a.name.cmp(&b.name));
    skills.dedup_by(|a, b| a.name == b.name);
    // Not the description: shells show help as it is, and that text is a stranger's.
    let described = skills.into_iter().map(|it| {
        let help = if it.removed { "uninstalled" } else { phrases::source(it.source) };
        (it.name.to_string(), help.to_owned())
    });
    starting_with(typed, described)
}

fn revisions(typed: &OsStr) -> Vec<CompletionCandidate> {
    let Some((client, Some(name))) = command_line() else { return vec![] };
    let Ok(timeline) = client.send(History { name, max_moves: Some(0), ..History::default() })
    else {
        return vec![];
    };
    let is_id = typed.to_str().is_some_and(|it| it.starts_with(|c: char| c.is_ascii_hexdigit()));
    let stored = timeline.revisions.iter().map(|it| {
        let word = if is_id { it.id.short().to_string() } else { format!("v{}", it.number) };
        (word, phrases::time(it.time))
    });
    starting_with(typed, stored.chain([("current".into(), "the one in force".into())]))
}

/// Files are offered once nothing else fits, so that they do not bury the names.
fn or_paths(found: Vec<CompletionCandidate>, typed: &OsStr) -> Vec<CompletionCandidate> {
    if found.is_empty() { PathCompleter::any().complete(typed) } else { found }
}

fn starting_with(
    typed: &OsStr,
    words: impl IntoIterator<Item = (String, String)>,
) -> Vec<CompletionCandidate> {
    let typed = typed.to_string_lossy();
    let fitting = words.into_iter().filter(|(word, _)| word.starts_with(&*typed));
    fitting.map(|(word, help)| CompletionCandidate::new(word).help(Some(help.into()))).collect()
}

/// A client for the profile that the line being typed names, and the skill that it names.
fn command_line() -> Option<(Client, Option<String>)> {
    // bash makes a word of the `=` in `--profile=work`.
    let words = std::env::args_os().skip_while(|it| it != "--").skip(1).filter(|it| it != "=");
    let matches =
        crate::Arguments::command().ignore_errors(true).try_get_matches_from(words).ok()?;
    let innermost = std::iter::successors(Some(&matches), |it| Some(it.subcommand()?.1)).last()?;
    let context = Context::new(value(&matches, &["profile"]), &Terminal::new(false, None)).ok()?;
    let name = value(innermost, &["name", "target", "targets"]);
    Some((context.client.on_notice(drop).on_progress(|_| ()), name))
}

fn value(matches: &ArgMatches, ids: &[&str]) -> Option<String> {
    let id = matches.ids().map(Id::as_str).find(|id| ids.contains(id))?;
    Some(matches.get_raw(id)?.next()?.to_str()?.to_owned())
}
