//! Which tools a model has, and how it reaches each.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::Error;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tool {
    Read,
    Bash,
    SkillManage,
    Codemode,
}

/// What the user said about tools.
#[derive(Clone, Debug, Default)]
pub struct Choices {
    /// Replaces the selection.
    pub tools: Option<Vec<Tool>>,
    /// Wins over the other two.
    pub excluded: Vec<Tool>,
    /// Selects these, and `codemode` as the only way to them.
    pub scripted: Vec<Tool>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Selection {
    /// Every tool that can be reached.
    tools: BTreeSet<Tool>,
    /// Those of them that only a script reaches.
    scripted: BTreeSet<Tool>,
}

impl Tool {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Bash => "bash",
            Self::SkillManage => "skill_manage",
            Self::Codemode => "codemode",
        }
    }
}

impl FromStr for Tool {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let all = [Self::Read, Self::Bash, Self::SkillManage, Self::Codemode];
        let tool = all.into_iter().find(|it| it.name() == name.trim());
        tool.ok_or_else(|| Error::UnknownTool(name.chars().take(64).collect()))
    }
}

impl Default for Selection {
    fn default() -> Self {
        Self { tools: [Tool::Read, Tool::SkillManage].into(), scripted: BTreeSet::new() }
    }
}

impl Selection {
    pub(crate) fn changed_by(mut self, choices: &Choices) -> Self {
        if let Some(tools) = &choices.tools {
            self = Self { tools: tools.iter().copied().collect(), scripted: BTreeSet::new() };
        }
        for &tool in &choices.scripted {
            self.tools.extend([tool, Tool::Codemode]);
            self.scripted.extend((tool != Tool::Codemode).then_some(tool));
        }
        self.narrowed(|tool| !choices.excluded.contains(&tool))
    }

    /// Never makes a tool easier to reach: without `codemode`, what lay behind it goes too.
    pub(crate) fn narrowed(mut self, keep: impl Fn(Tool) -> bool) -> Self {
        self.tools.retain(|&tool| keep(tool));
        if !self.has(Tool::Codemode) {
            self.tools.retain(|tool| !self.scripted.contains(tool));
        }
        self.scripted.retain(|tool| self.tools.contains(tool));
        self
    }

    pub fn has(&self, tool: Tool) -> bool {
        self.tools.contains(&tool)
    }

    /// Whether the model can load a file. Only then is it given a catalog.
    pub(crate) fn has_reader(&self) -> bool {
        self.has(Tool::Read) || self.has(Tool::Bash)
    }

    /// The tools that the model calls by itself.
    pub(crate) fn direct(&self) -> impl Iterator<Item = Tool> {
        self.tools.difference(&self.scripted).copied()
    }

    pub(crate) fn in_scripts(&self) -> impl Iterator<Item = Tool> {
        self.tools.iter().copied().filter(|&tool| tool != Tool::Codemode)
    }
}

impl fmt::Display for Selection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = |tool: &Tool| match self.scripted.contains(tool) {
            true => format!("{} (in scripts)", tool.name()),
            false => tool.name().to_owned(),
        };
        let names: Vec<String> = self.tools.iter().map(name).collect();
        f.write_str(&if names.is_empty() { "none".into() } else { names.join(", ") })
    }
}
