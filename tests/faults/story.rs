//! A few commands, run once without a fault, and the judge of what a fault leaves of them.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::ops::{Range, RangeInclusive};
use std::path::Path;
use std::rc::Rc;

use crate::disk::Disk;
use crate::image::Image;
use crate::seen::{self, PROFILE, SECRET, SINCE, Seen, holds, same};
use crate::support::{Run, TestHome};
use crate::trace::{self, Call};

pub(crate) struct Story {
    pub(crate) home: TestHome,
    /// From the first act on.
    pub(crate) disk: Disk,
    pub(crate) acts: Vec<Act>,
    /// What the file system cannot do, as faults of every command.
    pub(crate) lacks: Vec<String>,
    /// The path of each sync that this story can do without, and another cannot.
    pub(crate) spare: Vec<&'static str>,
    /// A folder that the last command syncs with all below it, not knowing which has changed.
    pub(crate) walk: Option<&'static str>,
    minute: u32,
    seen: RefCell<HashMap<blake3::Hash, Result<Rc<Seen>, String>>>,
    /// The first case of each kind of failure.
    failures: RefCell<BTreeMap<String, String>>,
}

/// A command, or something that the user does by hand.
pub(crate) struct Act {
    pub(crate) kind: Kind,
    pub(crate) line: String,
    pub(crate) clock: String,
    pub(crate) calls: Vec<Call>,
    pub(crate) steps: Range<usize>,
    /// The home before it.
    before: Image,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    /// A command that is wholly done or not at all.
    Atomic,
    /// A command of several parts, which is finished by running it again.
    Resumable,
    /// A command that only reads, and so may leave a recovery to the next if it meets a fault.
    Reader,
    /// A command that meets a fault, and says that nothing has changed.
    Refused,
    /// A command that meets a fault, and cannot say.
    InDoubt,
    /// A command that is killed.
    Killed,
    /// By hand, and on the disk.
    Edit,
    /// By hand, and not synced. Only the next command's commit vouches for it.
    FreshEdit,
}

/// What a home may be like.
#[derive(Clone)]
pub(crate) struct Expected {
    /// How many acts may have taken effect.
    pub(crate) done: RangeInclusive<usize>,
    /// Whether the last of them has said that it is done, and nothing has begun since.
    pub(crate) is_at_rest: bool,
    /// Whether the user made the edit [`SINCE`].
    pub(crate) has_edit: bool,
}

impl Expected {
    pub(crate) fn after(acts: usize) -> Self {
        Self { is_at_rest: true, ..Self::within(acts..=acts) }
    }

    pub(crate) fn within(done: RangeInclusive<usize>) -> Self {
        Self { done, is_at_rest: false, has_edit: false }
    }
}

impl Story {
    pub(crate) fn new() -> Self {
        let (acts, lacks, spare, walk, seen, failures) = Default::default();
        let (home, disk) = (TestHome::inside(Path::new("/dev/shm")), Disk::new(Image::default()));
        Self { home, disk, acts, lacks, spare, walk, minute: 0, seen, failures }
    }

    pub(crate) fn wait_a_minute(&mut self) {
        self.minute += 1;
    }

    fn clock(&self) -> String {
        format!("2027-01-05T09:{:02}:00Z", self.minute)
    }

    /// Sets the scene with a shell script, in which `anyy` is the program and `$P` the profile.
    pub(crate) fn given(&self, script: &str) {
        let mut shell = self.home.program("sh");
        shell.args(&self.shell(script)[1..]).env("ANYY_CLOCK", self.clock());
        Run::from(shell.output().unwrap()).success();
    }

    fn shell(&self, script: &str) -> Vec<String> {
        let anyy = env!("CARGO_BIN_EXE_anyy");
        let start = format!("anyy() {{ '{anyy}' \"$@\"; }}; P=$HOME/{PROFILE}; N=$P/skills/notes");
        vec!["sh".into(), "-ec".into(), format!("{start}; {script}")]
    }

    pub(crate) fn then(&mut self, line: &str) {
        self.act(Kind::Atomic, line, &[]);
    }

