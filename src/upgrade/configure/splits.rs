//! Keeps under management what an argument used to make, and is a resource of its own now.
//!
//! The patch declares the resource and imports it. An import makes every plan call the cloud, even
//! one with no refresh, so an old state also gets the object itself. Terraform then passes over the import.

use hcl_edit::Span;

use super::draft::Need;
use super::values::has_a_say;
use super::{Wish, leaves_management};
use crate::catalog::{Catalog, ResourceTypeInfo};
use crate::config::literal::{assignments, block};
use crate::config::{BlockName, Item, Module};
use crate::diagnostics::{Code, Diagnostic, Fix, Severity, StateChange, StateLog, message};
use crate::json::Value;
use crate::patch::Addition;
use crate::provider::reviewed::{Move, Split, SplitImport, Template};
use crate::provider::{Answers, Question, StateIndex};
use crate::registry;
use crate::report::spelling::import;
use crate::schema::typing::typed_loosely;
use crate::state::{Address, Attributes, Key, Mode, Object, Quoted};
use crate::upgrade::instance::Instance;
use crate::upgrade::{Format, Options};

/// A resource that one object's argument has become.
struct Offspring<'o> {
    parent: &'o Object<'o>,
    split: &'o Split,
    how: &'o SplitImport,
    address: Address<'static>,
    import_id: String,
    /// Whether the state has it at that address.
    is_in_state: bool,
}

/// The offspring of an object that neither the state has at another address, nor its module declares.
fn offspring<'o>(
    parent: &'o Object,
    info: &'o ResourceTypeInfo,
    module: Option<&Module>,
    index: &StateIndex,
) -> Vec<Offspring<'o>> {
    let of_step = |step: &'o Move| {
        let Move::Split(
            split @ Split {
                import: Some(how), ..
            },
        ) = step
        else {
            return None;
        };
        if parent.attributes.top(split.old.as_str()).is_empty()
            || !has_a_say(parent)
            || !info.refuses(&split.old)
        {
            return None;
        }
        let import_id = fill(how.id, parent)?;
        let address = Address {
            resource_type: split.resource_type.into(),
            ..parent.address.owned()
        };
        let name = BlockName::resource(Mode::Managed, split.resource_type, &address.name);
        let holder = address_in_state(split, how, &import_id, index);
        let is_elsewhere = holder
            .as_ref()
            .is_some_and(|holder| *holder != address.to_string());
        let is_declared = module.is_some_and(|module| module.index_of(name).is_some());
        let is_in_state = holder.is_some();
        (!is_elsewhere && !is_declared).then_some(Offspring {
            parent,
            split,
            how,
            address,
            import_id,
            is_in_state,
        })
    };
    info.reviewed.moves.iter().filter_map(of_step).collect()
}

fn fill(template: Template, object: &Object) -> Option<String> {
    template.fill(|name| Some(object.attributes.top(name).to_owned()))
}

fn address_in_state(
    split: &Split,
    how: &SplitImport,
    import_id: &str,
    index: &StateIndex,
) -> Option<String> {
    let by_import_id = |other: &Object, answers: &mut Answers| {
        if other.address.resource_type == split.resource_type && other.deposed.is_none() {
            let made_id = fill(how.id, other);
            for id in made_id.as_deref().into_iter().chain([other.id()]) {
                answers.emit(&id.to_lowercase(), &other.address.to_string());
            }
        }
    };
    index.unanimous(
        Question::Named(split.resource_type),
        &import_id.to_lowercase(),
        by_import_id,
    )
}

impl Offspring<'_> {
    /// Why a patch cannot declare it beside this block. It follows "because".
    fn obstacle(&self, block: &Item) -> Option<&'static str> {
        let is_single = self.address.module.is_root() && self.address.key == Key::None;
        let of_file = block.obstacle().map(|obstacle| obstacle.in_words());
        of_file.or((!is_single).then_some("the resource is repeated, or in a module"))
    }

    /// What an import would store, as far as the parent shows it. A refresh reads the rest.
    fn object<'a>(&self, of_parent: &ResourceTypeInfo) -> Option<Object<'a>> {
        let stored = match &self.parent.attributes {
            Attributes::Flat(flat) => {
                typed_loosely(flat, of_parent.body(self.parent.schema_version))
            }
            Attributes::Typed(value) => value.owned(),
            Attributes::None => return None,
        };
        let mut value = Value::object([("id", Value::string(self.import_id.clone()))]);
        for (name, from) in &self.how.arguments {
            let member = match *name {
                "id" => Value::string(fill(Template::new(from), self.parent)?),
                _ => stored.get(from).clone(),
            };
            value.insert(*name, member);
        }
        let provider = self.parent.provider.clone();
        let mut object = Object::new(self.address.clone(), provider, Attributes::Typed(value));
        object.exists = true;
        // A type that came after the handover release started at version 0.
        let schema = of_parent
            .provider
            .schema(Mode::Managed, self.split.resource_type);
        object.schema_version = schema.map_or(0, |schema| schema.version);
        object
            .depends_on
            .push(self.parent.address.to_string().into());
        Some(object)
    }

    /// Each argument takes the old block's own expression, or else refers to the old resource.
    fn resource_block(&self, old: &Item, info: &ResourceTypeInfo) -> String {
        let written = |name| {
            let item = old.find(name)?;
            let text = item.place.as_ref()?.file.slice(item.expression()?.span()?);
            let is_one_line = !text.contains('\n');
            is_one_line.then(|| text.to_owned())
        };
        let mut arguments: Vec<_> = written("provider")
            .map(|provider| ("provider", provider))
            .into_iter()
            .collect();
        for (name, from) in self.how.arguments.iter().filter(|(name, _)| *name != "id") {
            let can_refer =
                *from == "id" || old.find(from).is_some() && !info.refuses(&(*from).into());
            let reference = can_refer.then(|| format!("{}.{from}", self.parent.address));
            arguments.extend(written(from).or(reference).map(|text| (*name, text)));
        }
        let header = format!(
            "resource {} {}",
            Quoted(self.split.resource_type),
            Quoted(&self.address.name)
        );
        block(&header, &assignments(&arguments))
    }
}

