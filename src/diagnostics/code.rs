//! The kinds of findings, and how much each matters.

use serde::Serialize;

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

            pub(crate) fn usual_severity(self) -> Severity {
                match self { $(Self::$name => Severity::$severity,)* }
            }
        }
    };
}

codes! {
    Unreadable "unreadable" Error,
    NotWritten "not-written" Error,
    NotReached "not-reached" Error,
    LockNotReleased "lock-not-released" Error,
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
    ValueMissing "value-missing" Warning,
    ValueDiffers "value-differs" Warning,
    ArgumentChanged "argument-changed" Warning,
    LeavesManagement "leaves-management" Warning,
    NeedsPlugin "needs-plugin" Warning,
    PluginFailed "plugin-failed" Warning,
    TooManyDependencies "too-many-dependencies" Warning,
    ConfigurationUnread "configuration-unread" Warning,
    BackendDiffers "backend-differs" Warning,
    SettingsNotKept "settings-not-kept" Warning,
    ReaderAtRisk "reader-at-risk" Warning,
    DigestHealed "digest-healed" Note,
    PassedOver "passed-over" Note,
    ReadsState "reads-state" Note,
    OldTables "old-tables" Note,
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
