//! Works out, from a state and its backups, which upgrade was the last.
//!
//! The highest serial does not tell: the file may have held another state before, and a restore
//! takes it back to a lower serial.

use std::time::SystemTime;

use crate::backend::{Backup, BackupLabel, checksum};
use crate::content::Content;
use crate::state::identify;

/// The state as it is now, and the upgrades that have left a backup of it.
pub(super) struct History<'a> {
    state: &'a [u8],
    serial: u64,
    lineage: String,
    checksum: String,
    upgrades: Vec<PastUpgrade>,
}

/// What the backup of an upgrade tells.
struct PastUpgrade {
    label: BackupLabel,
    time: Option<SystemTime>,
    /// That of its input. Empty if that had none, or cannot be read.
    lineage: String,
    /// The checksum of its result, if the backup has its note.
    successor: Option<String>,
    /// Whether its input is the present state, as it is after a restore.
    is_undone: bool,
}

/// The upgrade to undo, by the label of its backup.
#[derive(Debug, PartialEq)]
pub(super) enum LastUpgrade {
    /// The state is its result.
    Unchanged(BackupLabel),
    /// The state has changed since.
    Changed(BackupLabel),
    /// It is undone already, and was the first.
    Undone(BackupLabel),
    /// It is one of these.
    Uncertain(Vec<BackupLabel>),
    /// All were of another state.
    OtherLineage(Vec<BackupLabel>),
    /// There was none.
    None,
}

impl<'a> History<'a> {
    pub fn of(state: &'a [u8]) -> Self {
        let (serial, lineage) = identify(state);
        Self {
            state,
            serial,
            lineage,
            checksum: checksum(&Content::from(state)),
            upgrades: Vec::new(),
        }
    }

    /// The serial of the present state.
    pub fn serial(&self) -> u64 {
        self.serial
    }

    pub fn add(&mut self, label: BackupLabel, backup: Backup) {
        let (_, lineage) = identify(&backup.bytes);
        self.upgrades.push(PastUpgrade {
            label,
            time: backup.modified,
            lineage,
            successor: backup.note.successor,
            is_undone: !self.state.is_empty() && backup.bytes == self.state,
        });
    }

    pub fn last_upgrade(&self) -> LastUpgrade {
        let proven = self.select(|upgrade| self.is_proven_result_of(upgrade));
        if !proven.is_empty() {
            return latest(&proven, LastUpgrade::Unchanged);
        }
        let likely = self.select(|upgrade| self.is_likely_result_of(upgrade));
        if !likely.is_empty() {
            return latest(&likely, LastUpgrade::Unchanged);
        }
        let ancestors = self.select(|upgrade| self.may_descend_from(upgrade));
        if !ancestors.is_empty() {
            return latest(&ancestors, LastUpgrade::Changed);
        }
        if let Some(undone) = self.undone() {
            return LastUpgrade::Undone(undone.label);
        }
        // The serial has not gone up, or the state is lost or damaged and has none.
        let related = self.select(|upgrade| self.shares_lineage_with(upgrade));
        if !related.is_empty() {
            return latest(&related, LastUpgrade::Changed);
        }
        if self.upgrades.is_empty() {
            return LastUpgrade::None;
        }
        LastUpgrade::OtherLineage(labels(&self.select(|_| true)))
    }

    fn select(&self, is_wanted: impl Fn(&PastUpgrade) -> bool) -> Vec<&PastUpgrade> {
        let upgrades = self.upgrades.iter();
        upgrades.filter(|upgrade| is_wanted(upgrade)).collect()
    }

    fn undone(&self) -> Option<&PastUpgrade> {
        self.upgrades.iter().find(|upgrade| upgrade.is_undone)
    }

    fn is_proven_result_of(&self, upgrade: &PastUpgrade) -> bool {
        // Two states can have replaced each other through `--out`. Restores must not swap them
        // for ever.
        let leads_forward = self.undone().is_some_and(|undone| {
            upgrade.time >= undone.time && upgrade.label.serial >= self.serial
        });
        upgrade.successor.as_ref() == Some(&self.checksum) && !leads_forward
    }

    /// With no note, the serial tells: an upgrade adds one, and so does each change by Terraform.
    fn is_likely_result_of(&self, upgrade: &PastUpgrade) -> bool {
        let serial = upgrade.label.serial;
        let mut same_serial = self
            .upgrades
            .iter()
            .filter(|other| other.label.serial == serial);
        let has_note = same_serial.any(|other| other.successor.is_some());
        let is_next = serial.checked_add(1) == Some(self.serial);
        let kept_lineage = upgrade.lineage.is_empty() || upgrade.lineage == self.lineage;
        !has_note && is_next && kept_lineage
    }

    fn may_descend_from(&self, upgrade: &PastUpgrade) -> bool {
        self.shares_lineage_with(upgrade) && upgrade.label.serial < self.serial
    }

    /// States from before Terraform 0.7 have no lineage, and so may share any.
    fn shares_lineage_with(&self, upgrade: &PastUpgrade) -> bool {
        upgrade.lineage.is_empty() || self.lineage.is_empty() || upgrade.lineage == self.lineage
    }
}

/// The verdict on the latest of these upgrades.
fn latest(upgrades: &[&PastUpgrade], verdict: fn(BackupLabel) -> LastUpgrade) -> LastUpgrade {
    let newest = upgrades
        .iter()
        .max_by_key(|upgrade| (upgrade.time, upgrade.label));
    let Some(newest) = newest else {
        return LastUpgrade::None;
    };
    // A backup that has lost its note may be a copy, whose time is that of the copying.
    let times_are_original = upgrades.iter().all(|upgrade| upgrade.successor.is_some());
    let serials_agree = upgrades.iter().all(|upgrade| upgrade.label <= newest.label);
    if times_are_original || serials_agree {
        verdict(newest.label)
    } else {
        LastUpgrade::Uncertain(labels(upgrades))
    }
}

fn labels(upgrades: &[&PastUpgrade]) -> Vec<BackupLabel> {
    upgrades.iter().map(|upgrade| upgrade.label).collect()
}
