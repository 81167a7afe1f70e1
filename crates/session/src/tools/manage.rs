//! `skill_manage`: the library's request, with a question before an install, and a review's rules.

use anyy_library::{
    BlobId, Caller, Channel, ENTRY_FILE, Examined, Manage, ManageAction, ManageArguments, Outcome,
    RequestId, SkillName,
};
use serde_json::{Value, json};

use super::{Answered, examine, refusal};
use crate::storage::{Access, Record, Seen};
use crate::turn::Turn;
use crate::{Event, Question};

impl Turn<'_> {
    pub(super) fn manage(&mut self, arguments: Value) -> Answered {
        let mut arguments = ManageArguments::parse(arguments).map_err(refusal)?;
        let mut caller = self.client.caller().clone();
        if caller.actor.channel == Channel::Review {
            caller.request = Some(request_id(&caller, &arguments));
            self.require_a_read(&mut arguments)?;
        } else if arguments.action == ManageAction::Install {
            let path = arguments.path.as_deref().unwrap_or_default();
            self.ask(Question::Install { path, may_replace: arguments.force })?;
        }
        let request = Manage { arguments: arguments.clone() };
        let result = self.client.for_caller(caller).send(request).map_err(refusal)?;
        if let Some(outcome) = result.outcome().filter(|it| it.operation.is_some()) {
            self.host.tell(Event::Changed(outcome));
            self.progress.seen.extend(self.written(&arguments, outcome).map(Record::Seen));
        }
        serde_json::to_string(&result).map_err(|error| error.to_string())
    }

    /// Refuses to change a file whose current content this review has not seen, and ties the
    /// change to the revision that was checked.
    fn require_a_read(&self, arguments: &mut ManageArguments) -> Answered<()> {
        use ManageAction::{Create, History, Install, Rollback, Uninstall};
        // The library refuses the last two, and a name that is none.
        let is_exempt = matches!(arguments.action, Create | History | Install | Uninstall);
        let name = arguments.name.as_deref().and_then(|it| it.parse().ok()).filter(|_| !is_exempt);
        let Some(name) = name else { return Ok(()) };
        let file = self.target(&name, arguments)?;
        let Some(revision) = file.revision else {
            return match arguments.action {
                Rollback => Err(format!("{name} is not installed, and a review cannot restore it")),
                _ => Ok(()),
            };
        };
        let is_known = self.journal.records.iter().chain(&self.progress.seen).any(|record| {
            matches!(record, Record::Seen(it)
                if it.name == name && it.path == file.path && Some(it.content) == file.content)
        });
        if file.content.is_some() && !is_known {
            return Err(format!(
                "a review must read a file before changing it, and you have not read {} as it is \
                 in {revision}\nhint: read it; if you just did, it has unsaved edits, so leave it",
                self.client.profile().checkout(&name).join(&file.path).display(),
            ));
        }
        arguments.expected_revision.get_or_insert_with(|| revision.id.to_string());
        Ok(())
    }

    fn target(&self, name: &SkillName, arguments: &ManageArguments) -> Answered<Examined> {
        let path = arguments.file_path.as_deref().unwrap_or(ENTRY_FILE);
        examine(self.client, name, &self.client.profile().checkout(name), path).map_err(refusal)
    }

    /// The content that a change gave a file, unless the skill has already moved on.
    fn written(&self, arguments: &ManageArguments, outcome: &Outcome) -> Option<Seen> {
        use ManageAction::{Create, Edit, Patch, WriteFile};
        let is_write = matches!(arguments.action, Create | Edit | Patch | WriteFile);
        let change = outcome.changes.last().filter(|_| is_write)?;
        let Examined { path, content, revision, .. } = self.target(&change.name, arguments).ok()?;
        let (access, name) = (Access::Written, change.name.clone());
        (revision == change.label()).then_some(Seen {
            access,
            name,
            path,
            content: content?,
            revision,
        })
    }
}

/// The same for the same change in the same review, however often it is tried, and whatever reason
/// the model gives for it then. The library applies each ID once.
fn request_id(caller: &Caller, arguments: &ManageArguments) -> RequestId {
    let ManageArguments { action, name, content, old_string, new_string, .. } = arguments;
    let file = arguments.file_path.as_deref().unwrap_or(ENTRY_FILE);
    let (executable, revision) = (arguments.executable, &arguments.revision);
    let change = json!([action, name, file, content, old_string, new_string, executable, revision]);
    let digest = BlobId::of(change.to_string().as_bytes()).to_string();
    let review = caller.actor.via.as_deref().unwrap_or_default();
    RequestId(format!("review-{review}-{digest:.16}"))
}
