//! Where the configuration declares each object.

use foldhash::HashMap;

use crate::config::{Change, Configuration, Item, Route, Scope};
use crate::json::Value;
use crate::limits::MAX_MATCHED_BLOCKS;
use crate::path::AttributePath;
use crate::provider::settling::Configured;
use crate::state::{Key, ModulePath, Object};

/// The scope of each module that a state names.
pub(in crate::upgrade) struct Scopes<'c>(HashMap<ModulePath, Option<Scope<'c>>>);

impl<'c> Scopes<'c> {
    pub fn new(configuration: &'c Configuration, objects: &[Object]) -> Self {
        let mut scopes = HashMap::default();
        for object in objects {
            for path in [
                &object.address.module,
                &object.stored_address().module,
                &object.provider.module,
            ] {
                if !scopes.contains_key(path) {
                    scopes.insert(path.clone(), configuration.scope(path));
                }
            }
        }
        Self(scopes)
    }

    pub fn at(&self, path: &ModulePath) -> Option<&Scope<'c>> {
        self.0.get(path)?.as_ref()
    }

    /// The module of an object. Until a patch is applied, a renamed call has its old name.
    pub fn of(&self, object: &Object) -> Option<&Scope<'c>> {
        self.at(&object.address.module)
            .or_else(|| self.at(&object.stored_address().module))
    }
}

/// What the configuration has for one object.
#[derive(Clone, Copy)]
pub(in crate::upgrade) struct Located<'l> {
    pub scope: &'l Scope<'l>,
    pub key: &'l Key,
    pub declaration: Option<Declaration<'l>>,
    /// The block of its provider configuration, and the module that has it.
    pub provider: Option<(&'l Scope<'l>, &'l Item)>,
}

/// The block of an object.
#[derive(Clone, Copy)]
pub(in crate::upgrade) struct Declaration<'l> {
    /// Its place among the blocks of its module.
    pub index: usize,
    /// As the file has it.
    pub written: &'l Item,
    /// After the edits that depend on no stored value.
    pub edited: &'l Item,
}

impl Located<'_> {
    pub fn value_of(&self, argument: &Item) -> Option<Value<'static>> {
        self.scope.value_of(argument, self.key)
    }

    /// The arguments of a block whose values are known strings, numbers or booleans.
    pub fn known_scalars(&self, block: &Item) -> Value<'static> {
        let known = |item: &Item| {
            let value = self
                .value_of(item)
                .filter(|value| value.scalar().is_some())?;
            Some((item.name.clone(), value))
        };
        let arguments = block.items().iter().filter(|item| item.is_present());
        Value::object(arguments.filter_map(known))
    }

    /// Nobody knows how many blocks a `dynamic` one makes.
    fn blocks_as_list<'b>(
        &self,
        blocks: impl IntoIterator<Item = &'b Item>,
    ) -> Option<Value<'static>> {
        let known = |block: &Item| (!block.is_dynamic()).then(|| self.known_scalars(block));
        blocks
            .into_iter()
            .map(known)
            .collect::<Option<_>>()
            .map(Value::List)
    }
}

impl Configured for Located<'_> {
    fn sets(&self, name: &str) -> Option<bool> {
        let Declaration {
            written, edited, ..
        } = self.declaration?;
        let path = AttributePath::from(name);
        let is_in = |block: &Item| {
            let holders = block.routes_to(&path.parent());
            holders
                .iter()
                .any(|holder| holder.of(block).find(path.last()).is_some())
        };
        // It has no answer where a block on the way is written as a value.
        edited.sets_everywhere(&path)?;
        Some(is_in(written) || is_in(edited))
    }

    fn provider_setting(&self, name: &str) -> Option<String> {
        let (scope, block) = self.provider?;
        let value = scope.value_of(block.find(name)?, &Key::None)?;
        value
            .as_str()
            .filter(|text| !text.is_empty())
            .map(str::to_owned)
    }

    fn values(&self, path: &str) -> Vec<Value<'static>> {
        let Some(Declaration { edited, .. }) = self.declaration else {
            return Vec::new();
        };
        let path = AttributePath::from(path).without_indexes();
        let holders = edited.routes_to(&path.parent());
        let value_in = |holder: &Route| {
            let holder = holder.of(edited);
            let first = holder.find(path.last())?;
            match first.change {
                Change::AsList => self.blocks_as_list(first.items()),
                _ if first.is_block() => {
                    self.blocks_as_list(holder.find_all(path.last()).map(|(_, block)| block))
                }
                _ => self.value_of(first),
            }
        };
        holders
            .iter()
            .take(MAX_MATCHED_BLOCKS)
            .filter_map(value_in)
            .collect()
    }

    fn knows_all_values(&self, path: &str) -> bool {
        let Some(Declaration { edited, .. }) = self.declaration else {
            return false;
        };
        let known = self.values(path).len();
        let path = AttributePath::from(path).without_indexes();
        let holders = edited.routes_to(&path.parent());
        let sets_it = |holder: &&Route| holder.of(edited).find(path.last()).is_some();
        holders.iter().filter(sets_it).count() == known
    }

    fn find_text(&self, path: &str, is_it: &dyn Fn(&str) -> bool) -> Option<String> {
        let values = self.values(path);
        let mut own = Vec::new();
        for value in &values {
            value.each_scalar(&mut |text| own.push(text));
        }
        let files = self.scope.modules().flat_map(|module| &module.texts);
        let mut texts = own.into_iter().chain(files.map(String::as_str));
        texts.find(|text| is_it(text)).map(str::to_owned)
    }
}
