//! Which release of a provider a state is upgraded for.

/// The major releases that may run the upgraded state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ReleaseInUse {
    /// No earlier one can. Without evidence, this is the handover release's.
    pub lowest: u64,
    /// The one that `init` would take. Without evidence, this is today's.
    pub planned: u64,
}

/// Whether a change may be made that is safe only from some major release on.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Readiness {
    Ready,
    /// The release that `init` would take needs it, but an earlier one may be in use.
    Waiting,
    NotNeeded,
}

impl ReleaseInUse {
    pub fn exactly(major: u64) -> Self {
        Self {
            lowest: major,
            planned: major,
        }
    }

    /// Whether it is known to be this major release or a later one.
    pub fn reaches(self, major: u64) -> bool {
        self.lowest >= major
    }

    pub fn readiness(self, safe_since: u64) -> Readiness {
        if self.reaches(safe_since) {
            Readiness::Ready
        } else if self.planned >= safe_since {
            Readiness::Waiting
        } else {
            Readiness::NotNeeded
        }
    }
}
