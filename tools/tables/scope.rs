//! Which sections of a provider's tables are remade.

use std::collections::BTreeMap;

use crate::state::implied;

pub enum Scope {
    All,
    Types(Vec<String>),
}

impl Scope {
    /// What these names of providers and types ask of one provider. No name asks for everything.
    pub fn of(provider: &str, names: &[String]) -> Option<Self> {
        if names.is_empty() || names.iter().any(|name| name == provider) {
            return Some(Self::All);
        }
        let types = names.iter().filter(|name| implied(name) == provider);
        let types: Vec<_> = types.cloned().collect();
        (!types.is_empty()).then_some(Self::Types(types))
    }

    pub fn has(&self, resource_type: &str) -> bool {
        match self {
            Self::All => true,
            Self::Types(types) => types.iter().any(|name| name == resource_type),
        }
    }

    /// The sections of a table that were not remade, and the remade ones, in the table's order.
    pub fn merge(&self, present: &str, remade: &str) -> String {
        let mut all = sections(present);
        all.retain(|(_, resource_type), _| !self.has(resource_type));
        all.extend(sections(remade));
        all.into_values().collect()
    }
}

/// The text of each section, by its mode and type.
fn sections(table: &str) -> BTreeMap<(&str, &str), String> {
    let mut sections = BTreeMap::<_, String>::new();
    let mut key = ("", "");
    for line in table.lines().filter(|line| !line.starts_with('#')) {
        if !line.starts_with(' ') {
            let mut words = line.split(' ');
            key = (
                words.next().unwrap_or_default(),
                words.next().unwrap_or_default(),
            );
        }
        let section = sections.entry(key).or_default();
        section.push_str(line);
        section.push('\n');
    }
    sections
}
