//! Turns values of Terraform's language into a backend's settings.

use crate::backend::Settings;
use crate::config::settings_file;
use crate::json::Value;
use crate::run::BatchError;

/// `settings`, with the members of an object added. A null one is not set.
pub(in crate::run) fn settings_of(object: &Value, mut settings: Settings) -> Settings {
    for (name, value) in object.fields() {
        add(&mut settings, name, value);
    }
    settings
}

fn add(settings: &mut Settings, name: &str, value: &Value) {
    match value {
        Value::Object(members) => {
            for (inner, member) in members {
                add(settings, &format!("{name}.{inner}"), member);
            }
        }
        // A nested block is saved as a list of one object.
        Value::List(items) if matches!(items[..], [Value::Object(_)]) => {
            add(settings, name, &items[0]);
        }
        Value::List(items) => {
            for (index, item) in items.iter().enumerate() {
                add(settings, &format!("{name}.{index}"), item);
            }
        }
        _ => {
            if let Some(text) = value.scalar() {
                settings.set(name, text);
            }
        }
    }
}

/// Adds to `settings` what `terraform init` would for this `-backend-config`: `KEY=VALUE`, or else
/// the name of a file of such lines.
pub fn add_backend_config(settings: &mut Settings, argument: &str) -> Result<(), BatchError> {
    let object = match argument.split_once('=') {
        Some((name, value)) if is_collection(name.trim(), value) => {
            settings_file(argument.as_bytes()).map_err(|_| BatchError::BackendConfig {
                argument: name.to_owned(),
                cause: "the value does not parse; write it as in a backend block".to_owned(),
            })?
        }
        Some((name, value)) => {
            settings.set(name.trim(), value);
            return Ok(());
        }
        None => read_file(argument)?,
    };
    *settings = settings_of(&object, settings.clone());
    Ok(())
}

/// Whether a value is an object or a list. Some settings are text that looks like one.
fn is_collection(name: &str, value: &str) -> bool {
    const TEXTS: [&str; 5] = ["credentials", "key", "password", "policy", "secret"];
    value.starts_with(['{', '[']) && !TEXTS.iter().any(|ending| name.ends_with(ending))
}

fn read_file(path: &str) -> Result<Value<'static>, BatchError> {
    let error = |cause| BatchError::BackendConfig {
        argument: path.to_owned(),
        cause,
    };
    let bytes = std::fs::read(path).map_err(|cause| {
        error(format!(
            "cannot read the file: {cause}; give a file, or KEY=VALUE"
        ))
    })?;
    settings_file(&bytes).map_err(|line| {
        error(format!(
            "line {line} is not KEY = VALUE, with a literal value; correct the file"
        ))
    })
}
