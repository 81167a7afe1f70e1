//! Cutting the power at every step of a story, and again while it is being recovered.

use std::collections::HashSet;
use std::path::Path;

use crate::disk::{Disk, Effect, Fate};
use crate::image::Node;
use crate::scale;
use crate::seen::{PROFILE, SINCE};
use crate::story::{Expected, Kind, Story};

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
pub(crate) fn is_before_a_sync(disk: &Disk, end: usize) -> bool {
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
        let checkout = Path::new(PROFILE).join("skills/notes");
        let is_folder = |it: usize| matches!(disk.live.0[it], Node::Folder(_));
        if act.kind != Kind::Resumable && disk.live.find(&checkout).is_some_and(is_folder) {
            let file = Node::File { bytes: SINCE.into(), executable: false };
            disk.add(&checkout.join(SINCE), file);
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
