use clap::{Arg, ArgAction, Command};

use super::{Note, children, notes};

const OPENING: &str = "\
# Commands

<!-- Generated from the definitions in crates/cli: cargo run -- reference > docs/commands.md -->

Every command takes `--help`, and the options of `anyy` itself.";

pub(super) fn page(commands: &[&Command]) -> String {
    let blocks = commands.iter().flat_map(|it| section(it));
    std::iter::once(OPENING.to_owned()).chain(blocks).collect::<Vec<_>>().join("\n\n") + "\n"
}

fn section(command: &Command) -> Vec<String> {
    let name = full_name(command);
    let depth = name.matches(' ').count();
    let about = command.get_long_about().or(command.get_about()).map(ToString::to_string);
    let usage = command.clone().render_usage().to_string();
    let mut blocks = vec![
        format!("{} {name}", "#".repeat(depth.max(1) + 1)),
        escaped(&about.unwrap_or_default()),
        fenced(usage.trim_start_matches("Usage:").lines().map(str::trim)),
    ];
    let is_own = |argument: &&Arg| {
        let is_help = matches!(argument.get_action(), ArgAction::Help);
        !is_help && !argument.is_hide_set() && (depth == 0 || !argument.is_global_set())
    };
    blocks.extend(table("Command | Does", children(command).map(command_row)));
    let arguments = command.get_arguments().filter(is_own);
    blocks.extend(table("Argument | Meaning", arguments.map(argument_row)));
    blocks.extend(notes(command).into_iter().map(|note| match note {
        Note::Prose(text) => escaped(&text),
        Note::Example(lines) => fenced(lines.iter().map(String::as_str)),
    }));
    blocks
}

fn full_name(command: &Command) -> &str {
    command.get_bin_name().unwrap_or(command.get_name())
}

fn command_row(command: &Command) -> [String; 2] {
    let link = format!("[`{}`](#{})", command.get_name(), full_name(command).replace(' ', "-"));
    [link, escaped(&command.get_about().map(ToString::to_string).unwrap_or_default())]
}

fn argument_row(argument: &Arg) -> [String; 2] {
    let short = argument.get_short().map(|it| format!("-{it}, ")).unwrap_or_default();
    let help = argument.get_long_help().or(argument.get_help());
    let mut parts = Vec::from_iter(help.map(|it| escaped(&it.to_string())));
    if argument.get_action().takes_values() {
        let values = argument.get_possible_values().into_iter().filter(|it| !it.is_hide_set());
        let values = Vec::from_iter(values.map(|value| match value.get_help() {
            Some(help) => format!("`{}` ({})", value.get_name(), escaped(&help.to_string())),
            None => format!("`{}`", value.get_name()),
        }));
        parts.extend((!values.is_empty()).then(|| format!("One of {}", values.join(", "))));
        let defaults = argument.get_default_values().iter();
        parts.extend(defaults.map(|it| format!("By default `{}`", it.display())));
    }
    [format!("`{short}{argument}`"), parts.join("<br>")]
}

/// `None` if there are no rows.
fn table(head: &str, rows: impl Iterator<Item = [String; 2]>) -> Option<String> {
    let cell = |text: String| text.replace('|', "\\|").replace('\n', " ");
    let rows: String = rows.map(|row| format!("\n| {} |", row.map(cell).join(" | "))).collect();
    (!rows.is_empty()).then(|| format!("| {head} |\n|---|---|{rows}"))
}

fn fenced<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    format!("```text\n{}\n```", lines.collect::<Vec<_>>().join("\n"))
}

/// Help is plain text, but for what stands between backticks.
fn escaped(help: &str) -> String {
    let (mut text, mut is_code) = (String::new(), false);
    for character in help.chars() {
        is_code ^= character == '`';
        if !is_code && "\\<*~$".contains(character) {
            text.push('\\');
        }
        text.push(character);
    }
    text
}