    pub(crate) fn act(&mut self, kind: Kind, line: &str, faults: &[&str]) {
        let root = self.home.path();
        if self.acts.is_empty() {
            self.disk = Disk::new(Image::read(&root));
        }
        let (before, start, clock) = (self.disk.live.clone(), self.disk.steps.len(), self.clock());
        let (run, calls) = match kind {
            Kind::Edit | Kind::FreshEdit => trace::run(&self.home, &clock, &self.shell(line), &[]),
            _ => self.trace(line, &clock, faults),
        };
        run.exits(match kind {
            Kind::Refused => 1,
            Kind::InDoubt => 3,
            _ => 0,
        });
        self.disk.record(&root, &calls);
        if kind == Kind::Edit {
            self.disk.settle(start..self.disk.steps.len());
        }
        let steps = start..self.disk.steps.len();
        self.acts.push(Act { kind, line: line.into(), clock, calls, steps, before });
    }

    /// Runs a command, as far as its last sync of `path`.
    pub(crate) fn kill(&mut self, line: &str, path: &str) {
        self.act(Kind::Killed, line, &[]);
        let steps = &mut self.acts.last_mut().unwrap().steps;
        let sync = steps.clone().rfind(|&at| self.disk.synced(at).is_some_and(|it| it == path));
        steps.end = sync.unwrap_or_else(|| panic!("`{line}` does not sync {path:?}"));
        self.disk = self.disk.until(steps.end);
        self.disk.live.write(&self.home.path());
    }

    pub(crate) fn trace(&self, line: &str, clock: &str, faults: &[&str]) -> (Run, Vec<Call>) {
        let line = line.replace('~', self.home.path().to_str().unwrap());
        let words = [env!("CARGO_BIN_EXE_anyy"), "--json"].into_iter().chain(line.split(' '));
        let faults = self.lacks.iter().cloned().chain(faults.iter().map(|&it| it.into()));
        trace::run(
            &self.home,
            clock,
            &Vec::from_iter(words.map(Into::into)),
            &Vec::from_iter(faults),
        )
    }

    /// Runs a command on `disk`, at the time of `act`.
    pub(crate) fn run(&self, disk: &mut Disk, act: &Act, line: &str, faults: &[&str]) -> Run {
        disk.live.write(&self.home.path());
        let (run, calls) = self.trace(line, &act.clock, faults);
        disk.record(&self.home.path(), &calls);
        run
    }

    /// Checks the story itself, since it is the measure of all else: no act loses any content
    /// but the secret, replaces an edit without a snapshot, or leaves anything amiss.
    pub(crate) fn check(&self) {
        for (at, act) in self.acts.iter().enumerate() {
            let [before, after] = [at, at + 1].map(|it| self.see(self.image(it)).unwrap());
            let mut precious = before.contents.clone();
            precious.retain(|it| !it.contains(SECRET));
            assert_eq!(holds(&after.contents, &precious), Ok(()), "{}", act.line);
            for path in before.state.iter().filter_map(|it| it.strip_prefix("edited: ")) {
                let start = format!("skills/{path} ");
                let mut replaced = before.state.difference(&after.state);
                let edit = replaced.find_map(|it| it.strip_prefix(&start));
                assert!(edit.is_none_or(|it| after.recorded.contains(it)), "no snapshot of {path}");
            }
            let is_amiss = |it: &&String| {
                it.starts_with("leaked")
                    || it.starts_with("a link")
                    || it.starts_with("fault") && !before.state.contains(*it)
            };
            assert_eq!(after.state.iter().find(is_amiss), None, "{}", act.line);
            assert!(act.kind != Kind::Refused || before.state == after.state, "{}", act.line);
        }
    }

    /// The home after so many acts.
    fn image(&self, done: usize) -> &Image {
        self.acts.get(done).map_or(&self.disk.live, |it| &it.before)
    }

    fn see(&self, image: &Image) -> Result<Rc<Seen>, String> {
        let see = || Seen::of(image, &self.home.path(), &self.clock()).map(Rc::new);
        let see = || see().map_err(|error| format!("needs manual repair: {error}"));
        self.seen.borrow_mut().entry(image.fingerprint()).or_insert_with(see).clone()
    }

