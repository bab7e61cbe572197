//! Tells the formats, and the files that are no state, apart.

use std::borrow::Cow;
use std::cell::OnceCell;

use serde::de::IgnoredAny;

use super::{ReadError, State, explain_wrapping, format0, format4, legacy};
use crate::json::read::{self, JsonError, Members, Str};
use crate::json::record::{record, respell_fields};
use crate::json::{Value, split};
use crate::limits::MAX_BYTES;
use crate::parallel;

/// Bytes as text: UTF-8, or what a byte-order mark says.
pub(crate) fn text_of(bytes: &[u8]) -> Result<Cow<'_, str>, ReadError> {
    if bytes.len() as u64 > MAX_BYTES {
        return Err(ReadError::TooLarge);
    }
    if bytes.starts_with(b"PK\x03\x04") {
        return Err(ReadError::Archive);
    }
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    // UTF-16 without a mark is valid UTF-8 in which every other byte is zero.
    let has_zero = text.bytes().take(4).any(|byte| byte == 0);
    if malformed || has_zero {
        return Err(ReadError::Encoding);
    }
    Ok(text)
}

/// The input, ready to be borrowed from.
pub(crate) enum Input<'b> {
    /// The gob stream of format 0.
    Gob(&'b [u8]),
    /// The text, and a place for the little of it that is copied to parse a large one.
    Json(Cow<'b, str>, OnceCell<String>),
}

impl<'b> Input<'b> {
    pub fn new(bytes: &'b [u8]) -> Result<Self, ReadError> {
        match bytes.strip_prefix(b"tfstate\x01") {
            Some(stream) if bytes.len() as u64 <= MAX_BYTES => Ok(Self::Gob(stream)),
            _ => text_of(bytes).map(|text| Self::Json(text, OnceCell::new())),
        }
    }

    /// The state, or `None` for an empty file, which Terraform takes as no state.
    pub fn decode(&self) -> Result<Option<State<'_>>, ReadError> {
        match self {
            Self::Gob(stream) => format0::decode(stream).map(Some),
            Self::Json(text, _) if text.trim_start().is_empty() => Ok(None),
            Self::Json(text, outline) => decode_json(text, outline).map(Some),
        }
    }
}

record! {
    /// The top level of formats 1 to 4 at once, so that one pass serves in any key order.
    pub(super) struct Document<'a> {
        "version" => version: Value<'a>,
        "terraform_version" => terraform_version: Str<'a>,
        "serial" => serial: Option<u64>,
        "lineage" => lineage: Str<'a>,
        "modules" => modules: Vec<legacy::ReadModule<'a>>,
        "outputs" => outputs: Members<'a, format4::StoredOutput<'a>>,
        "resources" => resources: Vec<format4::Resource<'a>>,
    }
}

record! {
    /// The top level of any JSON object, read without the bulk of a state or plan.
    struct Header<'a> {
        "version" => version: Value<'a>,
        "serial" => serial: u64,
        "lineage" => lineage: Str<'a>,
        "modules" => _modules: IgnoredAny,
        "outputs" => _outputs: IgnoredAny,
        "resources" => _resources: IgnoredAny,
        "format_version" => format_version: Option<IgnoredAny>,
        "planned_values" => planned_values: Option<IgnoredAny>,
        "encrypted_data" => encrypted_data: Option<IgnoredAny>,
    }
}

/// The members of a state that are only passed on.
const OTHER_SECTIONS: [&str; 3] = ["backend", "check_results", "remote"];

impl Document<'_> {
    /// Whether more than its `version` shows this to be a state. Many other files have that field.
    fn is_state(&self) -> bool {
        let has_module = self.modules.iter().any(legacy::ReadModule::is_recognized);
        if has_module || self.has_format4_content() {
            return true;
        }
        if self.serial.is_none() {
            return false;
        }
        let is_known = |name: &str| OTHER_SECTIONS.contains(&name);
        let has_only_known_sections =
            self.modules.is_empty() && self.rest.iter().all(|(name, _)| is_known(name));
        !self.lineage.0.is_empty() || has_only_known_sections
    }

    fn has_format4_content(&self) -> bool {
        !self.resources.is_empty() || !self.outputs.0.is_empty()
    }
}

