//! `--plugin-dir` with providers that misbehave. `tests/real` has the real ones.

use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process, test_kill_process};
use statemig::plugin::PluginDir;
use statemig::schema::{Field, Schema, Type};
use statemig::{Code, Mode, PluginError, PluginSet, ProviderPlugin, RawState, Source, Value};

use crate::support::*;

fn state() -> Vec<u8> {
    legacy(
        json!({"null_resource.x": entry(0, json!({"id": "1", "triggers.%": "1", "triggers.token": "Hunter2 two"}))}),
    )
}

/// A folder with a state, and a script in the place of the null provider.
fn with_script(body: &str) -> Folder {
    let folder = Folder::with(&state());
    folder.script(
        &format!(
            "mirror/registry.terraform.io/hashicorp/null/3.3.0/{}/terraform-provider-null",
            platform()
        ),
        &format!("cd {:?}\n{body}", folder.path("")),
    );
    folder
}

/// It leaves a child of its own, as a wrapper script would.
const HANGS: &str = "sleep 600 & echo $$ $! >pids.new; mv pids.new pids; wait";

fn assert_stopped(folder: &Folder) {
    for pid in String::from_utf8(folder.read("pids"))
        .unwrap()
        .split_whitespace()
    {
        // An orphan that has been killed stays in the process table until something reaps it.
        let is_dead = || {
            std::fs::read_to_string(format!("/proc/{pid}/stat"))
                .is_ok_and(|stat| stat.contains(") Z "))
        };
        eventually(|| {
            test_kill_process(Pid::from_raw(pid.parse().unwrap()).unwrap()).is_err() || is_dead()
        });
    }
}

#[test]
fn a_provider_runs_only_with_the_flag_and_sees_no_credentials() {
    let folder = with_script("env >environment; exit 2");
    folder
        .statemig("upgrade terraform.tfstate --dry-run")
        .exits(0);
    assert!(!folder.path("environment").exists());

    let mut command = folder.command(BINARY, "upgrade terraform.tfstate --plugin-dir mirror");
    Run::of(
        command.envs([("AWS_SECRET_ACCESS_KEY", "hunter2"), ("HOME", "/hunter2")]),
        b"",
    )
    .exits(0)
    .says("plugin-failed")
    .says("it crashed");
    assert!(
        !String::from_utf8(folder.read("environment"))
            .unwrap()
            .contains("hunter2")
    );
    assert!(folder.state() == upgrade(&state(), "").bytes);
}

#[test]
fn a_provider_that_hangs_is_stopped_and_the_run_goes_on() {
    let folder = with_script(HANGS);
    let mut options = options("");
    options.plugins = Some(Arc::new(
        PluginDir::open(&folder.path("mirror"), Duration::from_secs(2)).unwrap(),
    ));
    let result = upgrade_with(&state(), &options);
    assert!(
        result.findings(Code::PluginFailed)[0]
            .message
            .contains("it hung")
            && result.bytes == upgrade(&state(), "").bytes
    );
    assert_stopped(&folder);
}

#[test]
fn ctrl_c_stops_the_provider_and_writes_nothing() {
    let folder = with_script(HANGS);
    let mut child = folder
        .command(BINARY, "upgrade terraform.tfstate --plugin-dir mirror")
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    eventually(|| folder.path("pids").exists());
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(1));
    assert_stopped(&folder);
    assert!(folder.state() == state() && !folder.path(".terraform.tfstate.lock.info").exists());
}

#[test]
fn the_layout_gives_the_source_and_the_newest_version_is_taken() {
    let folder = Folder::with(&legacy(json!({"orchard_tree.x": {"primary": {"id": "1"}}})));
    for version in ["1.9.0", "1.10.0", "2.0.0-rc1"] {
        folder.script(
            &format!(
                ".terraform/providers/example.com/acme/orchard/{version}/{}/terraform-provider-orchard_v{version}",
                platform()
            ),
            "exit 1",
        );
    }
    folder
        .statemig("upgrade - --plugin-dir .")
        .exits(1)
        .says("no provider for this platform");
    folder
        .statemig("upgrade terraform.tfstate --plugin-dir .terraform")
        .exits(0)
        .says("example.com/acme/orchard 1.10.0, the newest there (not 1.9.0, 2.0.0-rc1)");
    assert!(
        String::from_utf8(folder.state())
            .unwrap()
            .contains(r#"provider[\"example.com/acme/orchard\"]"#)
    );
}

/// A release that answers as a function says.
#[derive(Clone)]
struct Scripted(
    semver::Version,
    fn(RawState) -> Result<Value<'static>, PluginError>,
);

impl PluginSet for Scripted {
    fn sources(&self, _: &str) -> Vec<Source> {
        Vec::new()
    }
    fn release(&self, _: &Source) -> Option<Arc<dyn ProviderPlugin>> {
        Some(Arc::new(self.clone()))
    }
}

impl ProviderPlugin for Scripted {
    fn version(&self) -> &semver::Version {
        &self.0
    }
    fn passed_over(&self) -> &[semver::Version] {
        &[]
    }
    fn schema(&self, _: Mode, _: &str) -> Result<Option<Arc<Schema>>, PluginError> {
        let body = Type::object(vec![
            Field::new("id", Type::String),
            Field::new("ports", Type::List(Type::Number.into())),
        ]);
        Ok(Some(Arc::new(Schema { version: 1, body })))
    }
    fn upgrade(&self, _: &str, _: u64, stored: RawState) -> Result<Value<'static>, PluginError> {
        self.1(stored)
    }
}

