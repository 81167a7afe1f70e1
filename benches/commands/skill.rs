//! Skills of realistic sizes, made from a seed.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;

use fastrand::Rng;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

/// Files and bytes.
pub(crate) type Size = (usize, usize);

/// The median skill, the 90th and 99th percentiles, and near the largest.
pub(crate) const SIZES: [Size; 4] =
    [(1, 12_000), (11, 104_000), (63, 1_100_000), (1000, 6_000_000)];

/// Just below the limit of 10 MiB.
pub(crate) const LARGEST: Size = (11, 10_400_000);

/// As in a real library, one skill in ten has more than its entry file.
pub(crate) fn mixed(number: usize) -> Size {
    SIZES[usize::from(number % 10 == 9)]
}

const FILES_PER_FOLDER: usize = 25;

#[derive(Clone)]
pub(crate) struct Skill {
    pub(crate) name: String,
    pub(crate) files: BTreeMap<String, String>,
}

impl Skill {
    pub(crate) fn new(rng: &mut Rng, name: &str, (files, bytes): Size) -> Self {
        let description = prose(rng, 160).replace(['\n', '#'], " ");
        let body = prose(rng, (bytes / files).min(12_000));
        let entry =
            format!("---\nname: {name}\ndescription: Use {}\n---\n{body}", description.trim());
        let shares = Vec::from_iter((1..files).map(|_| rng.usize(500..=1500)));
        let (rest, all) = (bytes.saturating_sub(entry.len()), shares.iter().sum::<usize>());
        let others = shares.iter().zip(1..).map(|(share, number)| {
            let text = prose(rng, rest * share / all);
            (format!("references/part-{}/{number}.md", number / FILES_PER_FOLDER), text)
        });
        Self {
            name: name.to_owned(),
            files: others.chain([("SKILL.md".to_owned(), entry)]).collect(),
        }
    }

    /// Adds a paragraph to `count` files, of which `SKILL.md` is the first.
    pub(crate) fn revise(&mut self, rng: &mut Rng, count: usize) {
        for text in self.files.values_mut().take(count) {
            text.push_str(&prose(rng, 200));
        }
    }

    /// Rewrites a passage of one file, which stays about as long.
    pub(crate) fn rewrite_passage(&mut self, rng: &mut Rng) {
        let file = rng.usize(..self.files.len());
        let text = self.files.values_mut().nth(file).unwrap();
        let start = rng.usize(400..text.len() - 200);
        text.replace_range(start..start + 200, &prose(rng, 196));
    }

    pub(crate) fn write_zip(&self, path: &Path) {
        let mut zip = ZipWriter::new(std::io::BufWriter::new(fs_err::File::create(path).unwrap()));
        for (file, text) in &self.files {
            zip.start_file(format!("{}/{file}", self.name), SimpleFileOptions::default()).unwrap();
            zip.write_all(text.as_bytes()).unwrap();
        }
        zip.finish().unwrap().flush().unwrap();
    }

    /// Writes the skill's folder into `parent`.
    pub(crate) fn write_into(&self, parent: &Path) {
        for (file, text) in &self.files {
            let path = parent.join(&self.name).join(file);
            fs_err::create_dir_all(path.parent().unwrap()).unwrap();
            fs_err::write(path, text).unwrap();
        }
    }

    /// Checks that a contender really did the work.
    pub(crate) fn assert_is_in(&self, folder: &Path) {
        for (file, text) in &self.files {
            assert!(fs_err::read_to_string(folder.join(file)).unwrap() == *text, "{file} differs");
        }
    }
}

/// About `len` bytes of Markdown whose words are as unevenly common as those of real prose.
pub(crate) fn prose(rng: &mut Rng, len: usize) -> String {
    const LETTERS: &[u8] = b"eeeeeettttaaaaoooiiinnnssshhrrrddllcumwfgypbvk";
    let mut text = String::with_capacity(len + 20);
    while text.len() < len {
        let rank = 3000_f64.powf(rng.f64()) as u64;
        let mut spelling = Rng::with_seed(rank);
        let letters = spelling.usize(2..=3 + rank.ilog2() as usize * 2 / 3);
        text.extend((0..letters).map(|_| char::from(LETTERS[spelling.usize(..LETTERS.len())])));
        text.push_str(match rng.u8(..100) {
            0 => ".\n\n## ",
            1..8 => ".\n",
            8..12 => ", ",
            _ => " ",
        });
    }
    text + "\n"
}
