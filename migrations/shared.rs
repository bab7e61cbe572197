//! Edits that the steps of several providers make.

use crate::flatmap::UNKNOWN;
use crate::hash::{Element, Era, SdkType, crc};
use crate::path::is_index;
use crate::provider::{Draft, StateIndex, Stop};
use crate::schema::{parse_bool, plain_number};

pub(super) type StepResult = Result<(), Stop>;

/// The step of a version that was raised with no change to the data.
pub(super) fn nothing(_: &mut Draft, _: &StateIndex) -> StepResult {
    Ok(())
}

pub(super) fn set(object: &mut Draft, key: &str, constant: &'static str) -> StepResult {
    object.set(key, constant);
    Ok(())
}

pub(super) fn set_id(object: &mut Draft, id: String) -> StepResult {
    object.set_public("id", id);
    Ok(())
}

/// The parts of a new id. Providers read a missing one as `""`, and build an id that names nothing.
pub(super) fn id_parts<const N: usize>(
    object: &Draft,
    names: [&'static str; N],
) -> Result<[String; N], Stop> {
    for name in names {
        if object.is_blank(name) || object.text(name).contains(UNKNOWN) {
            return Err(Stop::IdPartMissing(name));
        }
    }
    Ok(names.map(|name| object.text(name)))
}

/// Makes the id of these attributes, joined by slashes.
pub(super) fn join_id<const N: usize>(object: &mut Draft, names: [&'static str; N]) -> StepResult {
    set_id(object, id_parts(object, names)?.join("/"))
}

/// Moves a value if there is one. An empty one is dropped.
pub(super) fn move_if_set(object: &mut Draft, from: &str, to: &str) {
    if object.is_blank(from) {
        object.remove(from)
    } else {
        object.rename(from, to)
    }
}

/// The members of a list or set of blocks, which must have no field but these.
pub(super) fn blocks(object: &Draft, path: &str, fields: &[&str]) -> Result<Vec<String>, Stop> {
    for key in object.keys(path) {
        let field = key.split('.').nth(1);
        let is_known = field.is_some_and(|field| fields.contains(&field));
        if !is_known && key != "#" {
            let problem = "is not a field that this version had";
            return Err(Stop::damaged(format!("{path}.{key}"), problem));
        }
    }
    Ok(object.members(path))
}

/// The value of a member of a list or set of strings.
pub(super) fn string_member<'o>(object: &'o Draft, member: &str) -> Result<&'o str, Stop> {
    let is_under_an_index = member.rsplit('.').next().is_some_and(is_index);
    match object.get(member) {
        Some(value) if is_under_an_index => Ok(value),
        _ => Err(Stop::damaged(member, "is not a string under an index")),
    }
}

/// Turns a list of strings into a set. `hashed` gives the text whose checksum is a member's key.
pub(super) fn list_to_set(
    object: &mut Draft,
    path: &str,
    hashed: impl Fn(&str) -> String,
) -> StepResult {
    let mut keys = SetKeys::default();
    let mut moves = Vec::new();
    for member in object.members(path) {
        let key = keys.of(&hashed(string_member(object, &member)?));
        moves.push((member, format!("{path}.{key}")));
    }
    object.rename_all(moves);
    Ok(())
}

/// Gives out the keys of one set.
#[derive(Default)]
pub(super) struct SetKeys(foldhash::HashMap<u32, String>);

impl SetKeys {
    /// The checksum of a member's text. If another text has that checksum, the next free key:
    /// members that differ must not merge.
    pub fn of(&mut self, text: &str) -> u32 {
        let mut key = crc(text);
        while self.0.entry(key).or_insert_with(|| text.to_owned()) != text {
            key = key.wrapping_add(1);
        }
        key
    }
}

/// Moves these members to the indexes 0, 1, 2 of a list.
pub(super) fn number(object: &mut Draft, path: &str, members: Vec<String>) {
    object.rename_all(
        members
            .into_iter()
            .enumerate()
            .map(|(index, member)| (member, format!("{path}.{index}"))),
    );
}

/// Gives a member every field, as the SDK does when it writes one back: absent ones get their zero value.
pub(super) fn refill(object: &mut Draft, member: &str, fields: &[(&str, SdkType)]) -> StepResult {
    for (name, sdk_type) in fields {
        let key = format!("{member}.{name}");
        match (sdk_type, &*object.text(&key)) {
            (SdkType::String, _) => object.set_default(&key, ""),
            (SdkType::Int, "") => object.set(&key, "0"),
            (SdkType::Int, text) => {
                if plain_number(text).is_none() {
                    return Err(Stop::damaged(&key, "is not a number"));
                }
            }
            (SdkType::Bool, "") => object.set(&key, "false"),
            (SdkType::Bool, text) => {
                let truth =
                    parse_bool(text).ok_or_else(|| Stop::damaged(&key, "is not a boolean"))?;
                object.set(&key, if truth { "true" } else { "false" });
            }
            _ => object.set_default(&format!("{key}.#"), "0"),
        }
    }
    Ok(())
}

/// Refills each member of a set, and gives it the key that the default hash makes of it.
pub(super) fn rehash(
    object: &mut Draft,
    path: &str,
    fields: &'static [(&'static str, SdkType)],
) -> StepResult {
    let mut moves = Vec::new();
    let mut keys = SetKeys::default();
    for member in object.members(path) {
        refill(object, &member, fields)?;
        let copy = object.extract(&member);
        let mut text = String::new();
        let written =
            SdkType::Object(fields).write_element(Element::of(&copy), Era::Tf(0, 9, 11), &mut text);
        written.map_err(|field| {
            Stop::damaged(format!("{member}.{}", field.0), "is not of its type")
        })?;
        moves.push((member, format!("{path}.{}", keys.of(&text))));
    }
    object.rename_all(moves);
    object.set_default(&format!("{path}.#"), "0");
    Ok(())
}

/// Turns a list of maps into one map. Where two have one key, providers let a random one win.
pub(super) fn merge_maps(object: &mut Draft, path: &str) -> StepResult {
    let mut sources = foldhash::HashMap::<String, String>::default();
    for key in object.keys(path) {
        let from = format!("{path}.{key}");
        let name = match key.split_once('.') {
            Some((index, name)) if is_index(index) => name,
            _ if key == "#" => "#",
            _ => continue,
        };
        if name == "#" || name == "%" {
            object.remove(&from);
        } else if let Some(other) = sources.insert(format!("{path}.{name}"), from.clone()) {
            if object.get(&other) != object.get(&from) {
                return Err(Stop::damaged(
                    from,
                    "is in two of the maps, with different values",
                ));
            }
            object.remove(&other);
        }
    }
    if !sources.is_empty() {
        object.set_default(&format!("{path}.%"), "0");
    }
    object.rename_leaves(sources.into_iter().map(|(to, from)| (from, to)));
    Ok(())
}
