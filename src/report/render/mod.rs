//! The forms of a report, each in a file of its own.

mod diff;
mod grouping;
pub(crate) mod json;
pub(crate) mod markdown;
mod plan;
pub(crate) mod text;

use super::{Detail, FileReport};

/// The forms of a report.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ReportFormat {
    /// Changes by address and step, for a terminal
    #[default]
    Text,
    /// A unified diff, one line for each value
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
        match self {
            Self::Text => text::upgrade(files, color),
            Self::Diff => diff::render(files, color),
            Self::Markdown => markdown::render(files),
            Self::Json => json::render(files),
            Self::Plan => plan::render(files),
        }
    }
}

/// The reports of [`validate`](crate::validate) as text.
pub fn render_validation(files: &[FileReport], color: bool) -> String {
    text::validation(files, color)
}

/// Only the errors of one report, as text.
pub fn render_errors(file: &FileReport, color: bool) -> String {
    text::errors(file, color)
}
