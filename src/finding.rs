//! Things that a person should know or decide.

use serde::Serialize;

use crate::printable::shell_word;

/// How much a finding matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// For the record.
    Note,
    /// The upgrade goes ahead, but someone should look.
    Warning,
    /// `upgrade` refuses the file; `validate` has found damage.
    Error,
}

impl Severity {
    /// The word that reports use.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

macro_rules! codes {
    ($($name:ident $text:literal $severity:ident,)*) => {
        /// The stable name of a kind of finding. `docs/findings.md` explains each.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
        #[non_exhaustive]
        pub enum Code {
            $(#[doc = concat!("`", $text, "`")] #[serde(rename = $text)] $name,)*
        }

        impl Code {
            /// Every code.
            pub const ALL: &[Self] = &[$(Self::$name),*];

            /// The code as reports spell it.
            pub fn as_str(self) -> &'static str {
                match self { $(Self::$name => $text,)* }
            }

            fn usual_severity(self) -> Severity {
                match self { $(Self::$name => Severity::$severity,)* }
            }
        }
    };
}

codes! {
    Unreadable "unreadable" Error,
    NotWritten "not-written" Error,
    RenameFailed "rename-failed" Error,
    InvalidName "invalid-name" Error,
    AddressCollision "address-collision" Error,
    UnknownProvider "unknown-provider" Error,
    ProviderConflict "provider-conflict" Error,
    StepFailed "step-failed" Error,
    SetKeyCollision "set-key-collision" Error,
    Deferred "deferred" Warning,
    NoSchema "no-schema" Warning,
    VersionTooNew "version-too-new" Warning,
    ValueDoesNotFit "value-does-not-fit" Warning,
    CounterMismatch "counter-mismatch" Warning,
    UnknownValue "unknown-value" Warning,
    IdConflict "id-conflict" Warning,
    IdKept "id-kept" Warning,
    TypeGone "type-gone" Warning,
    DefaultChanged "default-changed" Warning,
    NeedsPlugin "needs-plugin" Warning,
    PluginFailed "plugin-failed" Warning,
    TooManyDependencies "too-many-dependencies" Warning,
    RegionUnknown "region-unknown" Note,
    DigestStored "digest-stored" Note,
    BlankValue "blank-value" Note,
    NoId "no-id" Note,
    LeftOut "left-out" Note,
    Merged "merged" Note,
    DependencyDropped "dependency-dropped" Note,
    ListOutput "list-output" Note,
    BecameDataSource "became-data-source" Note,
    FlagUnmatched "flag-unmatched" Note,
    Encoding "encoding" Note,
    PluginRelease "plugin-release" Note,
    DataOnlyProvider "data-only-provider" Note,
    RequiredProviders "required-providers" Note,
    UnknownSetKey "unknown-set-key" Note,
    UnknownIdHash "unknown-id-hash" Note,
}

/// One thing to know or decide. It holds no value that the masking rules hide.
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
    /// Flags that settle it, each with its value, unquoted.
    pub flags: Vec<(&'static str, String)>,
    /// Lines for the Terraform configuration, or empty.
    pub configuration: String,
}

impl Finding {
    /// A finding about the whole state.
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self {
            code,
            severity: code.usual_severity(),
            address: String::new(),
            attribute: String::new(),
            message: message.into(),
            flags: Vec::new(),
            configuration: String::new(),
        }
    }

    pub(crate) fn at(self, address: impl ToString) -> Self {
        Self {
            address: address.to_string(),
            ..self
        }
    }

    pub(crate) fn on(self, attribute: impl Into<String>) -> Self {
        Self {
            attribute: attribute.into(),
            ..self
        }
    }

    pub(crate) fn severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    pub(crate) fn flag(mut self, name: &'static str, value: impl ToString) -> Self {
        self.flags.push((name, value.to_string()));
        self
    }

    pub(crate) fn configure(self, configuration: String) -> Self {
        Self {
            configuration,
            ..self
        }
    }

    /// The flags, ready to paste into a POSIX shell.
    pub fn command_line(&self) -> String {
        let flags: Vec<_> = self
            .flags
            .iter()
            .map(|(name, value)| format!("{name} {}", shell_word(value)))
            .collect();
        flags.join(" ")
    }
}