fn finished_by(
    input: &[u8],
    answer: fn(RawState) -> Result<Value<'static>, PluginError>,
) -> Upgraded {
    let mut options = options("");
    options.plugins = Some(Arc::new(Scripted(semver::Version::new(9, 0, 0), answer)));
    upgrade_with(input, &options)
}

#[test]
fn a_blanked_id_or_an_error_leaves_the_object_as_it_was() {
    let blanked = finished_by(&state(), |_| Ok(Value::object([("id", Value::Null)])));
    let refused = finished_by(&state(), |_| {
        Err(PluginError::Refused(
            "cannot parse \"Hunter2 two\": hunter2, (TWO) or [72 117] is no number".into(),
        ))
    });
    assert!(
        [&blanked, &refused]
            .iter()
            .all(|result| result.bytes == upgrade(&state(), "").bytes)
    );
    assert!(
        blanked.findings(Code::PluginFailed)[0]
            .message
            .contains("has no id")
    );
    let message = &refused.findings(Code::PluginFailed)[0].message;
    assert!(
        message.ends_with("it answered: cannot parse (hidden) or (hidden) is no number"),
        "{message}"
    );
}

#[test]
fn what_a_provider_drops_is_listed_by_name() {
    let result = finished_by(&state(), |_| {
        Ok(Value::object([("id", Value::string("1"))]))
    });
    let [(cause, changes)] = &result.report.objects[0].steps[..] else {
        panic!()
    };
    assert_eq!(
        (cause.versions, &*changes[0].path, &changes[0].before),
        (
            Some((0, 1)),
            "triggers.token",
            &Some(statemig::report::Shown::Hidden)
        )
    );
}

#[test]
fn an_older_object_goes_in_typed_only_if_flat_input_is_what_the_provider_refuses() {
    let input = legacy(
        json!({"ovh_thing.x": entry(0, json!({"id": "1", "ports.#": "1", "ports.1234": "80"}))}),
    );
    let framework = finished_by(&input, |stored| match stored {
        RawState::Flat(entries) => {
            assert!(
                entries.contains(&("ports.0", "80")),
                "a set that became a list is renumbered"
            );
            Err(PluginError::Refused(
                "flatmap states cannot be unmarshaled".into(),
            ))
        }
        RawState::Typed(value) => Ok(value.owned()),
    });
    assert_eq!(framework.attributes("ovh_thing.x")["ports"], json!(["80"]));

    let failing_step = finished_by(&input, |stored| match stored {
        RawState::Flat(_) => Err(PluginError::Refused("the step needs the API".into())),
        RawState::Typed(_) => panic!("this would skip the step for good"),
    });
    assert!(failing_step.bytes == upgrade(&input, "").bytes);
}

#[test]
fn an_answer_that_empties_a_stored_attribute_is_never_stored() {
    let flat = json!({"id": "1", "ports.#": "2", "ports.0": "80", "ports.1": "443"});
    let input = legacy(json!({"ovh_thing.x": entry(0, flat)}));

    let loses_flat_input = finished_by(&input, |stored| match stored {
        RawState::Flat(_) => Ok(Value::object([("id", Value::string("1"))])),
        RawState::Typed(value) => Ok(value.owned()),
    });
    assert_eq!(
        loses_flat_input.attributes("ovh_thing.x")["ports"],
        json!([80, 443])
    );

    let loses_a_member = finished_by(&input, |_| {
        Ok(Value::parse(r#"{"id": "1", "ports": [80]}"#).unwrap())
    });
    assert_eq!(loses_a_member.bytes, upgrade(&input, "").bytes);
    let message = &loses_a_member.findings(Code::PluginFailed)[0].message;
    assert!(
        message.ends_with("has lost the stored value of ports"),
        "{message}"
    );
}

#[test]
fn a_typed_object_that_the_provider_would_empty_goes_in_flat() {
    let input = legacy(
        json!({"null_resource.x": entry(0, json!({"id": "1", "ports.#": "1", "ports.0": "80"}))}),
    );
    let result = finished_by(&input, |stored| match stored {
        RawState::Typed(_) => Ok(Value::object([("id", Value::string("1"))])),
        RawState::Flat(entries) => {
            assert_eq!(entries, [("id", "1"), ("ports.#", "1"), ("ports.0", "80")]);
            Ok(Value::parse(r#"{"id": "1", "ports": [80]}"#).unwrap())
        }
    });
    assert_eq!(result.attributes("null_resource.x")["ports"], json!([80]));
}

#[test]
fn a_message_keeps_its_versions_and_the_names_of_attributes() {
    const MESSAGE: &str = "no upgrade of null_resource from version 0: `triggers` is not a map";
    let result = finished_by(&state(), |_| Err(PluginError::Refused(MESSAGE.into())));
    let message = &result.findings(Code::PluginFailed)[0].message;
    assert!(message.ends_with(MESSAGE), "{message}");
}
