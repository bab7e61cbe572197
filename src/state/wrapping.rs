//! What a pipeline or a merge can put around a sound document, so that it is no longer JSON.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::de::IgnoredAny;

use super::ReadError;

/// Why a text is not the document that it holds. `first_key` is how Terraform starts such a document.
pub(crate) fn explain_wrapping(text: &str, first_key: &str) -> Option<ReadError> {
    if let Some(index) = text.lines().position(is_conflict_marker) {
        return Some(ReadError::MergeConflict { line: index + 1 });
    }
    if is_base64_of_a_document(text) {
        return Some(ReadError::Base64);
    }
    among_other_lines(text, first_key)
}

/// No line of JSON can start like this.
fn is_conflict_marker(line: &str) -> bool {
    line.starts_with("<<<<<<<") || line.starts_with(">>>>>>>")
}

fn is_base64_of_a_document(text: &str) -> bool {
    const GZIP: &[u8] = b"\x1f\x8b";
    // Consul and Kubernetes give a stored value like this, with quotes if it was cut from their JSON.
    let text = text.trim().trim_matches('"');
    let is_base64 = |byte: u8| byte.is_ascii_alphanumeric() || b"+/=\r\n".contains(&byte);
    if !text.bytes().all(is_base64) {
        return false;
    }
    let start = text.get(..16).unwrap_or_default();
    match BASE64_STANDARD.decode(start) {
        Ok(bytes) => bytes.starts_with(b"{") || bytes.starts_with(GZIP),
        Err(_) => false,
    }
}

/// Finds a whole document that starts a line, with other text before or after it.
fn among_other_lines(text: &str, first_key: &str) -> Option<ReadError> {
    let quoted_key = format!("\"{first_key}\"");
    let starts_document = |offset: &usize| {
        let starts_line = *offset == 0 || text[..*offset].ends_with('\n');
        starts_line && text[offset + 1..].trim_start().starts_with(&quoted_key)
    };
    let start = memchr::memchr_iter(b'{', text.as_bytes()).find(starts_document)?;
    let mut values = serde_json::Deserializer::from_str(&text[start..]).into_iter::<IgnoredAny>();
    values.next()?.ok()?;
    let end = start + values.byte_offset();

    let before = &text[..start];
    let after = text[end..].trim();
    // A second document is no log line, and nobody can say which of the two counts.
    if after.starts_with('{') && after[1..].trim_start().starts_with(&quoted_key) {
        return None;
    }
    if before.trim().is_empty() && after.is_empty() {
        return None;
    }
    Some(ReadError::LogLines {
        first: before.lines().count() + 1,
        last: text[..end].lines().count(),
    })
}