/// Few types have such a line, and this is much cheaper than to look up all that is known of each.
fn may_have_offspring(object: &Object) -> bool {
    let tables = registry::of(&object.provider).tables;
    object.address.module.is_root()
        && tables.is_some_and(|tables| {
            tables
                .reviewed
                .has_line(&object.address.resource_type, "split")
        })
}

/// Adds the objects that the patch is going to declare.
pub(in crate::upgrade) fn adopt(objects: &mut Vec<Object>, options: &Options, log: &mut StateLog) {
    let Some(configuration) = &options.configuration else {
        return;
    };
    if !options.patch || !objects.iter().any(may_have_offspring) {
        return;
    }
    let root = configuration.root();
    let catalog = Catalog::new(objects, options.additions());
    let index = StateIndex::new(objects);
    let mut adopted = Vec::new();
    for (at, parent) in objects.iter().enumerate() {
        if !parent.exists || !parent.address.module.is_root() {
            continue;
        }
        let info = catalog.info(at);
        for offspring in offspring(parent, info, Some(root), &index) {
            let name = BlockName::resource(
                Mode::Managed,
                &parent.address.resource_type,
                &parent.address.name,
            );
            let block = root
                .block(name)
                .filter(|block| block.find(offspring.split.old.as_str()).is_some());
            if !offspring.is_in_state
                && block.is_some_and(|block| offspring.obstacle(block).is_none())
            {
                adopted.extend(offspring.object(info));
            }
        }
    }
    if adopted.is_empty() {
        return;
    }
    let taken: foldhash::HashSet<_> = objects
        .iter()
        .map(|object| object.address.resource().owned())
        .collect();
    for object in adopted {
        if taken.contains(&object.address) {
            continue;
        }
        let message = message!(
            "an argument of another resource used to manage this, so the state has it as an object of its own now. \
             The patch declares it: apply that before you plan, or the plan destroys it"
        );
        log.report(Diagnostic::new(Code::LeavesManagement, message).at(&object));
        log.record(StateChange::Adopted);
        objects.push(object);
    }
}

/// Wishes for the blocks of an object's offspring, or says how to import them.
pub(in crate::upgrade) fn run(instance: &mut Instance) {
    if instance.context.options.to == Format::Three {
        return;
    }
    let info = instance.info;
    let module = instance.located.map(|located| located.scope.module());
    for offspring in offspring(instance.object, info, module, instance.context.index) {
        keep(instance, &offspring);
    }
}

fn keep(instance: &mut Instance, offspring: &Offspring) {
    let may_publish = instance.may_publish_id(&offspring.import_id);
    let id = may_publish.then(|| offspring.import_id.clone());
    let mut diagnostic = leaves_management(offspring.split).fix(Fix::Import {
        to: offspring.address.clone(),
        id: id.clone(),
    });
    let declared = instance
        .located
        .and_then(|located| located.declaration)
        .map(|declaration| declaration.written);
    let Some(old) = declared.filter(|old| old.find(offspring.split.old.as_str()).is_some()) else {
        // The provider also stored the value where something else had set it.
        let severity = if declared.is_some() {
            Severity::Note
        } else {
            Severity::Warning
        };
        if instance.object.provider.was_legacy() && !offspring.is_in_state {
            instance.log.report(diagnostic.severity(severity));
        }
        return;
    };
    diagnostic.position = old.position();
    let summary = format!("declare `{}`", offspring.address.resource());
    if let Some(why) = offspring.obstacle(old) {
        return instance.log.report(
            Need {
                summary,
                diagnostic,
            }
            .by_hand(why),
        );
    }
    let addition = Addition::Follow(offspring.resource_block(old, instance.info));
    instance.wishes.push(Wish {
        addition,
        summary,
        diagnostic: diagnostic.clone(),
    });

    let severity = if offspring.is_in_state {
        Severity::Note
    } else {
        Severity::Warning
    };
    let diagnostic = diagnostic.severity(severity);
    match id {
        Some(id) => instance.wishes.push(Wish {
            addition: Addition::Follow(import(&offspring.address, Some(&id))),
            summary: format!("import `{}`", offspring.address),
            diagnostic,
        }),
        None => instance.log.report(diagnostic),
    }
}
