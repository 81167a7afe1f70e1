use std::path::{Path, PathBuf};

/// An agent whose folder of personal skills is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Agent {
    Claude,
    Codex,
    Gemini,
    Opencode,
    Pi,
}

impl Agent {
    /// In the order of their names.
    pub const ALL: [Self; 5] = [Self::Claude, Self::Codex, Self::Gemini, Self::Opencode, Self::Pi];

    /// As `anyy skills link` takes it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
            Self::Opencode => "opencode",
            Self::Pi => "pi",
        }
    }

    /// Where the agent looks for skills, given the user's home and environment variables.
    pub fn skills_folder(self, home: &Path, variable: impl Fn(&str) -> Option<PathBuf>) -> PathBuf {
        let or_in_home = |name, default| variable(name).unwrap_or_else(|| home.join(default));
        let settings = match self {
            Self::Claude => or_in_home("CLAUDE_CONFIG_DIR", ".claude"),
            // `CODEX_HOME` moves only the older folder, `.codex/skills`.
            Self::Codex => home.join(".agents"),
            Self::Gemini => or_in_home("GEMINI_CLI_HOME", "").join(".gemini"),
            Self::Opencode => or_in_home("XDG_CONFIG_HOME", ".config").join("opencode"),
            Self::Pi => or_in_home("PI_CODING_AGENT_DIR", ".pi/agent"),
        };
        settings.join("skills")
    }
}
