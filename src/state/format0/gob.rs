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

enum Type<'a> {
    Slice(i64),
    Map(i64, i64),
    Struct(Vec<(&'a str, i64)>),
}

struct Decoder<'a> {
    input: &'a [u8],
    types: foldhash::HashMap<i64, Rc<Type<'a>>>,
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
        usize::try_from(length)
            .ok()
            .and_then(|length| self.input.split_off(..length))
            .ok_or(CUT_SHORT)
    }

    fn uint(&mut self) -> Result<u64> {
        match self.take(1)?[0] {
            small @ ..0x80 => Ok(small.into()),
            first @ 0xF8.. => Ok(self
                .take(256 - u64::from(first))?
                .iter()
                .fold(0, |n, byte| n << 8 | u64::from(*byte))),
            _ => Err("a number is too long"),
        }
    }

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
    fn type_id(&mut self) -> Result<i64> {
        loop {
            let id = self.int()?;
            if id >= 0 {
                return Ok(id);
            }
            self.fields(|this, kind| this.definition(id.wrapping_neg(), kind))?;
            self.uint()?;
        }
    }

    fn name_and_id(&mut self) -> Result<(&'a str, i64)> {
        let mut pair = ("", 0);
        self.fields(|this, field| match field {
            0 => this.string().map(|name| pair.0 = name),
            1 => this.int().map(|id| pair.1 = id),
            _ => Err(BAD_TYPE),
        })?;
        Ok(pair)
    }

    fn definition(&mut self, id: i64, kind: u64) -> Result<()> {
        const STRUCT: u64 = 2;
        const MAP: u64 = 3;
        let (mut ids, mut members) = ([0; 2], Vec::new());
        self.fields(|this, field| match field {
            0 => this.name_and_id().map(drop),
            1 if kind == STRUCT => (0..this.uint()?)
                .try_for_each(|_| this.name_and_id().map(|member| members.push(member))),
            1 | 2 => this.int().map(|id| ids[field as usize - 1] = id),
            _ => Err(BAD_TYPE),
        })?;
        let defined = match kind {
            STRUCT => Type::Struct(members),
            MAP => Type::Map(ids[0], ids[1]),
            _ => Type::Slice(ids[0]),
        };
        self.types.insert(id, Rc::new(defined));
        Ok(())
    }

    fn value(&mut self, id: i64, depth: usize) -> Result<Value<'a>> {
        const STRING: i64 = 6;
        const INTERFACE: i64 = 8;
        if depth > MAX_DEPTH {
            return Err("a value is nested too deeply");
        }
        match id {
            STRING => return self.string().map(Value::string),
            INTERFACE if self.bytes()?.is_empty() => return Ok(Value::Null),
            INTERFACE => {
                return self
                    .type_id()
                    .and_then(|_| self.bytes())
                    .map(|_| Value::Bool(true));
            }
            _ => {}
        }
        let (mut items, mut members) = (Vec::new(), Vec::new());
        match &*self
            .types
            .get(&id)
            .cloned()
            .ok_or("a value has a type that no state holds")?
        {
            Type::Slice(element) => {
                (0..self.uint()?).try_for_each(|_| {
                    self.value(*element, depth + 1).map(|item| items.push(item))
                })?;
                return Ok(Value::List(items));
            }
            Type::Map(STRING, element) => {
                for _ in 0..self.uint()? {
                    members.push((self.string()?, self.value(*element, depth + 1)?));
                }
            }
            Type::Map(..) => return Err("a map has keys that are not strings"),
            Type::Struct(fields) => self.fields(|this, field| {
                let (name, id) = usize::try_from(field)
                    .ok()
                    .and_then(|at| fields.get(at))
                    .ok_or(BAD_TYPE)?;
                this.value(*id, depth + 1)
                    .map(|value| members.push((*name, value)))
            })?,
        }
        let object = Value::object(members);
        if object.fields().is_sorted_by(|a, b| a.0 < b.0) {
            Ok(object)
        } else {
            Err("a key is given twice")
        }
    }
}
