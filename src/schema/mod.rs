//! Resource schemas, and typing a flat map by one.

pub(crate) mod convert;
mod infer;
mod scalar;
mod set_order;
pub(crate) mod table;
mod text;
pub(crate) mod typing;

pub use convert::fits;

pub(crate) use infer::{infer, infer_entries};
pub(crate) use scalar::{parse_bool, plain_number};

use crate::json::{Text, Value, compare};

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
        fields.sort_by(|a, b| a.name.cmp(&b.name));
        Self::Object(fields)
    }

    /// Reads a type expression of Terraform's JSON, such as `["list", "string"]`.
    pub fn from_expression(expression: &Value) -> Option<Self> {
        let (name, inner) = match expression.items() {
            [name, inner, ..] => (name.as_str()?, inner),
            _ => (expression.as_str()?, &Value::Null),
        };
        if name != "object" {
            return Self::named(name, Self::from_expression(inner));
        }
        let field = |(name, ty): &(Text, Value)| {
            Some(Field::new(name.to_string(), Self::from_expression(ty)?))
        };
        inner
            .fields()
            .iter()
            .map(field)
            .collect::<Option<_>>()
            .map(Self::object)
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
        fields
            .binary_search_by(|field| compare(&field.name, name))
            .ok()
            .map(|at| &fields[at])
    }

    /// The field at a dotted path. Indexes in the path are passed over.
    pub fn field_at(&self, path: &str) -> Option<&Field> {
        let mut names = crate::flatmap::names(path);
        let first = self.field(names.next()?)?;
        names.try_fold(first, |field, name| field.ty.field(name))
    }

    /// Every field at every depth, with its dotted path, parents first.
    pub fn paths(&self) -> Vec<(String, &Field)> {
        let mut paths = Vec::new();
        for field in self.fields() {
            paths.push((field.name.to_string(), field));
            paths.extend(
                field
                    .ty
                    .paths()
                    .into_iter()
                    .map(|(path, inner)| (format!("{}.{path}", field.name), inner)),
            );
        }
        paths
    }

    /// The paths of the sensitive fields.
    pub fn sensitive_paths(&self) -> Vec<String> {
        let mut paths = Vec::new();
        for field in self.fields() {
            if field.sensitive {
                paths.push(field.name.to_string());
            } else {
                paths.extend(
                    field
                        .ty
                        .sensitive_paths()
                        .iter()
                        .map(|inner| format!("{}.{inner}", field.name)),
                );
            }
        }
        paths
    }
}
