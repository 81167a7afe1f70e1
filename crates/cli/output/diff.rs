//! Diffs in the unified form that `patch` and `git apply` read.

use std::ops::Range;

use anyy_library::{FileDiff, Line, Sign, TreeEntry};

use super::style::{ACCENT, ADDED, FAINT, PLAIN, REMOVED, STRONG};
use super::{Terminal, Text, phrases};

const MAX_BAR: usize = 40;

/// Prints each file's diff, with `margin` in front of every line.
pub(crate) fn print(terminal: &mut Terminal, margin: &Text, files: &[FileDiff]) {
    for file in files {
        for line in header(file) {
            terminal.line(margin.clone().and(STRONG, line));
        }
        for hunk in &file.hunks {
            let place = format!("@@ -{} +{} @@", lines(&hunk.old), lines(&hunk.new));
            terminal.line(margin.clone().and(ACCENT, place));
            for line in &hunk.lines {
                print_line(terminal, margin, line);
            }
        }
    }
}

/// One line for each file, with a bar of its insertions and deletions.
pub(crate) fn print_stat(terminal: &mut Terminal, files: &[FileDiff]) {
    let path_width = files.iter().map(|file| Text::plain(&file.path).width()).max().unwrap_or(0);
    let most = files.iter().map(|file| file.insertions + file.deletions).max().unwrap_or(0);
    let bar = |count: usize| if most <= MAX_BAR { count } else { (count * MAX_BAR).div_ceil(most) };
    for file in files {
        let path = Text::plain(&file.path);
        let padding = " ".repeat(path_width - path.width());
        let start = path.and(PLAIN, format!("{padding} | "));
        let (changed, digits) = (file.insertions + file.deletions, most.to_string().len());
        terminal.fitted_line(match (file.old, file.new) {
            (Some(old), Some(new)) if old.blob == new.blob => {
                start.and(PLAIN, format!("mode {} -> {}", mode(old), mode(new)))
            }
            _ if let Some(why) = file.absent => start.and(PLAIN, phrases::absence(why)),
            _ if file.binary => start.and(PLAIN, "binary"),
            _ if changed == 0 => start.and(PLAIN, "empty"),
            _ => start
                .and(PLAIN, format!("{changed:digits$} "))
                .and(ADDED, "+".repeat(bar(file.insertions)))
                .and(REMOVED, "-".repeat(bar(file.deletions))),
        });
    }
    terminal.line(Text::plain(format!(
        "{} changed, {}, {}",
        phrases::count(files.len(), "file"),
        phrases::count(files.iter().map(|file| file.insertions).sum(), "insertion"),
        phrases::count(files.iter().map(|file| file.deletions).sum(), "deletion"),
    )));
}

fn header(file: &FileDiff) -> Vec<String> {
    let (a, b) = (format!("a/{}", file.path), format!("b/{}", file.path));
    let mut lines = vec![format!("diff --git {a} {b}")];
    match (file.old.map(mode), file.new.map(mode)) {
        (None, Some(new)) => lines.push(format!("new file mode {new}")),
        (Some(old), None) => lines.push(format!("deleted file mode {old}")),
        (Some(old), Some(new)) if old != new => {
            lines.extend([format!("old mode {old}"), format!("new mode {new}")]);
        }
        _ => {}
    }
    let side =
        |entry: Option<TreeEntry>, name| if entry.is_some() { name } else { "/dev/null".into() };
    let (a, b) = (side(file.old, a), side(file.new, b));
    // `patch` needs a tab to see where a name with spaces ends.
    let end = |name: &str| if name.contains(' ') { "\t" } else { "" };
    if !file.hunks.is_empty() {
        lines.extend([format!("--- {a}{}", end(&a)), format!("+++ {b}{}", end(&b))]);
    } else if let Some(why) = file.absent {
        lines.push(format!(
            "Content of {} was {}, and cannot be compared",
            file.path,
            phrases::absence(why)
        ));
    } else if file.binary && file.old.map(|it| it.blob) != file.new.map(|it| it.blob) {
        lines.push(format!("Binary files {a} and {b} differ"));
    }
    lines
}

fn print_line(terminal: &mut Terminal, margin: &Text, line: &Line) {
    let (style, sign) = match line.sign {
        Sign::Same => (PLAIN, ' '),
        Sign::Removed => (REMOVED, '-'),
        Sign::Added => (ADDED, '+'),
    };
    let (body, end) = line.split();
    let mut text = margin.clone().and(style, sign);
    let mut done = 0;
    for word in line.words_before_end() {
        text = text.and(style, &body[done..word.start]).and(style.invert(), &body[word.clone()]);
        done = word.end;
    }
    text = text.and(style, &body[done..]);
    // Or a change of line ends alone would look like no change.
    if end == "\r\n" && line.sign != Sign::Same && terminal.width.is_some() {
        text = text.and(FAINT, "^M");
    }
    terminal.line_ending_in(text, if end == "\r\n" { "\r\n" } else { "\n" });
    if end.is_empty() {
        terminal.line(margin.clone().and(FAINT, "\\ No newline at end of file"));
    }
}

fn lines(range: &Range<usize>) -> String {
    match range.len() {
        0 => format!("{},0", range.start),
        1 => format!("{}", range.start + 1),
        count => format!("{},{count}", range.start + 1),
    }
}

fn mode(entry: TreeEntry) -> &'static str {
    if entry.executable { "100755" } else { "100644" }
}
