//! An inspection as a person takes it in: by topic, with each thing once and counted.

use anstyle::Style;
use anyy_library::{FileFacts, Finding, Findings, Problem, phrases};
use indicatif::HumanBytes;

use super::style::{ACCENT, CAUTION, FAINT, PLAIN, REMOVED, STRONG};
use super::{Terminal, Text};

const MAX_ROWS: usize = 12;
/// The width of piped output, where a minified line would bury the rest.
const PIPED_WIDTH: usize = 160;
/// A longer place does not push the other rows to the right.
const MAX_PLACE_WIDTH: usize = 48;
const MIN_TEXT_WIDTH: usize = 32;

pub(crate) struct Report<'a> {
    terminal: &'a mut Terminal,
    all: bool,
    /// The topics of which nothing was found.
    empty: Vec<String>,
    pub(crate) is_cut: bool,
}

/// A place, what is there, and a remark that is never cut.
type Row = (Text, Text, Text);

impl<'a> Report<'a> {
    pub(crate) fn new(terminal: &'a mut Terminal, all: bool) -> Self {
        Self { terminal, all, empty: vec![], is_cut: false }
    }

    pub(crate) fn problems(&mut self, problems: &[Problem]) {
        if problems.is_empty() {
            return;
        }
        self.heading(REMOVED, "Problems", problems.len());
        for problem in problems.iter().take(self.room()) {
            self.terminal.line(Text::plain(format!("  {}", problem.message)));
            let hint = self.terminal.stderr().for_this_profile(&problem.hint);
            self.terminal.line(Text::of(ACCENT, "    hint: ").and(PLAIN, hint));
        }
        self.count_rest(problems.len());
    }

    pub(crate) fn findings(&mut self, findings: &Findings, left_out: &[String]) {
        if findings.files.is_empty() {
            return;
        }
        let (scripts, others): (Vec<_>, Vec<_>) =
            findings.files.iter().partition(|file| file.script.is_some());
        self.section(PLAIN, "Scripts", scripts.into_iter().map(file_row).collect());
        let title = if others.len() == findings.files.len() { "Files" } else { "Other files" };
        self.section(PLAIN, title, others.into_iter().map(file_row).collect());
        if !left_out.is_empty() {
            let row = |path| (Text::default(), Text::plain(path), Text::default());
            self.section(PLAIN, "Left out, and not read", left_out.iter().map(row).collect());
        }

        for topic in phrases::topics(findings) {
            let rows = topic.things.iter().map(|&(it, places)| finding_row(it, places, self.all));
            let style = if topic.needs_care { CAUTION } else { PLAIN };
            self.section(style, topic.title, rows.collect());
        }
        for line in phrases::not_listed(findings, &self.empty) {
            self.terminal.line(Text::default());
            self.terminal.line(Text::plain(line));
        }
    }

    fn section(&mut self, style: Style, title: &str, mut rows: Vec<Row>) {
        let total = rows.len();
        if total == 0 {
            return self.empty.push(title.to_lowercase());
        }
        self.heading(style, title, total);
        rows.truncate(self.room());
        let widths = rows.iter().map(|row| row.0.width()).filter(|it| *it <= MAX_PLACE_WIDTH);
        let column = widths.max().unwrap_or(0);
        let width = if self.all { usize::MAX } else { self.terminal.width.unwrap_or(PIPED_WIDTH) };
        for (place, text, remark) in rows {
            let gap = if place.width() == 0 { 0 } else { column.saturating_sub(place.width()) + 2 };
            let start = Text::plain("  ").then(place).and(PLAIN, " ".repeat(gap));
            let room = width.saturating_sub(start.width() + remark.width()).max(MIN_TEXT_WIDTH);
            self.is_cut |= text.width() > room;
            self.terminal.line(start.then(text.clipped(room)).then(remark));
        }
        self.count_rest(total);
    }

    fn heading(&mut self, style: Style, title: &str, count: usize) {
        self.terminal.line(Text::default());
        self.terminal
            .line(Text::of(style | STRONG.get_effects(), title).and(FAINT, format!(" ({count})")));
    }

    fn room(&self) -> usize {
        if self.all { usize::MAX } else { MAX_ROWS }
    }

    fn count_rest(&mut self, total: usize) {
        if total > self.room() {
            self.is_cut = true;
            self.terminal.line(Text::of(FAINT, format!("  … and {} more", total - self.room())));
        }
    }
}

fn file_row(file: &FileFacts) -> Row {
    let mut remarks = vec![HumanBytes(file.size).to_string()];
    remarks.extend(phrases::file_remarks(file));
    (Text::plain(&file.path), Text::default(), Text::of(FAINT, remarks.join(", ")))
}

fn finding_row(first: &Finding, count: usize, uncut: bool) -> Row {
    let (place, remarks) = (phrases::place(first), phrases::finding_remarks(first, count));
    let remark =
        if remarks.is_empty() { String::new() } else { format!("  ({})", remarks.join(", ")) };
    // A run of spaces must not push the end of a command out of sight.
    let lines = first.text.lines().map(|line| match uncut {
        true => line.to_owned(),
        false => line.split_whitespace().collect::<Vec<_>>().join(" "),
    });
    let text = Text::plain(lines.collect::<Vec<_>>().join(" ⏎ "));
    (Text::of(FAINT, place), text, Text::of(FAINT, remark))
}
