//! What the stages changed and found, before any of it is hidden.
//!
//! Nothing here can be printed. Only the `redact` module turns it into a report.

mod change_log;
mod code;
mod fix;
mod message;
mod position;

pub use change_log::{Cause, Stage};
pub use code::{Code, Severity};
pub use fix::Fix;
pub use position::Position;

pub(crate) use change_log::{
    Edit, Exposure, InstanceLog, Origin, Routine, StateChange, StateLog, Step,
};
pub(crate) use message::{Message, Name, Part, message};

use crate::path::AttributePath;
use crate::state::{Address, ModulePath, Object, Target};

/// Something that a person should know or decide. It becomes a finding of the report.
#[derive(Clone, Debug)]
pub(crate) struct Diagnostic {
    pub code: Code,
    pub severity: Severity,
    /// The object, module or output concerned. An object's own diagnostics leave it empty.
    pub address: String,
    pub attribute: AttributePath<'static>,
    pub message: Message,
    pub fixes: Vec<Fix>,
    pub position: Option<Position>,
}

impl Diagnostic {
    pub fn new(code: Code, message: impl Into<Message>) -> Self {
        Self {
            code,
            severity: code.usual_severity(),
            address: String::new(),
            attribute: AttributePath::ROOT,
            message: message.into(),
            fixes: Vec::new(),
            position: None,
        }
    }

    /// Names what it is about.
    pub fn at(self, subject: &impl Subject) -> Self {
        Self {
            address: subject.label(),
            ..self
        }
    }

    /// Names the attribute that it is about.
    pub fn on<'p>(self, attribute: impl Into<AttributePath<'p>>) -> Self {
        Self {
            attribute: attribute.into().owned(),
            ..self
        }
    }

    /// Names the line of the configuration that it is about.
    pub fn in_line(self, position: Position) -> Self {
        Self {
            position: Some(position),
            ..self
        }
    }

    pub fn severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    pub fn fix(mut self, fix: Fix) -> Self {
        self.fixes.push(fix);
        self
    }
}

/// What a diagnostic can be about.
pub(crate) trait Subject {
    fn label(&self) -> String;
}

impl Subject for Object<'_> {
    fn label(&self) -> String {
        Object::label(self)
    }
}

impl Subject for Address<'_> {
    fn label(&self) -> String {
        self.to_string()
    }
}

impl Subject for Target {
    fn label(&self) -> String {
        self.to_string()
    }
}

impl Subject for ModulePath {
    fn label(&self) -> String {
        self.as_str().to_owned()
    }
}

impl Subject for Name<'_> {
    fn label(&self) -> String {
        self.0.to_owned()
    }
}
