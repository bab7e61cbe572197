//! The forms of a report, each in a file of its own.

mod change_lines;
pub(crate) mod comment;
mod diff;
mod entries;
mod grouping;
mod json;
pub(crate) mod json_text;
mod markdown;
mod next_step;
mod outline;
pub(crate) mod page;
mod plan;
mod printer;
mod repeats;
mod spool;
mod summary;
mod text;

pub(crate) use printer::Condensed;
pub use printer::Printer;

use super::{Detail, FileReport};

/// The forms of a report.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ReportFormat {
    /// Changes by address and step, for a terminal
    #[default]
    Text,
    /// Every change, by object, in the style of a diff
    Diff,
    /// For a pull request comment or a job summary
    Markdown,
    /// Every change and finding, for programs
    Json,
    /// The shape of `terraform show -json PLAN`, for policy tools
    Plan,
}

impl ReportFormat {
    /// The detail that a report needs for this form.
    pub fn detail(self) -> Detail {
        match self {
            Self::Text | Self::Markdown => Detail::Summary,
            Self::Json => Detail::Changes,
            Self::Diff | Self::Plan => Detail::Values,
        }
    }

    /// The reports of an upgrade in this form. `color` adds ANSI colours to the text and diff forms.
    pub fn render(self, files: &[FileReport], color: bool) -> String {
        let mut printer = Printer::new(self);
        printer.color = color;
        let mut bytes = Vec::new();
        // Only a condensed report can fail, when its temporary file is not readable.
        if let Err(error) = printer.write(files, &mut bytes) {
            bytes.extend(format!("\nerror: the report is incomplete: {error}\n").bytes());
        }
        String::from_utf8(bytes).unwrap_or_default()
    }
}

/// The reports of [`validate`](crate::validate) as text.
pub fn render_validation(files: &[FileReport], color: bool) -> String {
    text::validation(files, color.into())
}

/// Only the errors of one report, as text.
pub fn render_errors(file: &FileReport, color: bool) -> String {
    text::errors(file, color.into())
}