    /// What a power cut after so many steps may leave. `None` where that is up to the user.
    pub(crate) fn expected(&self, end: usize) -> Option<Expected> {
        let at = self.acts.iter().position(|it| end <= it.steps.end)?;
        let (act, previous) = (&self.acts[at], at.checked_sub(1).map(|it| self.acts[it].kind));
        let first = at - usize::from(matches!(previous, Some(Kind::InDoubt | Kind::Killed)));
        let is_committed = || {
            (act.steps.start..end)
                .any(|it| self.disk.synced(it).is_some_and(|it| it == "store/log"))
        };
        match act.kind {
            Kind::Edit | Kind::FreshEdit | Kind::Killed => None,
            _ if end == act.steps.end && act.kind != Kind::InDoubt => Some(Expected::after(at + 1)),
            // Until it has said so, a failing command may still take effect.
            Kind::Refused => None,
            _ if previous == Some(Kind::FreshEdit) && !is_committed() => None,
            _ => Some(Expected::within(first..=at + 1)),
        }
    }

    pub(crate) fn judge(&self, image: &Image, expected: &Expected) -> Result<(), String> {
        self.judge_unrecovered(image, expected).map_err(|it| format!("before recovery, {it}"))?;
        let (verdict, last) = (self.judge_recovered(image, expected), *expected.done.end());
        let act = &self.acts[last.saturating_sub(1)];
        if verdict.is_ok() || act.kind != Kind::Resumable || expected.done.start() == &last {
            return verdict;
        }
        let mut disk = Disk::new(image.clone());
        let run = self.run(&mut disk, act, &act.line, &[]);
        let verdict = self.judge_recovered(&disk.live, &Expected::after(last));
        verdict.map_err(|it| format!("when run again (exit {:?}), {it}", run.status))
    }

    /// Agents read the folders without asking anyy first.
    fn judge_unrecovered(&self, image: &Image, expected: &Expected) -> Result<(), String> {
        if expected.is_at_rest {
            let (model, aside) = (self.image(*expected.done.end()), ["kept/", "store/set-aside/"]);
            same(&seen::visible(image), &seen::visible(model))?;
            let contents = |image| {
                seen::files_in(image, &aside)
                    .iter()
                    .filter_map(|it| Some(it.split_once(' ')?.1.to_owned()))
                    .collect()
            };
            return holds(&contents(image), &contents(model));
        }
        for name in ["notes", "other", "third"] {
            let found = seen::checkout(image, name);
            let is_between_renames = found.is_none() && !self.lacks.is_empty();
            let mut models = expected.done.clone().map(|it| seen::checkout(self.image(it), name));
            if !is_between_renames && !models.any(|it| it == found) {
                return Err(format!("{name} is torn: {found:?}"));
            }
        }
        Ok(())
    }

    pub(crate) fn judge_recovered(&self, image: &Image, expected: &Expected) -> Result<(), String> {
        let (seen, mut objections) = (self.see(image)?, vec![]);
        for done in expected.done.clone() {
            let model = self.see(self.image(done))?;
            let mut contents = model.contents.clone();
            contents.extend(expected.has_edit.then(|| seen::describe(SINCE.as_bytes())));
            let verdict = same(&seen.state, &model.state)
                .and_then(|()| same(&seen.contents, &contents))
                .and_then(|()| holds(&seen.set_aside, &model.set_aside));
            let Err(objection) = verdict else { return Ok(()) };
            objections.push(format!("beside the home after {done} acts, it {objection}"));
        }
        Err(objections.join("\n  "))
    }

    /// Notes a failure and goes on, so that one run shows every kind.
    pub(crate) fn note(&self, verdict: Result<(), String>, case: impl FnOnce() -> String) {
        if let Err(failure) = verdict {
            self.failures.borrow_mut().entry(failure).or_insert_with(case);
        }
    }

    pub(crate) fn finish(self, figures: &str) {
        println!("{}: {figures}", std::thread::current().name().unwrap_or_default());
        let failures = self.failures.into_inner();
        let shown =
            failures.iter().take(12).map(|(failure, case)| format!("{case}:\n  {failure}\n"));
        assert!(failures.is_empty(), "{} failures\n{}", failures.len(), shown.collect::<String>());
    }
}
