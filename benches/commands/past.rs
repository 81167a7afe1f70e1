//! Long histories, written straight into the store and into Git, since a command for each
//! operation would take many minutes.

use std::io::{BufWriter, Write};
use std::process::Stdio;
use std::time::Duration;

use anyy_store::{
    Action, Actor, BlobId, Change, Channel, Commit, Kind, Operation, Origin, Ownership, Revision,
    SkillState, Store, Tree, TreeEntry,
};
use fastrand::Rng;
use jiff::Timestamp;

use crate::measure::run;
use crate::skill::{Skill, mixed};
use crate::workspace::Workspace;

const START_SECOND: i64 = 1_700_000_000;

/// Gives an empty profile a revision for each item of `plan`: of the skill with that number, with
/// one passage rewritten. `in_git_too` makes the same commits, and packs them.
pub(crate) fn write(workspace: &Workspace, rng: &mut Rng, plan: &[usize], in_git_too: bool) {
    fs_err::create_dir_all(workspace.profile()).unwrap();
    let owner = Ownership::acquire(&workspace.profile().join("lock"), "", Duration::ZERO).unwrap();
    let mut store = Store::open(&workspace.profile().join("store"), &owner).unwrap();
    let mut log = store.rewrite(&owner, [], |_, _| ()).unwrap();
    let mut import =
        workspace.git(["fast-import", "--quiet"]).stdin(Stdio::piped()).spawn().unwrap();
    let mut git = BufWriter::new(import.stdin.take().unwrap());

    let actor =
        Actor { user: "bench".into(), host: "bench".into(), channel: Channel::Cli, via: None };
    let mut skills = std::collections::HashMap::new();
    let mut head = None;
    for (&number, second) in plan.iter().zip(START_SECOND..) {
        let (skill, tree, last) = skills.entry(number).or_insert_with(|| {
            let skill = Skill::new(rng, &format!("skill-{number}"), mixed(number));
            (skill, Tree::default(), None::<Revision>)
        });
        skill.rewrite_passage(rng);
        let mut commit = format!(
            "commit refs/heads/main\ncommitter bench <bench@example.com> {second} +0000\ndata 7\ninstall\n"
        );
        for (file, text) in &skill.files {
            let entry = TreeEntry::of(text.as_bytes(), false);
            let earlier = tree.files.insert(file.parse().unwrap(), entry);
            if earlier != Some(entry) {
                log.put_blob(entry.blob, text.as_bytes(), earlier.map(|it| it.blob)).unwrap();
                commit +=
                    &format!("M 644 inline {}/{file}\ndata {}\n{text}\n", skill.name, text.len());
            }
        }
        if in_git_too {
            git.write_all(commit.as_bytes()).unwrap();
        }

        let (parent, time) =
            (last.as_ref().map(Revision::id), Timestamp::from_second(second).unwrap().into());
        let sha256 = Some(BlobId::of(commit.as_bytes()).to_string());
        let revision = Revision {
            name: skill.name.parse().unwrap(),
            number: last.as_ref().map_or(1, |it| it.number + 1),
            parent,
            tree: log.put_tree_text(&tree.to_text(), last.as_ref().map(|it| it.tree)).unwrap(),
            kind: Kind::Install,
            time,
            actor: actor.clone(),
            message: None,
            origin: Some(Origin { file: format!("{}.zip", skill.name), sha256, commit: None }),
            modified: Default::default(),
        };
        let action = if parent.is_some() { Action::Replaced } else { Action::Installed };
        let state = SkillState { revision: Some(revision.id()), ..SkillState::default() };
        let changes =
            vec![Change { previous: parent, ..Change::new(revision.name.clone(), action, state) }];
        let operation = Operation {
            parent: head,
            time,
            actor: actor.clone(),
            message: None,
            request: None,
            changes,
        };
        *last = Some(revision.clone());
        head = Some(log.add_commit(Commit { operation, revisions: vec![revision] }).unwrap());
    }
    log.switch().unwrap();
    store.close();
    drop((owner, git));
    assert!(import.wait().unwrap().success());

    skills.values().for_each(|(skill, ..)| skill.write_into(&workspace.checkout("")));
    if in_git_too {
        run(workspace.git(["checkout", "-qf", "main"]));
        run(workspace.git(["gc", "-q"]));
    }
}
