//! Names that are not valid since Terraform 0.12, and new ones to suggest. The objects must be in order.

use foldhash::{HashMap, HashSet};

use crate::diagnostics::{Code, Diagnostic, Fix, message};
use crate::state::{
    Address, ModulePath, ModuleStep, Object, ProviderConfig, Target, is_identifier, is_type_name,
};

/// Suggests names that are valid and not in use.
pub(crate) struct Namer<'s, 'a> {
    objects: &'s [Object<'a>],
    /// Every name of any kind: a suggestion only has to be free, not to be the shortest.
    taken: Option<HashSet<String>>,
    /// One old name gets one new name throughout.
    given: HashMap<String, String>,
}

/// The words of a name, joined into a valid one.
pub(crate) fn valid_name(name: &str) -> String {
    let is_separator = |char: char| !char.is_ascii_alphanumeric() && char != '-' && char != '_';
    let words: Vec<_> = name
        .split(is_separator)
        .filter(|word| !word.is_empty())
        .collect();
    let joined = words.join("_");
    if is_identifier(&joined) {
        joined
    } else {
        format!("_{joined}")
    }
}

fn names_in(objects: &[Object]) -> HashSet<String> {
    let mut names = HashSet::default();
    for object in objects {
        for step in object.address.module.steps() {
            names.insert(step.name.clone());
        }
        names.insert(object.address.name.to_string());
        names.extend(object.provider.alias.clone());
    }
    names
}

impl<'s, 'a> Namer<'s, 'a> {
    pub fn new(objects: &'s [Object<'a>]) -> Self {
        Self {
            objects,
            taken: None,
            given: HashMap::default(),
        }
    }

    fn suggest(&mut self, name: &str) -> String {
        if let Some(given) = self.given.get(name) {
            return given.clone();
        }
        let taken = self.taken.get_or_insert_with(|| names_in(self.objects));
        let stem = valid_name(name);
        let mut free = stem.clone();
        let mut number = self.given.len() + 2;
        while !taken.insert(free.clone()) {
            free = format!("{stem}_{number}");
            number += 1;
        }
        self.given.insert(name.to_owned(), free.clone());
        free
    }

    /// The name itself if it is valid, else a suggestion.
    fn valid(&mut self, name: &str) -> String {
        if is_identifier(name) {
            name.to_owned()
        } else {
            self.suggest(name)
        }
    }

    /// The module under the names that will be suggested for it, since a new address must be valid throughout.
    fn valid_module(&mut self, module: &ModulePath) -> ModulePath {
        let step = |step: &ModuleStep| ModuleStep {
            name: self.valid(&step.name),
            key: step.key.clone(),
        };
        ModulePath::new(module.steps().iter().map(step).collect())
    }

    /// Moves one instance to a resource of its own.
    pub fn split_off(&mut self, address: &Address) -> Fix {
        let key = address.key.to_value();
        let name = self.suggest(&format!(
            "{} {}",
            address.name,
            key.scalar().unwrap_or("only")
        ));
        let new = Address {
            module: self.valid_module(&address.module),
            name: name.into(),
            ..address.resource().owned()
        };
        Fix::Rename {
            old: Target::Instance(address.owned()),
            new: Target::Resource(new),
        }
    }
}

/// The instances of each resource.
pub(crate) fn resources<'s, 'a>(
    objects: &'s [Object<'a>],
) -> impl Iterator<Item = &'s [Object<'a>]> {
    objects.chunk_by(|first, next| first.address.same_resource(&next.address))
}

/// One error for each module, resource and provider alias whose name is not valid.
pub(crate) fn invalid_names(objects: &[Object]) -> Vec<Diagnostic> {
    let mut check = NameCheck {
        namer: Namer::new(objects),
        modules: HashSet::default(),
        diagnostics: Vec::new(),
    };
    // The modules of neighbours are mostly the same, and so are those of their providers.
    let root = ModulePath::default();
    let mut last_modules = [&root; 2];
    for resource in resources(objects) {
        let first = &resource[0];
        let modules = [&first.address.module, &first.provider.module];
        for (module, last) in modules.into_iter().zip(last_modules) {
            if module != last {
                check.module(module);
            }
        }
        last_modules = modules;
        check.resource(&first.address);
        for run in resource.chunk_by(|first, next| first.provider == next.provider) {
            check.alias(&run[0].provider, &first.address);
        }
    }
    check.diagnostics
}

struct NameCheck<'s, 'a> {
    namer: Namer<'s, 'a>,
    /// Those that have been reported.
    modules: HashSet<ModulePath>,
    diagnostics: Vec<Diagnostic>,
}

fn invalid(what: &'static str, old: Target, new: Target) -> Diagnostic {
    let message = message!(
        "this {} is not valid since Terraform 0.12; choose a new one, here and in the configuration",
        what
    );
    Diagnostic::new(Code::InvalidName, message)
        .at(&old)
        .fix(Fix::Rename { old, new })
}

impl NameCheck<'_, '_> {
    fn module(&mut self, module: &ModulePath) {
        for (depth, step) in module.steps().iter().enumerate() {
            if is_identifier(&step.name) {
                continue;
            }
            let old = module.ancestor(depth + 1).unkeyed();
            if self.modules.insert(old.clone()) {
                let new = self.namer.valid_module(&old);
                self.diagnostics.push(invalid(
                    "module name",
                    Target::Module(old),
                    Target::Module(new),
                ));
            }
        }
    }

    fn resource(&mut self, address: &Address) {
        let has_valid_type = is_type_name(&address.resource_type);
        if has_valid_type && is_identifier(&address.name) {
            return;
        }
        let old = address.resource().owned();
        let mut new = old.clone();
        new.module = self.namer.valid_module(&old.module);
        new.name = self.namer.valid(&old.name).into();
        if !has_valid_type {
            new.resource_type = "TYPE".into();
        }
        let what = if has_valid_type {
            "resource name"
        } else {
            "resource type"
        };
        self.diagnostics
            .push(invalid(what, Target::Resource(old), Target::Resource(new)));
    }

    fn alias(&mut self, provider: &ProviderConfig, user: &Address) {
        let Some(alias) = &provider.alias else {
            return;
        };
        if is_identifier(alias) {
            return;
        }
        let new = Target::Provider {
            module: self.namer.valid_module(&provider.module),
            name: provider.name.clone(),
            alias: Some(self.namer.suggest(alias)),
        };
        self.diagnostics
            .push(invalid("provider alias", provider.target(), new).at(&user.resource()));
    }
}
