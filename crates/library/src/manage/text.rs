//! Editing text for a model, which sees neither line endings nor a byte order mark. The file keeps
//! its own.

use std::collections::HashMap;

use anyy_names::{LayoutError, MAX_CONTENT_BYTES, SkillPath};

use super::ManageError;
use super::arguments::invalid;
use crate::Result;

const BOM: &str = "\u{feff}";
/// Bounds on the search for what a failed patch was aimed at, and on what is quoted of it.
const LINES_SEARCHED: usize = 20_000;
const CHARACTERS_COMPARED: usize = 200;
const CHARACTERS_QUOTED: usize = 2_000;
const MATCHES_NAMED: usize = 10;

/// `content`, with the line endings and the byte order mark of `old`.
pub(super) fn overwrite(old: &str, content: &str) -> String {
    let ((bom, old), (_, content)) = (split_bom(old), split_bom(content));
    let Some(usual) = usual_ending(old) else { return [bom, content].concat() };
    // In a file with both endings, a line that stays keeps its own.
    let mut endings: HashMap<&str, Vec<&str>> = HashMap::new();
    if old.contains("\r\n") {
        for (line, ending) in lines(old).rev().filter(|(_, ending)| !ending.is_empty()) {
            endings.entry(line).or_default().push(ending);
        }
    }
    let mut text = bom.to_owned();
    for (line, ending) in lines(content) {
        text += line;
        if !ending.is_empty() {
            text += endings.get_mut(line).and_then(Vec::pop).unwrap_or(usual);
        }
    }
    text
}

/// `file` with `to` in place of `from`. Every other byte stays.
pub(super) fn patch(
    path: &SkillPath,
    file: &str,
    from: &str,
    to: &str,
    all: bool,
) -> Result<String> {
    let (bom, file) = split_bom(file);
    let plain = file.replace("\r\n", "\n");
    let [from, to] = [from, to].map(|it| {
        let it = split_bom(it).1;
        // A line that was copied up to its line feed.
        let it = it.strip_suffix('\r').filter(|_| plain.len() < file.len()).unwrap_or(it);
        it.replace("\r\n", "\n")
    });
    if from.is_empty() || from == to {
        let problem = "`old_string` is empty, or the same as `new_string`";
        let hint = "quote the text to replace, and give what it is to become; a file keeps its \
                    line endings";
        return Err(invalid(problem, hint));
    }
    let count = count_matches(path, &plain, &from, &to, all)?;

    // What the two have in common at either end is left alone, line endings and all.
    let head = common(from.chars(), to.chars());
    let tail = common(from[head..].chars().rev(), to[head..].chars().rev());
    let inserted = to[head..to.len() - tail].replace('\n', usual_ending(file).unwrap_or("\n"));
    if count.saturating_mul(inserted.len()) as u64 > MAX_CONTENT_BYTES {
        return Err(ManageError::Layout(LayoutError::TooLarge).into());
    }
    let returns = file.match_indices("\r\n").enumerate().map(|(before, (at, _))| at - before);
    let returns: Vec<usize> = returns.collect();
    let in_file = |at: usize| at + returns.partition_point(|&it| it < at);
    let (mut text, mut copied) = (bom.to_owned(), 0);
    for (at, _) in plain.match_indices(&from) {
        text.extend([&file[copied..in_file(at + head)], &inserted]);
        copied = in_file(at + from.len() - tail);
    }
    Ok(text + &file[copied..])
}

fn count_matches(path: &SkillPath, text: &str, from: &str, to: &str, all: bool) -> Result<usize> {
    let (Some(first), Some(last)) = (text.find(from), text.rfind(from)) else {
        return Err(
            ManageError::NoMatch { path: path.clone(), hint: advice(text, from, to) }.into()
        );
    };
    let count = text.matches(from).count();
    if all || first == last {
        return Ok(count);
    }
    let mut starts: Vec<_> = text.match_indices(from).take(MATCHES_NAMED).map(|it| it.0).collect();
    // Two matches that overlap are counted as one.
    starts.extend((count == 1).then_some(last));
    let line = |at: &usize| (text[..*at].matches('\n').count() + 1).to_string();
    let more = (count > MATCHES_NAMED).then(|| "…".to_owned());
    let mut lines: Vec<_> = starts.iter().map(line).chain(more).collect();
    lines.dedup();
    let lines = format!("{} {}", if lines.len() == 1 { "line" } else { "lines" }, lines.join(", "));
    Err(ManageError::SeveralMatches { path: path.clone(), count: count.max(2), lines }.into())
}

/// Quotes the part of `text` that is most like `from`.
fn advice(text: &str, from: &str, to: &str) -> String {
    let gist = |line: &str| line.trim().chars().take(CHARACTERS_COMPARED).collect::<String>();
    let longest = from.lines().enumerate().max_by_key(|(_, line)| line.trim().len());
    let (offset, wanted) = longest.map(|(at, line)| (at, gist(line))).unwrap_or_default();
    let likeness =
        text.lines().take(LINES_SEARCHED).map(|it| strsim::sorensen_dice(&wanted, &gist(it)));
    let best = likeness.enumerate().min_by(|a, b| b.1.total_cmp(&a.1)).filter(|it| it.1 >= 0.4);
    let mut hint = String::new();
    if !to.trim().is_empty() && text.contains(to) {
        hint += "`new_string` is there, so this patch may have been made already; if not, ";
    }
    hint += "read the file again, and copy `old_string` from it exactly";
    if let Some((at, _)) = best {
        let first = at.saturating_sub(offset + 1);
        let lines = text.split_inclusive('\n').skip(first).take(from.lines().count() + 2);
        hint += &format!(". The closest text, from line {}, is:\n", first + 1);
        hint.extend(lines.flat_map(str::chars).take(CHARACTERS_QUOTED));
    }
    hint
}

/// How many bytes the two start with in common.
fn common(one: impl Iterator<Item = char>, other: impl Iterator<Item = char>) -> usize {
    one.zip(other).take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum()
}

fn split_bom(text: &str) -> (&str, &str) {
    text.strip_prefix(BOM).map_or(("", text), |rest| (BOM, rest))
}

/// Each line, and its ending.
fn lines(text: &str) -> impl DoubleEndedIterator<Item = (&str, &str)> {
    text.split_inclusive('\n').map(|it| {
        let line = it.strip_suffix("\r\n").or_else(|| it.strip_suffix('\n')).unwrap_or(it);
        it.split_at(line.len())
    })
}

fn usual_ending(text: &str) -> Option<&'static str> {
    let (all, windows) = (text.matches('\n').count(), text.matches("\r\n").count());
    (all > 0).then_some(if windows * 2 > all { "\r\n" } else { "\n" })
}
