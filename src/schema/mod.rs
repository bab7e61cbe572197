//! Resource schemas, and typing a flat map by one.

pub(crate) mod convert;
mod equality;
pub(crate) mod faults;
mod finder;
pub(crate) mod flatten;
mod infer;
mod scalar;
mod set_order;
pub(crate) mod table;
mod text;
pub(crate) mod typing;

pub(crate) use equality::{is_same, may_stand_for, meaning};
pub(crate) use infer::{infer, infer_entries};
pub(crate) use scalar::{parse_bool, plain_number};

use crate::json::{Text, Value, names};
use crate::path::AttributePath;

/// The schema of one resource type or data source.
#[derive(Clone, Debug, PartialEq)]
pub struct Schema {
    /// The version that objects of this schema are stored with.
    pub version: u64,
    /// An object type: the attributes and blocks.
    pub body: Type,
}

/// The type of a value.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Type {
    String,
    Number,
    Bool,
    /// Any type, stored beside the value.
    Dynamic,
    List(Box<Type>),
    Set(Box<Type>),
    Map(Box<Type>),
    /// Fields, sorted by name.
    Object(Vec<Field>),
}

/// An attribute or a nested block.
#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    /// Its name.
    pub name: Text<'static>,
    /// Its type.
    pub ty: Type,
    /// Whether it is a block. An absent list of blocks is empty, where an attribute is null.
    pub block: bool,
    /// Whether the provider marks it as sensitive.
    pub sensitive: bool,
    /// Who gives it its value. Bundled schemas do not record this.
    pub role: Role,
}

/// Who gives an attribute its value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    /// The configuration must.
    Required,
    /// The configuration may.
    #[default]
    Optional,
    /// The configuration may; otherwise the provider does.
    Either,
    /// Only the provider.
    Computed,
}

impl Field {
    /// An optional attribute.
    pub fn new(name: impl Into<Text<'static>>, ty: Type) -> Self {
        Self {
            name: name.into(),
            ty,
            block: false,
            sensitive: false,
            role: Role::Optional,
        }
    }

    /// What stands for it where nothing is stored.
    pub fn absent(&self) -> Value<'static> {
        if self.block && self.ty.is_sequence() {
            Value::List(Vec::new())
        } else {
            Value::Null
        }
    }
}

impl Type {
    /// An object of these fields, in any order.
    pub fn object(mut fields: Vec<Field>) -> Self {
        fields.sort_by(|first, next| first.name.cmp(&next.name));
        Self::Object(fields)
    }

    /// Reads a type expression of Terraform's JSON, such as `["list", "string"]`.
    pub fn from_expression(expression: &Value) -> Option<Self> {
        let [name, inner, ..] = expression.items() else {
            return Self::named(expression.as_str()?, None);
        };
        let name = name.as_str()?;
        if name != "object" {
            return Self::named(name, Self::from_expression(inner));
        }
        let mut fields = Vec::new();
        for (name, ty) in inner.fields() {
            fields.push(Field::new(name.to_string(), Self::from_expression(ty)?));
        }
        Some(Self::object(fields))
    }

    /// The scalar type of this name, or the collection of `element`. Terraform's names for the ways
    /// in which blocks nest are known too.
    pub fn named(name: &str, element: Option<Self>) -> Option<Self> {
        Some(match name {
            "string" => Self::String,
            "number" => Self::Number,
            "bool" => Self::Bool,
            "dynamic" => Self::Dynamic,
            "list" => Self::List(element?.into()),
            "set" => Self::Set(element?.into()),
            "map" => Self::Map(element?.into()),
            "single" | "group" => element?,
            _ => return None,
        })
    }

    /// Whether this is a list or a set.
    pub fn is_sequence(&self) -> bool {
        matches!(self, Self::List(_) | Self::Set(_))
    }

    /// The element type of a list, set or map.
    pub fn element(&self) -> Option<&Self> {
        match self {
            Self::List(element) | Self::Set(element) | Self::Map(element) => Some(element),
            _ => None,
        }
    }

    /// The fields of an object, or of the objects in a collection.
    pub fn fields(&self) -> &[Field] {
        match self {
            Self::Object(fields) => fields,
            _ => self.element().map_or(&[], Self::fields),
        }
    }

    /// The field of that name, among [`Self::fields`].
    pub fn field(&self, name: &str) -> Option<&Field> {
        let fields = self.fields();
        let position = names::position(fields, name, |field| &field.name)?;
        Some(&fields[position])
    }

    /// The type of a collection's elements, or of an object's field of this name.
    fn member(&self, name: &str) -> Option<&Self> {
        match self.element() {
            Some(element) => Some(element),
            None => Some(&self.field(name)?.ty),
        }
    }

    /// The field at a dotted path. Indexes in the path are passed over.
    pub(crate) fn field_at(&self, path: &AttributePath) -> Option<&Field> {
        let mut names = path.names();
        let first = self.field(names.next()?)?;
        names.try_fold(first, |field, name| field.ty.field(name))
    }

    /// Every field at every depth, with its path, parents first.
    #[cfg(feature = "tables")]
    pub(crate) fn paths(&self) -> Vec<(AttributePath<'static>, &Field)> {
        let mut paths = Vec::new();
        self.collect_paths(&AttributePath::ROOT, &mut paths);
        paths
    }

    #[cfg(feature = "tables")]
    fn collect_paths<'t>(
        &'t self,
        parent: &AttributePath,
        paths: &mut Vec<(AttributePath<'static>, &'t Field)>,
    ) {
        for field in self.fields() {
            let path = parent.child(&field.name);
            paths.push((path.clone(), field));
            field.ty.collect_paths(&path, paths);
        }
    }

    /// The sets of blocks that hold any of these paths.
    pub(crate) fn sets_around(&self, paths: &[AttributePath]) -> Vec<AttributePath<'static>> {
        let mut sets = Vec::new();
        for path in paths {
            let mut block = AttributePath::ROOT;
            for name in path.parent().names() {
                block = block.child(name);
                let is_set = self
                    .field_at(&block)
                    .is_some_and(|field| matches!(field.ty, Type::Set(_)));
                if is_set && !sets.contains(&block) {
                    sets.push(block.clone());
                }
            }
        }
        sets
    }

    /// The paths of the sensitive fields.
    pub(crate) fn sensitive_paths(&self) -> Vec<AttributePath<'static>> {
        let mut paths = Vec::new();
        for field in self.fields() {
            let path = AttributePath::from(&*field.name);
            if field.sensitive {
                paths.push(path.owned());
            } else {
                let inner = field.ty.sensitive_paths();
                paths.extend(inner.iter().map(|inner| path.child(inner.as_str())));
            }
        }
        paths
    }
}
