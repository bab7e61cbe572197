//! Tells the formats, and the files that are no state, apart.

use std::borrow::Cow;
use std::cell::OnceCell;

use serde::de::IgnoredAny;

use super::{ReadError, State, format0, format4, legacy};
use crate::json::read::{self, JsonError, Members, Str, record};
use crate::json::{Value, split};
use crate::limits::MAX_BYTES;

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
    if malformed || text.bytes().take(4).any(|byte| byte == 0) {
        Err(ReadError::Encoding)
    } else {
        Ok(text)
    }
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
        let has_content = !self.resources.is_empty()
            || !self.outputs.0.is_empty()
            || self.modules.iter().any(legacy::ReadModule::is_recognized);
        let has_only_known_sections = self.modules.is_empty()
            && self
                .rest
                .iter()
                .all(|(name, _)| OTHER_SECTIONS.contains(&&**name));
        let has_lineage = !self.lineage.0.is_empty();
        has_content || self.serial.is_some() && (has_lineage || has_only_known_sections)
    }
}

fn format_of(version: &Value) -> Result<u8, ReadError> {
    match version {
        Value::Number(number) => match number.parse() {
            Ok(format @ 1..=4) => Ok(format as u8),
            Ok(format @ 5..) => Err(ReadError::FutureFormat(format)),
            _ => Err(ReadError::NotAState),
        },
        _ => Err(ReadError::NotAState),
    }
}

/// What a JSON document is, if it is no state of a known format.
fn classify_non_state(text: &str) -> Option<ReadError> {
    if !text.trim_start().starts_with('{') {
        return Some(ReadError::NotAState);
    }
    let header: Header = serde_json::from_str(text).ok()?;
    match header {
        Header {
            encrypted_data: Some(_),
            ..
        } => Some(ReadError::Encrypted),
        Header {
            planned_values: Some(_),
            ..
        } => Some(ReadError::Plan),
        Header {
            format_version: Some(_),
            ..
        } => Some(ReadError::Shown),
        _ => format_of(&header.version).err(),
    }
}

fn in_pieces<'a>(text: &'a str, outline: &'a OnceCell<String>) -> Option<Document<'a>> {
    let rest = |rest| serde_json::from_str::<Document>(outline.get_or_init(|| rest)).ok();
    match split::list(text, "modules") {
        Some((modules, others)) => Some(Document {
            modules,
            ..rest(others)?
        }),
        None => split::list(text, "resources").and_then(|(resources, others)| {
            Some(Document {
                resources,
                ..rest(others)?
            })
        }),
    }
}

fn decode_json<'a>(text: &'a str, outline: &'a OnceCell<String>) -> Result<State<'a>, ReadError> {
    let mut document = in_pieces(text, outline)
        .map_or_else(|| read::document(text), Ok)
        .map_err(|error| match error {
            JsonError::Shape { .. } => classify_non_state(text).unwrap_or(ReadError::Json(error)),
            _ => ReadError::Json(error),
        })?;
    let format =
        format_of(&document.version).map_err(|error| classify_non_state(text).unwrap_or(error))?;
    read::respell_fields(&mut document.rest, &OTHER_SECTIONS)
        .map_err(|cause| ReadError::damaged("the top level", cause))?;
    let is_state = document.is_state();
    let serial = document.serial.unwrap_or_default();
    if serial == u64::MAX {
        return Err(ReadError::damaged(
            "serial",
            "the number cannot go any higher",
        ));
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
        4 if document.modules.is_empty() => {
            format4::read(&mut state, document.outputs, document.resources)?
        }
        1..=3 if document.resources.is_empty() && document.outputs.0.is_empty() => {
            legacy::read(&mut state, document.modules)?;
        }
        _ => {
            return Err(ReadError::damaged(
                "version",
                format!("it says format {format}, but the content is of another"),
            ));
        }
    }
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

/// The serial and lineage of a state; 0 and `""` where the bytes have none.
pub fn identify(bytes: &[u8]) -> (u64, String) {
    let text = text_of(bytes).unwrap_or_default();
    let header: Header = serde_json::from_str(&text).unwrap_or_default();
    (header.serial, header.lineage.0.into_owned())
}
