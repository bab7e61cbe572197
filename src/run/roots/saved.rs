//! The backend that Terraform last used in a folder, which `init` saves in
//! `.terraform/terraform.tfstate`.

use std::io::ErrorKind;
use std::path::Path;

use super::settings_of;
use crate::backend::Settings;
use crate::json::Value;
use crate::limits::MAX_BYTES;
use crate::state::text_of;

pub(super) const DATA_FOLDER: &str = ".terraform";

pub(super) struct SavedBackend {
    pub backend_type: String,
    /// Those of the block, and those that `-backend-config` gave.
    pub settings: Settings,
}

/// An error does not quote the file, which can hold credentials.
pub(super) fn read(folder: &Path) -> Result<Option<SavedBackend>, String> {
    let path = folder.join(DATA_FOLDER).join("terraform.tfstate");
    let unusable = |why: &str| {
        format!(
            "{}, which says where the state is, {why}; delete it, and run `terraform init` with \
             the release that wrote the state",
            path.display()
        )
    };
    let bytes = match path.metadata() {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(None);
        }
        // To open a pipe would wait for its writer.
        Ok(file) if !file.is_file() || file.len() > MAX_BYTES => {
            return Err(unusable("is no ordinary file"));
        }
        _ => std::fs::read(&path).map_err(|_| unusable("cannot be read"))?,
    };
    let text = text_of(&bytes).map_err(|_| unusable("is damaged"))?;
    if text.trim().is_empty() {
        return Ok(None);
    }
    let document = Value::parse(&text).map_err(|_| unusable("is damaged"))?;

    // `remote` is that of Terraform 0.8 and earlier, and `state_store` that of a provider's store.
    for section in ["backend", "remote", "state_store"] {
        let saved = document.get(section);
        if let Some(name) = saved.get("type").as_str().filter(|name| !name.is_empty()) {
            return Ok(Some(SavedBackend {
                backend_type: name.to_owned(),
                settings: settings_of(saved.get("config"), Settings::of_root_module(folder)),
            }));
        }
    }
    Ok(None)
}
