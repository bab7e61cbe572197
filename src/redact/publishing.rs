//! Which stored values may be written into a configuration.

use super::secrets::SensitivePaths;
use super::{Redactor, is_named_like_a_secret};
use crate::catalog::ResourceTypeInfo;
use crate::json::Value;
use crate::path::{AttributePath, each_scalar};
use crate::provider::is_sha1;
use crate::state::Object;

impl Redactor {
    /// Whether no part of a value at a path of this object may be a secret, or a digest of one.
    /// `--show-sensitive` changes nothing here, since a configuration is committed.
    pub fn may_publish(
        &self,
        object: &Object,
        info: &ResourceTypeInfo,
        path: &AttributePath,
        value: &Value,
    ) -> bool {
        let sensitive = SensitivePaths::of(object, &info.secrets);
        let mut is_harmless = true;
        each_scalar(value, path, &mut |path, text| {
            let is_word = ["", "false", "true"].contains(&text);
            let is_suspect = path.names().any(is_named_like_a_secret) && path.last() != "key"
                || self.secrets.are_in(text)
                || is_sha1(text);
            is_harmless &= !sensitive.cover(path) && (is_word || !is_suspect);
        });
        is_harmless
    }

    /// Whether the report holds values that it would otherwise hide.
    pub fn shows_sensitive(&self) -> bool {
        self.shows_all()
    }
}
