//! A type and a version on the first line, then `KEY=VALUE` lines, as one object's flat attributes.

use serde_json::json;
use statemig::{Detail, Options, Status, upgrade};

pub fn check(text: &str) {
    let mut lines = text.lines();
    let Some((kind, version)) = lines.next().and_then(|line| line.split_once(' ')) else {
        return;
    };
    let attributes: serde_json::Map<_, _> = lines
        .filter_map(|line| line.split_once('='))
        .map(|(key, value)| (key.into(), json!(value)))
        .collect();
    let object = json!({"id": "1", "attributes": attributes, "meta": {"schema_version": version}});
    let state =
        json!({"version": 3, "modules": [{"resources": {format!("{kind}.x"): {"primary": object}}}]}).to_string();

    let _ = statemig::validate(state.as_bytes());
    let mut options = Options::default();
    options.detail = Detail::Values;
    if let Some(new) = upgrade(state.as_bytes(), &options)
        .ok()
        .and_then(|result| result.state)
    {
        assert_eq!(
            upgrade(&new.to_vec(), &options).unwrap().report.status,
            Status::Current
        );
    }
}
