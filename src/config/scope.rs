//! A module as one chain of calls reaches it, and what its expressions come down to there.

use hcl_edit::expr::{Expression, ObjectKey, Traversal, TraversalOperator, UnaryOperator};
use hcl_edit::template::{Element, Strip, Template};

use super::expressions::{bare, dotted_name, key_name, leading_names};
use super::{BlockName, Configuration, Expr, Item, Module, ModuleId};
use crate::json::Value;
use crate::state::{Key, ModulePath};

/// The work that one value may take. Locals can be written so that each doubles the last.
const MAX_WORK: usize = 1 << 18;
/// The work of one step, against 1 for each byte of text.
const STEP: usize = 64;
const MAX_DEPTH: usize = 64;

#[derive(Clone)]
struct Frame<'c> {
    module: ModuleId,
    /// The block that calls it. The root has none.
    call: Option<&'c Item>,
}

#[derive(Clone)]
pub(crate) struct Scope<'c> {
    configuration: &'c Configuration,
    /// From the root down.
    frames: Vec<Frame<'c>>,
}

/// A provider configuration that exists.
pub(crate) struct Binding {
    /// How many calls its module is from the root.
    pub depth: usize,
    pub alias: Option<String>,
}

impl Configuration {
    /// The module at a path, if it and all that call it are known.
    pub(crate) fn scope(&self, path: &ModulePath) -> Option<Scope<'_>> {
        let mut frames = vec![Frame {
            module: 0,
            call: None,
        }];
        let mut module = self.root();
        for step in path.steps() {
            let id = *module.calls.get(&step.name)?;
            let call = module.block(BlockName::new("module", &step.name, ""));
            frames.push(Frame { module: id, call });
            module = &self.modules[id];
        }
        module.is_known.then_some(Scope {
            configuration: self,
            frames,
        })
    }
}

impl<'c> Scope<'c> {
    pub fn module_id(&self) -> ModuleId {
        self.frames[self.depth()].module
    }

    pub fn module(&self) -> &'c Module {
        self.module_at(self.depth())
    }

    /// This module and those that call it, the nearest first.
    pub fn modules(&self) -> impl Iterator<Item = &'c Module> {
        (0..self.frames.len())
            .rev()
            .map(|depth| self.module_at(depth))
    }

    /// The modules on the way to it, from the root down.
    pub fn module_ids(&self) -> impl Iterator<Item = ModuleId> {
        self.frames.iter().map(|frame| frame.module)
    }

    fn depth(&self) -> usize {
        self.frames.len() - 1
    }

    fn module_at(&self, depth: usize) -> &'c Module {
        &self.configuration.modules[self.frames[depth].module]
    }

    /// The provider configuration that Terraform takes where this module asks for one.
    pub fn bind(&self, name: &str, alias: Option<&str>) -> Option<Binding> {
        let mut name = name.to_owned();
        let mut alias = alias.map(str::to_owned);
        for (depth, frame) in self.frames.iter().enumerate().rev() {
            let wanted = BlockName::new("resource", &name, alias.as_deref().unwrap_or_default());
            if let Some(call) = frame.call
                && let Some(passed) = passed_provider(call, &wanted.dotted())
            {
                let mut parts = passed.splitn(2, '.').map(str::to_owned);
                name = parts.next()?;
                alias = parts.next();
                continue;
            }
            let is_implied = depth == 0 && alias.is_none();
            if is_implied
                || self
                    .module_at(depth)
                    .provider(&name, alias.as_deref())
                    .is_some()
            {
                return Some(Binding { depth, alias });
            }
        }
        None
    }

    /// The value of an argument for one instance of its resource, if that is known.
    pub fn value_of(&self, argument: &Item, key: &Key) -> Option<Value<'static>> {
        match argument.value()? {
            Expr::Source(expression) => self.evaluate(expression, key),
            Expr::Literal(value) => Some(value.clone()),
            Expr::Wrapped { .. } | Expr::Text(_) => None,
        }
    }

    pub fn evaluate(&self, expression: &Expression, key: &Key) -> Option<Value<'static>> {
        let mut evaluation = Evaluation::new(Some(self), key);
        evaluation.expression(expression, self.depth())
    }

    /// The value of `path.module`, unless the module is an installed one.
    pub fn folder(&self) -> Option<String> {
        self.module_folder(self.depth())
    }

    /// `path.module`, which since 0.12 is relative to the root's folder.
    fn module_folder(&self, depth: usize) -> Option<String> {
        let mut parts = Vec::new();
        for frame in &self.frames[1..=depth] {
            let source = frame.call?.find("source")?.expression()?.as_str()?;
            if !super::is_local_source(source) {
                return None;
            }
            for part in source.split('/') {
                match part {
                    "" | "." => {}
                    ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
                    _ => parts.push(part),
                }
            }
        }
        Some(if parts.is_empty() {
            ".".to_owned()
        } else {
            parts.join("/")
        })
    }
}

/// What a call's `providers` gives the module under one name.
fn passed_provider(call: &Item, wanted: &str) -> Option<String> {
    let providers = call.find("providers")?;
    // 0.11 also took a block here.
    if let Some(entry) = providers.find(wanted) {
        return dotted_name(entry.expression()?);
    }
    let mut entries = providers.expression()?.as_object()?.iter();
    let (_, passed) = entries.find(|(key, _)| key_name(key).as_deref() == Some(wanted))?;
    dotted_name(passed.expr())
}

