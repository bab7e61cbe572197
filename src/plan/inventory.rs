//! The objects of a state, to look for in a plan.

use foldhash::HashSet;

use super::document::ResourceChange;
use crate::registry;
use crate::state::{Address, Input, Key, Mode, Object, ReadError};

/// The managed objects of a state, for [`verify`](super::verify) to look for in a plan.
#[derive(Debug)]
pub struct StateInventory(pub(super) Vec<StoredObject>);

#[derive(Debug)]
pub(super) struct StoredObject {
    pub label: String,
    /// The label that Terraform moves it to unasked, when `count` comes or goes.
    pub implied_move: String,
    pub is_tainted: bool,
}

impl StoredObject {
    fn of(object: &Object) -> Self {
        let key = match &object.address.key {
            Key::None => Key::Index(0),
            Key::Index(0) => Key::None,
            other => other.clone(),
        };
        let moved = Address {
            key,
            ..object.address.clone()
        };
        Self {
            label: object.label(),
            implied_move: moved.label(object.deposed.as_deref()),
            is_tainted: object.tainted,
        }
    }

    pub fn labels(&self) -> [String; 2] {
        [self.label.clone(), self.implied_move.clone()]
    }
}

fn is_managed(object: &Object) -> bool {
    let became_data = registry::of(&object.provider).became_data;
    object.exists
        && object.address.mode == Mode::Managed
        && !became_data.contains(&&*object.address.resource_type)
}

impl StateInventory {
    /// Reads a state of any format.
    pub fn of(state: &[u8]) -> Result<Self, ReadError> {
        let input = Input::new(state)?;
        let state = input.decode()?.ok_or(ReadError::NotAState)?;
        let managed = state.objects.iter().filter(|object| is_managed(object));
        Ok(Self(managed.map(StoredObject::of).collect()))
    }

    /// The objects that a plan does not take from the state.
    pub(super) fn missed_by(&self, entries: &[ResourceChange]) -> Vec<&StoredObject> {
        let mut planned = HashSet::default();
        for entry in entries.iter().filter(|entry| !entry.only_creates()) {
            planned.insert(entry.previous_label());
            planned.insert(entry.label());
        }
        let stored: HashSet<_> = self.0.iter().map(|object| &object.label).collect();
        // The other spelling counts only if it is not an object of its own.
        let is_planned = |object: &StoredObject| {
            let is_moved =
                planned.contains(&object.implied_move) && !stored.contains(&object.implied_move);
            planned.contains(&object.label) || is_moved
        };
        self.0.iter().filter(|object| !is_planned(object)).collect()
    }
}
