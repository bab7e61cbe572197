//! Things that a person should know or decide.

use super::spelling;
use crate::diagnostics::{Code, Fix, Position, Severity};
use crate::printable::shell_word;

/// One thing to know or decide. It holds no value that reports hide.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Finding {
    /// Its kind.
    pub code: Code,
    /// How much it matters.
    pub severity: Severity,
    /// The object, module or output concerned; empty for the whole state.
    pub address: String,
    /// The attribute concerned, or empty.
    pub attribute: String,
    /// What was found, and what to do.
    pub message: String,
    /// What settles it.
    pub fixes: Vec<Fix>,
    /// The line of the configuration that it is about.
    pub position: Option<Position>,
}

impl Finding {
    /// A finding about the whole state. The message must hold no stored value.
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self {
            code,
            severity: code.usual_severity(),
            address: String::new(),
            attribute: String::new(),
            message: message.into(),
            fixes: Vec::new(),
            position: None,
        }
    }

    /// The fixes that are flags of `statemig upgrade`, each with its value, unquoted.
    pub fn flags(&self) -> Vec<(&'static str, String)> {
        self.fixes.iter().filter_map(spelling::flag).collect()
    }

    /// The flags, ready to paste into a POSIX shell.
    pub fn command_line(&self) -> String {
        let spell = |(name, value): (&str, String)| format!("{name} {}", shell_word(&value));
        let flags: Vec<_> = self.flags().into_iter().map(spell).collect();
        flags.join(" ")
    }

    /// The fixes that are lines for a `.tf` file.
    pub fn configuration(&self) -> String {
        let blocks: Vec<_> = self.fixes.iter().filter_map(spelling::lines).collect();
        blocks.join("\n")
    }
}
