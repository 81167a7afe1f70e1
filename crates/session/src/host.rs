//! What a conversation needs of whoever runs it.

use std::path::Path;
use std::time::Duration;

use anyy_library::{Notice, Outcome};

use crate::Error;

pub trait Host {
    fn tell(&mut self, event: Event<'_>);
    fn ask(&mut self, question: Question<'_>) -> Consent;
}

/// All text in an event may come from a model or a skill.
pub enum Event<'a> {
    /// The next piece of a reply.
    Text(&'a str),
    /// The text since the last tool call is void, and the request is about to be sent again.
    Retrying {
        cause: &'a Error,
        after: Duration,
    },
    ToolCall {
        tool: &'a str,
        subject: &'a str,
    },
    ToolFailed(&'a str),
    /// `skill_manage` has committed this.
    Changed(&'a Outcome),
    Notice(&'a Notice),
}

/// Something that a tool does only with the user's consent.
#[derive(Clone, Copy)]
pub enum Question<'a> {
    Run {
        command: &'a str,
    },
    /// `path` has no links in it.
    Read {
        path: &'a Path,
        why: &'static str,
    },
    Install {
        path: &'a str,
        may_replace: bool,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Consent {
    Given,
    Declined,
    NobodyToAsk,
}

/// The host of a review.
pub(crate) struct Nobody;

impl Host for Nobody {
    fn tell(&mut self, _: Event<'_>) {}

    fn ask(&mut self, _: Question<'_>) -> Consent {
        Consent::NobodyToAsk
    }
}
