//! Yes or no, wherever it is asked.

use rustix::termios::{QueueSelector, tcflush};

/// Has `ask` show the prompt and read a line. Only a yes is a yes.
pub(crate) fn confirm<E>(
    question: &str,
    ask: impl FnOnce(&str) -> Result<String, E>,
) -> Result<bool, E> {
    // What was typed before the question appeared is no answer to it.
    let _ = tcflush(std::io::stdin(), QueueSelector::IFlush);
    let answer = ask(&format!("{question} [y/N] "))?;
    Ok(matches!(&*answer.trim().to_lowercase(), "y" | "yes"))
}
