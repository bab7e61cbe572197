//! Go's gob encoding, as far as one state needs it.
//!
//! Counts in the stream never size an allocation: each element takes at least one byte of input,
//! and collections grow as their elements are read.

use std::rc::Rc;

use crate::json::Value;
use crate::limits::MAX_DEPTH;

type Result<T> = std::result::Result<T, &'static str>;

const CUT_SHORT: &str = "the data is cut short";
const BAD_TYPE: &str = "a type definition is malformed";

/// The ids of the types that every stream knows.
const STRING: TypeId = 6;
const INTERFACE: TypeId = 8;

type TypeId = i64;

enum Type<'a> {
    Slice { element: TypeId },
    Map { key: TypeId, element: TypeId },
    Struct(Vec<Field<'a>>),
}

#[derive(Default)]
struct Field<'a> {
    name: &'a str,
    id: TypeId,
}

struct Decoder<'a> {
    input: &'a [u8],
    types: foldhash::HashMap<TypeId, Rc<Type<'a>>>,
}

/// Reads the stream's one value. Structs and maps become objects, and an interface becomes
/// whether it holds anything.
pub fn decode(input: &[u8]) -> Result<Value<'_>> {
    let mut decoder = Decoder {
        input,
        types: Default::default(),
    };
    decoder.uint()?;
    let id = decoder.type_id()?;
    let value = decoder.value(id, 0)?;
    if decoder.input.is_empty() {
        Ok(value)
    } else {
        Err("there is data after the state")
    }
}

impl<'a> Decoder<'a> {
    fn take(&mut self, length: u64) -> Result<&'a [u8]> {
        let length = usize::try_from(length).map_err(|_| CUT_SHORT)?;
        self.input.split_off(..length).ok_or(CUT_SHORT)
    }

    /// One byte below 128, or else the negated number of the bytes that follow, the highest first.
    fn uint(&mut self) -> Result<u64> {
        let first = u64::from(self.take(1)?[0]);
        if first < 128 {
            return Ok(first);
        }
        let length = 256 - first;
        if length > 8 {
            return Err("a number is too long");
        }
        let mut number = 0;
        for byte in self.take(length)? {
            number = (number << 8) | u64::from(*byte);
        }
        Ok(number)
    }

    /// The lowest bit says whether the others are complemented.
    fn int(&mut self) -> Result<i64> {
        let folded = self.uint()?;
        let half = (folded >> 1) as i64;
        Ok(if folded & 1 == 1 { !half } else { half })
    }

    fn bytes(&mut self) -> Result<&'a [u8]> {
        let length = self.uint()?;
        self.take(length)
    }

    fn string(&mut self) -> Result<&'a str> {
        str::from_utf8(self.bytes()?).map_err(|_| "a string is not UTF-8")
    }

    /// Calls `field` with the number of each field that a struct has a value for.
    fn fields(&mut self, mut field: impl FnMut(&mut Self, u64) -> Result<()>) -> Result<()> {
        let mut next = 0u64;
        loop {
            match self.uint()? {
                0 => return Ok(()),
                delta => next = next.checked_add(delta).ok_or(BAD_TYPE)?,
            }
            field(self, next - 1)?;
        }
    }

    /// The id of the value that follows, after any definitions. Each of those ends its message.
    fn type_id(&mut self) -> Result<TypeId> {
        loop {
            let id = self.int()?;
            if id >= 0 {
                return Ok(id);
            }
            self.fields(|this, kind| this.definition(id.wrapping_neg(), kind))?;
            self.uint()?;
        }
    }

    fn name_and_id(&mut self) -> Result<Field<'a>> {
        let mut field = Field::default();
        self.fields(|this, number| {
            match number {
                0 => field.name = this.string()?,
                1 => field.id = this.int()?,
                _ => return Err(BAD_TYPE),
            }
            Ok(())
        })?;
        Ok(field)
    }

    fn definition(&mut self, id: TypeId, kind: u64) -> Result<()> {
        const STRUCT: u64 = 2;
        const MAP: u64 = 3;
        let mut first_id = 0;
        let mut second_id = 0;
        let mut members = Vec::new();
        self.fields(|this, number| {
            match number {
                0 => {
                    // The type's own name is of no use.
                    this.name_and_id()?;
                }
                1 if kind == STRUCT => {
                    for _ in 0..this.uint()? {
                        members.push(this.name_and_id()?);
                    }
                }
                1 => first_id = this.int()?,
                2 => second_id = this.int()?,
                _ => return Err(BAD_TYPE),
            }
            Ok(())
        })?;
        let defined = match kind {
            STRUCT => Type::Struct(members),
            MAP => Type::Map {
                key: first_id,
                element: second_id,
            },
            _ => Type::Slice { element: first_id },
        };
        self.types.insert(id, Rc::new(defined));
        Ok(())
    }

    fn value(&mut self, id: TypeId, depth: usize) -> Result<Value<'a>> {
        if depth > MAX_DEPTH {
            return Err("a value is nested too deeply");
        }
        match id {
            STRING => return self.string().map(Value::string),
            INTERFACE => return self.interface(),
            _ => {}
        }
        let defined = self
            .types
            .get(&id)
            .cloned()
            .ok_or("a value has a type that no state holds")?;
        match &*defined {
            Type::Slice { element } => self.slice(*element, depth + 1),
            Type::Map {
                key: STRING,
                element,
            } => self.map(*element, depth + 1),
            Type::Map { .. } => Err("a map has keys that are not strings"),
            Type::Struct(fields) => self.structure(fields, depth + 1),
        }
    }

    fn interface(&mut self) -> Result<Value<'a>> {
        let type_name = self.bytes()?;
        if type_name.is_empty() {
            return Ok(Value::Null);
        }
        self.type_id()?;
        self.bytes()?;
        Ok(Value::Bool(true))
    }

    fn slice(&mut self, element: TypeId, depth: usize) -> Result<Value<'a>> {
        let mut items = Vec::new();
        for _ in 0..self.uint()? {
            items.push(self.value(element, depth)?);
        }
        Ok(Value::List(items))
    }

    fn map(&mut self, element: TypeId, depth: usize) -> Result<Value<'a>> {
        let mut members = Vec::new();
        for _ in 0..self.uint()? {
            let key = self.string()?;
            members.push((key, self.value(element, depth)?));
        }
        object(members)
    }

    fn structure(&mut self, fields: &[Field<'a>], depth: usize) -> Result<Value<'a>> {
        let mut members = Vec::new();
        self.fields(|this, number| {
            let position = usize::try_from(number).map_err(|_| BAD_TYPE)?;
            let field = fields.get(position).ok_or(BAD_TYPE)?;
            members.push((field.name, this.value(field.id, depth)?));
            Ok(())
        })?;
        object(members)
    }
}

fn object<'a>(members: Vec<(&'a str, Value<'a>)>) -> Result<Value<'a>> {
    let object = Value::object(members);
    let has_distinct_keys = object
        .fields()
        .is_sorted_by(|(first, _), (next, _)| first < next);
    if !has_distinct_keys {
        return Err("a key is given twice");
    }
    Ok(object)
}