/// The value of an expression that refers to nothing.
pub(crate) fn constant(expression: &Expression) -> Option<Value<'static>> {
    Evaluation::new(None, &Key::None).expression(expression, 0)
}

struct Evaluation<'e> {
    scope: Option<&'e Scope<'e>>,
    key: &'e Key,
    work: usize,
    nesting: usize,
}

/// In each method, `depth` is that of the module which holds the expression.
impl<'e> Evaluation<'e> {
    fn new(scope: Option<&'e Scope<'e>>, key: &'e Key) -> Self {
        Self {
            scope,
            key,
            work: 0,
            nesting: 0,
        }
    }

    fn spend(&mut self, work: usize) -> Option<()> {
        self.work += work;
        (self.work <= MAX_WORK && self.nesting <= MAX_DEPTH).then_some(())
    }

    fn expression(&mut self, expression: &Expression, depth: usize) -> Option<Value<'static>> {
        self.spend(STEP)?;
        self.nesting += 1;
        let value = self.by_form(bare(expression), depth);
        self.nesting -= 1;
        value
    }

    fn by_form(&mut self, expression: &Expression, depth: usize) -> Option<Value<'static>> {
        Some(match expression {
            Expression::Null(_) => Value::Null,
            Expression::Bool(truth) => Value::Bool(*truth.value()),
            Expression::Number(number) => Value::Number(number.value().to_string().into()),
            Expression::String(text) => {
                self.spend(text.len())?;
                Value::string(text.value().clone())
            }
            Expression::StringTemplate(template) => self.template(template, depth)?,
            Expression::HeredocTemplate(heredoc) => self.template(&heredoc.template, depth)?,
            Expression::Array(elements) => {
                let items = elements
                    .iter()
                    .map(|element| self.expression(element, depth));
                Value::List(items.collect::<Option<_>>()?)
            }
            Expression::Object(members) => {
                let mut object = Value::Object(Vec::new());
                for (key, member) in members.iter() {
                    let name = match key {
                        ObjectKey::Ident(name) => name.as_str().to_owned(),
                        ObjectKey::Expression(key) => {
                            self.expression(key, depth)?.scalar()?.to_owned()
                        }
                    };
                    object.insert(name, self.expression(member.expr(), depth)?);
                }
                object
            }
            Expression::UnaryOp(operation) if *operation.operator.value() == UnaryOperator::Neg => {
                Value::Number(format!("-{}", operation.expr.as_number()?).into())
            }
            Expression::Traversal(traversal) => self.traversal(traversal, depth)?,
            _ => return None,
        })
    }

    fn template(&mut self, template: &Template, depth: usize) -> Option<Value<'static>> {
        let mut text = String::new();
        for element in template.iter() {
            match element {
                Element::Literal(literal) => {
                    self.spend(literal.len())?;
                    text.push_str(literal);
                }
                Element::Interpolation(inner) if inner.strip == Strip::None => {
                    text.push_str(self.expression(&inner.expr, depth)?.scalar()?);
                }
                _ => return None,
            }
        }
        Some(Value::string(text))
    }

    fn traversal(&mut self, traversal: &Traversal, depth: usize) -> Option<Value<'static>> {
        let mut names = leading_names(traversal);
        let mut operators = &traversal.operators[..];
        let mut value = match names.next() {
            Some(kind) => {
                let named = self.named(kind, names.next()?, depth)?;
                operators = &operators[1..];
                named
            }
            None => self.expression(&traversal.expr, depth)?,
        };
        for operator in operators {
            let step = match operator.value() {
                TraversalOperator::GetAttr(name) => name.as_str().to_owned(),
                TraversalOperator::Index(index) => {
                    self.expression(index, depth)?.scalar()?.to_owned()
                }
                TraversalOperator::LegacyIndex(index) => index.value().to_string(),
                _ => return None,
            };
            value = value.member(&step).clone();
            if value.is_null() {
                return None;
            }
        }
        Some(value)
    }

    fn named(&mut self, kind: &str, name: &str, depth: usize) -> Option<Value<'static>> {
        let scope = self.scope?;
        match (kind, name, self.key) {
            ("var", ..) => self.variable(name, depth),
            ("local", ..) => {
                self.expression(scope.module_at(depth).local(name)?.expression()?, depth)
            }
            ("path", "module", _) => scope.module_folder(depth).map(Value::string),
            ("path", "root", _) => Some(Value::string(".")),
            ("count", "index", Key::Index(_)) if depth == scope.depth() => {
                Some(self.key.to_value().owned())
            }
            _ => None,
        }
    }

    fn variable(&mut self, name: &str, depth: usize) -> Option<Value<'static>> {
        let scope = self.scope?;
        let declaration = scope
            .module_at(depth)
            .block(BlockName::new("variable", name, ""))?;
        // Nothing is concluded from a secret, so that no report can come to show it.
        let sensitive = declaration.find("sensitive").and_then(Item::expression);
        if sensitive.is_some_and(|sensitive| sensitive.as_bool() != Some(false)) {
            return None;
        }
        let given = match scope.frames[depth].call {
            Some(call) => call.find(name),
            None => scope.configuration.variables.as_ref()?.get(name),
        };
        match given {
            Some(given) => self.expression(given.expression()?, depth.saturating_sub(1)),
            None => self.expression(declaration.find("default")?.expression()?, depth),
        }
    }
}
