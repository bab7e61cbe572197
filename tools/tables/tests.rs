//! The generator's decisions. The messages are those of azurerm 4.74.0 and 1.44.0, and aws 6.46.0.

use super::arguments::{Behaviour, changes, description};
use super::defaults::{is_artifact_of_old_sdk, is_constant};
use super::fills::{Meaning, first_default};
use super::scope::Scope;
use super::settle::sensitive;
use super::validation::{conflicts_in, pattern_in, values_in};
use crate::json::Value;
use crate::provider::arguments::{Arguments, WhenUnset};
use crate::schema::table::Section;
use crate::schema::{Field, Role, Type};

#[test]
fn a_gained_attribute_takes_the_default_of_the_first_release_that_had_one() {
    let old = Value::string("TLS1_0");
    let new = Value::string("TLS1_2");
    let meanings = [
        Meaning::Open,
        Meaning::Default(&old),
        Meaning::Default(&new),
    ];
    assert_eq!(first_default(&meanings), Some(old.clone()));
}

#[test]
fn a_boolean_with_no_default_was_false_but_is_filled_only_once_a_release_has_one() {
    let on = Value::Bool(true);
    assert_eq!(
        first_default(&[Meaning::False, Meaning::Default(&on)]),
        Some(Value::Bool(false))
    );
    assert_eq!(first_default(&[Meaning::False, Meaning::False]), None);
}

#[test]
fn a_value_made_from_our_own_is_no_default() {
    assert!(is_constant(&Value::string("default"), Role::Optional));
    assert!(!is_constant(
        &Value::string("projects/zq-project"),
        Role::Either
    ));
    assert!(!is_constant(&Value::Number("7".into()), Role::Either));
    let in_home = std::env::temp_dir()
        .join("home/.cache")
        .display()
        .to_string();
    assert!(!is_constant(&Value::string(in_home), Role::Optional));
    assert!(is_artifact_of_old_sdk(&Value::Bool(false), Role::Either));
    assert!(!is_artifact_of_old_sdk(&Value::Bool(false), Role::Optional));
}

#[test]
fn enumerated_values_are_read_with_and_without_quotes() {
    let quoted = r#"expected allocation_method to be one of ["Static" "Dynamic"], got zq"#;
    let bare = "expected allocation_method to be one of [Static Dynamic], got zq";
    for error in [quoted, bare] {
        assert_eq!(values_in(error).unwrap(), ["Static", "Dynamic"]);
    }
    assert_eq!(values_in("\"a\": one of `a,b` must be specified"), None);
}

#[test]
fn conflicts_are_read_from_both_kinds_of_message() {
    let pair = |a: &str, b: &str| (a.to_owned(), b.to_owned());
    let conflict = "Conflicting configuration arguments: \"name\": conflicts with name_prefix";
    assert_eq!(conflicts_in(conflict), [pair("name", "name_prefix")]);
    let only_one = "Invalid combination of arguments: \"b.0.x\": only one of `b.0.x,b.0.y` can be specified, but";
    assert_eq!(conflicts_in(only_one), [pair("x", "y")]);
}

#[test]
fn an_id_pattern_keeps_only_the_fixed_parts() {
    let error = "Expected a Disk ID that matched:\n\n> /subscriptions/1234/resourceGroups/example/providers/Microsoft.Compute/disks/diskName\n";
    assert_eq!(
        pattern_in(error).unwrap(),
        "/subscriptions/*/resourceGroups/*/providers/Microsoft.Compute/disks/*"
    );
}

#[test]
fn a_set_on_the_way_to_a_sensitive_attribute_is_named() {
    let secret = Field {
        sensitive: true,
        ..Field::new("content", Type::String)
    };
    let body = Type::object(vec![Field::new(
        "profile",
        Type::Set(Type::object(vec![secret]).into()),
    )]);
    assert_eq!(
        sensitive(&body),
        ["sensitive profile.content", "set profile"]
    );
}

#[test]
fn the_lines_of_an_argument_read_back_as_its_history() {
    let field = Field::new("tls", Type::String);
    let behaviour = Behaviour {
        forces: true,
        conflicts: ["ssl".to_owned()].into(),
        ..Behaviour::default()
    };
    let with =
        |default: &'static str| description(&field, Some(&Value::string(default)), &behaviour);
    let absent = || "absent".to_owned();
    let releases = [
        (1, absent()),
        (2, with("1.0")),
        (3, with("1.0")),
        (4, with("1.2")),
        (5, absent()),
    ];
    let lines = changes(releases.into_iter())
        .into_iter()
        .map(|(major, words)| &*format!(" tls {major} {words}").leak());
    let lines: Vec<_> = lines.collect();
    assert_eq!(lines.len(), 3);

    let arguments = Arguments::parse("", &lines).unwrap();
    let history = arguments.get("tls").unwrap();
    assert!(history.in_release(1).is_none());
    assert_eq!(
        history.in_release(3).unwrap().when_unset,
        WhenUnset::Default(Value::string("1.0"))
    );
    assert_eq!(history.in_release(4).unwrap().conflicts, ["ssl"]);
    assert!(history.in_release(4).unwrap().forces);
    assert!(history.in_release(5).is_none());
}

#[test]
fn remaking_some_types_leaves_the_other_sections() {
    let names = ["aws_b".to_owned(), "aws_c".to_owned(), "tls".to_owned()];
    let present = "# Made.\nresource aws_a\n one\nresource aws_c\n stale\nresource aws_d\n four\n";
    let scope = Scope::of("aws", &names).unwrap();
    assert_eq!(
        scope.merge(present, "resource aws_b\n two\n"),
        "resource aws_a\n one\nresource aws_b\n two\nresource aws_d\n four\n"
    );
    assert!(Scope::of("tls", &names).unwrap().has("tls_private_key"));
    assert!(Scope::of("google", &names).is_none());
}
