//! Cutting the power at every step of a story, and again while it is being recovered.

use std::collections::HashSet;
use std::path::Path;

use crate::disk::{Disk, Effect, Fate};
use crate::image::Node;
use crate::scale;
use crate::seen::{PROFILE, SINCE, place};
use crate::story::{Act, Expected, Kind, Story};

struct Cuts<'a> {
    story: &'a Story,
    rng: fastrand::Rng,
    states: HashSet<blake3::Hash>,
    /// The steps of each recovery that has been cut.
    recoveries: HashSet<Vec<String>>,
}

pub(crate) fn cut_everywhere(story: Story) {
    story.check();
    let (states, recoveries) = Default::default();
    let mut cuts = Cuts { story: &story, rng: fastrand::Rng::with_seed(1), states, recoveries };
    let mut points = 0;
    for end in 1..=story.disk.steps.len() {
        let Some(expected) = story.expected(end) else { continue };
        points += 1;
        cuts.cut(&story.disk, end, &expected, "");
        if !expected.is_at_rest && is_before_a_sync(&story.disk, end) {
            // What a killed process has left unsynced is still at risk during its recovery.
            cuts.cut_recovery(
                story.disk.until(end),
                expected.clone(),
                &format!("killed after step {end}"),
            );
            let torn = story.disk.cut(end, |_| Fate::Torn(cuts.rng.u64(..)));
            cuts.cut_recovery(Disk::new(torn), expected, &format!("torn after step {end}"));
        }
    }
    let (states, recoveries) = (cuts.states.len(), cuts.recoveries.len());
    story.finish(&format!(
        "{states} crash states, at {points} steps and in {recoveries} recoveries"
    ));
}

/// The most is at risk here, and any earlier cut since the last sync leaves a part of it.
fn is_before_a_sync(disk: &Disk, end: usize) -> bool {
    let is_sync = |at: usize| disk.steps[at].effect.is_sync();
    end == disk.steps.len() || is_sync(end) && !is_sync(end - 1)
}

impl Cuts<'_> {
    fn cut(&mut self, disk: &Disk, end: usize, expected: &Expected, case: &str) {
        let label = |at: usize| format!("step {at} ({})", disk.steps[at].label);
        let mut images = vec![
            (disk.cut(end, |_| Fate::Kept), "all kept".to_owned()),
            (disk.cut(end, |_| Fate::Lost), "all lost".to_owned()),
        ];
        let is_fullest = expected.is_at_rest || is_before_a_sync(disk, end);
        for _ in 0..scale() * if is_fullest { 4 } else { 1 } {
            let (share, mut harmed) = ([0.1, 0.3, 0.6][self.rng.usize(..3)], vec![]);
            let image = disk.cut(end, |at| {
                if self.rng.f64() > share {
                    return Fate::Kept;
                }
                let is_torn = matches!(disk.steps[at].effect, Effect::Write(..)) && self.rng.bool();
                harmed.push(format!("{} {}", if is_torn { "torn" } else { "lost" }, label(at)));
                if is_torn { Fate::Torn(self.rng.u64(..)) } else { Fate::Lost }
            });
            images.push((image, harmed.join(", ")));
        }
        for (image, harm) in images {
            self.states.insert(image.fingerprint());
            let case = || format!("{case} cut after {}, with {harm}", label(end - 1));
            self.story.note(self.story.judge(&image, expected), case);
        }
    }

    fn cut_recovery(&mut self, mut disk: Disk, mut expected: Expected, case: &str) {
        let act = &self.story.acts[expected.done.end() - 1];
        if act.kind != Kind::Resumable
            && disk.live.find(&Path::new(PROFILE).join("skills/notes")).is_some()
        {
            let file = Node::File { bytes: SINCE.into(), executable: false };
            disk.add(&Path::new(PROFILE).join("skills/notes").join(SINCE), file);
            expected.has_edit = true;
        }
        let start = disk.steps.len();
        self.story.run(&mut disk, act, "skills list", &[]).success();
        let steps = disk.steps[start..].iter().filter(|it| !it.label.contains("/index."));
        let calls = steps.map(|it| it.label.split(' ').next().unwrap().to_owned());
        if self.recoveries.insert(calls.collect()) || scale() > 1 {
            for end in start + 1..=disk.steps.len() {
                if scale() > 1 || is_before_a_sync(&disk, end) {
                    self.cut(&disk, end, &expected, &format!("{case}, then"));
                }
            }
        }
    }
}

/// Takes each sync out of the story in turn, and looks for a power cut that then does harm.
pub(crate) fn drop_each_sync(story: Story) {
    let (disk, mut figures) = (&story.disk, vec![]);
    let mut unused = story.spare.clone();
    for sync in disk.find_steps(Effect::is_sync) {
        let label = &disk.steps[sync].label;
        let path = place(label.split_once(' ').unwrap().1);
        // These prepare for a commit that never comes.
        let is_refused = |act: &Act| act.kind == Kind::Refused && act.steps.contains(&sync);
        let is_in_vain = path.starts_with("staging") && story.acts.iter().any(is_refused);
        if !is_in_vain && !is_needed(&story, sync) {
            let is_it =
                |it: &&str| it.strip_suffix('*').map_or(*it == path, |it| path.starts_with(it));
            match unused.iter().position(is_it) {
                Some(at) => drop(unused.remove(at)),
                None if story.spare.iter().any(|it| it.ends_with('*') && is_it(it)) => {}
                None => {
                    story.note(Err(format!("step {sync} ({label}) is not needed")), String::new)
                }
            }
        }
    }
    for spare in unused {
        story.note(Err(format!("{spare:?} is needed after all, or is not synced")), String::new);
    }
    for act in story.acts.iter().filter(|it| matches!(it.kind, Kind::Atomic | Kind::Resumable)) {
        // Threads of their own see to the index and to old folders.
        let is_aside = |it: &str| {
            it.contains("/index.") || it.starts_with("unlinkat") || it.starts_with("rmdir")
        };
        let steps = disk.steps[act.steps.clone()].iter().filter(|it| !is_aside(&it.label));
        let mut is_sync: Vec<_> = steps.map(|it| it.effect.is_sync()).collect();
        let count = |all: &[bool]| all.iter().filter(|it| **it).count();
        let syncs = count(&is_sync);
        is_sync.dedup();
        figures.push(format!("`{}` makes {syncs} syncs in {} rounds", act.line, count(&is_sync)));
    }
    story.finish(&figures.join("; "));
}

fn is_needed(story: &Story, sync: usize) -> bool {
    let mut without = story.disk.clone();
    without.steps[sync].effect = Effect::Settled(0..0);
    (sync + 1..=without.steps.len()).any(|end| {
        let Some(expected) = story.expected(end) else { return false };
        if !expected.is_at_rest && !is_before_a_sync(&without, end) {
            return false;
        }
        let (was, is) = (story.disk.durable(end), without.durable(end));
        let exposed: Vec<usize> = (0..end).filter(|&at| was[at] && !is[at]).collect();
        let does_harm = |lost: &[usize]| {
            let fate = |at| if lost.contains(&at) { Fate::Lost } else { Fate::Kept };
            story.judge(&without.cut(end, fate), &expected).is_err()
        };
        let unsynced: Vec<usize> = (0..end).filter(|&at| !is[at]).collect();
        !exposed.is_empty()
            && (does_harm(&unsynced) || does_harm(&exposed) || exposed.chunks(1).any(does_harm))
    })
}