fn format_of(version: &Value) -> Result<u8, ReadError> {
    let Value::Number(number) = version else {
        return Err(ReadError::NotAState);
    };
    match number.parse() {
        Ok(format @ 1..=4) => Ok(format as u8),
        Ok(format @ 5..) => Err(ReadError::FutureFormat(format)),
        _ => Err(ReadError::NotAState),
    }
}

/// What a JSON document is, if it is no state of a known format.
fn classify_non_state(text: &str) -> Option<ReadError> {
    if !text.trim_start().starts_with('{') {
        return Some(ReadError::NotAState);
    }
    let header: Header = serde_json::from_str(text).ok()?;
    if header.encrypted_data.is_some() {
        Some(ReadError::Encrypted)
    } else if header.planned_values.is_some() {
        Some(ReadError::Plan)
    } else if header.format_version.is_some() {
        Some(ReadError::Shown)
    } else {
        format_of(&header.version).err()
    }
}

/// A large document, parsed on all cores. `outline` is where its text without the long list is kept.
fn parse_in_pieces<'a>(text: &'a str, outline: &'a OnceCell<String>) -> Option<Document<'a>> {
    let parse_outline = |text| serde_json::from_str::<Document>(outline.get_or_init(|| text)).ok();
    if let Some(modules) = split::list(text, "modules", legacy::large_module) {
        let mut document = parse_outline(modules.outline)?;
        document.modules = parallel::joined(modules.pieces);
        return Some(document);
    }
    let resources = split::list(text, "resources", |_| None)?;
    let mut document = parse_outline(resources.outline)?;
    document.resources = parallel::joined(resources.pieces);
    Some(document)
}

fn parse<'a>(text: &'a str, outline: &'a OnceCell<String>) -> Result<Document<'a>, ReadError> {
    if let Some(document) = parse_in_pieces(text, outline) {
        return Ok(document);
    }
    read::document(text).map_err(|error| {
        let known_cause = match error {
            JsonError::Shape { .. } => {
                explain_wrapping(text, "version").or_else(|| classify_non_state(text))
            }
            _ => explain_wrapping(text, "version"),
        };
        known_cause.unwrap_or(ReadError::Json(error))
    })
}

fn decode_json<'a>(text: &'a str, outline: &'a OnceCell<String>) -> Result<State<'a>, ReadError> {
    let mut document = parse(text, outline)?;
    let format =
        format_of(&document.version).map_err(|error| classify_non_state(text).unwrap_or(error))?;
    respell_fields(&mut document.rest, &OTHER_SECTIONS)
        .map_err(|cause| ReadError::damaged("the top level", cause))?;
    let is_state = document.is_state();
    let state = read_content(document, format)?;

    let has_backend = state
        .rest
        .iter()
        .any(|(name, value)| name == "backend" && !value.is_null());
    if has_backend && state.objects.is_empty() && state.outputs.is_empty() {
        return Err(ReadError::BackendStub);
    }
    if !is_state {
        return Err(ReadError::NotAState);
    }
    if format < 4 && state.objects.is_empty() && state.is_stamped_after_0_11() {
        return Err(ReadError::EmptiedByPull);
    }
    Ok(state)
}

fn read_content(document: Document<'_>, format: u8) -> Result<State<'_>, ReadError> {
    let serial = document.serial.unwrap_or_default();
    if serial == u64::MAX {
        return Err(ReadError::damaged(
            "serial",
            "the number cannot go any higher",
        ));
    }
    let has_other_content = match format {
        4 => !document.modules.is_empty(),
        _ => document.has_format4_content(),
    };
    if has_other_content {
        let cause = format!("it says format {format}, but the content is of another");
        return Err(ReadError::damaged("version", cause));
    }
    let mut state = State {
        format,
        terraform_version: document.terraform_version.0,
        serial,
        lineage: document.lineage.0,
        rest: document.rest,
        ..State::default()
    };
    match format {
        4 => format4::read(&mut state, document.outputs, document.resources)?,
        _ => legacy::read(&mut state, document.modules)?,
    }
    Ok(state)
}

/// The serial and lineage of a state; 0 and `""` where the bytes have none.
pub fn identify(bytes: &[u8]) -> (u64, String) {
    let text = text_of(bytes).unwrap_or_default();
    let header: Header = serde_json::from_str(&text).unwrap_or_default();
    (header.serial, header.lineage.0.into_owned())
}
