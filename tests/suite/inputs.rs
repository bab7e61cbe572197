//! Files as people save them, and files that are no state.

use base64::prelude::{BASE64_STANDARD, Engine};
use statemig::limits::{MAX_BYTES, MAX_DEPTH, MAX_KEY_DEPTH};
use statemig::{Options, Status};

use crate::support::*;

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}")
        .encode_utf16()
        .flat_map(bytes)
        .collect()
}

/// Compact, with every object's keys in reverse order.
fn reversed(value: &Json) -> String {
    match value {
        Json::Object(members) => format!(
            "{{{}}}",
            members
                .iter()
                .rev()
                .map(|(name, value)| format!("{}:{}", json!(name), reversed(value)))
                .collect::<Vec<_>>()
                .join(",")
        ),
        Json::Array(items) => format!(
            "[{}]",
            items.iter().map(reversed).collect::<Vec<_>>().join(",")
        ),
        scalar => scalar.to_string(),
    }
}

#[test]
fn encoding_line_ends_and_layout_make_no_difference() {
    // The format 1 file has no lineage, so one is made from its content.
    for name in [
        WEBSTACK,
        "estates/aws-webstack/pulled.tfstate",
        "faults/format-1-tainted-list.tfstate",
        "faults/flat-attributes-in-format-4.tfstate",
    ] {
        let text = String::from_utf8(testdata(name)).unwrap();
        let (clean, crlf) = (upgrade(text.as_bytes(), ""), text.replace('\n', "\r\n"));
        let forms = [
            format!("\u{feff}{text}").into_bytes(),
            utf16(&crlf, u16::to_le_bytes),
            utf16(&text, u16::to_be_bytes),
            reversed(&serde_json::from_str(&text).unwrap()).into_bytes(),
            crlf.into_bytes(),
        ];
        for (number, form) in forms.iter().enumerate() {
            let result = upgrade(form, "");
            assert!(!clean.bytes.is_empty(), "{name}, form {number}");
            assert!(result.bytes == clean.bytes, "{name}, form {number}");
            assert_eq!(
                result.report.findings, clean.report.findings,
                "{name}, form {number}"
            );
        }
    }
}

#[test]
fn a_current_state_with_a_byte_order_mark_only_loses_the_mark() {
    let current = testdata("estates/aws-webstack/ladder.tfstate");
    assert_eq!(upgrade(&current, "").report.status, Status::Current);
    assert!(
        upgrade(
            &utf16(str::from_utf8(&current).unwrap(), u16::to_le_bytes),
            ""
        )
        .bytes
            == current
    );
}

#[test]
fn an_empty_file_is_skipped() {
    for empty in ["", "\r\n", "\u{feff}"] {
        let folder = Folder::with(empty.as_bytes());
        folder
            .statemig("upgrade terraform.tfstate --check")
            .exits(0)
            .says("no state");
        folder.statemig("upgrade terraform.tfstate").exits(0);
        assert_eq!((folder.files().len(), folder.state()), (1, empty.into()));
    }
}

#[test]
fn log_lines_conflict_markers_and_base64_are_named() {
    let state = String::from_utf8(testdata("example.tfstate")).unwrap();
    let lines = state.lines().count();
    let encoded = BASE64_STANDARD.encode(&state);
    let conflict = state.replacen(
        '\n',
        "\n<<<<<<< HEAD\n\"a\": 1,\n=======\n>>>>>>> other\n",
        1,
    );
    let after_one_line = format!(
        "log lines, around the JSON; keep only lines 2 to {}",
        lines + 1
    );
    let cases = [
        (
            format!("2019/05/01 12:00:00 [INFO] Terraform version: 0.11.14\n{state}"),
            &*after_one_line,
        ),
        (
            format!("[command]/usr/bin/terraform state pull\n{state}::debug::exitcode: 0\n"),
            &after_one_line,
        ),
        (
            format!("{{\"@level\": \"info\"}}\r\n{state}"),
            &after_one_line,
        ),
        (
            format!("{state}Releasing state lock.\n"),
            &format!("keep only lines 1 to {lines}"),
        ),
        (conflict, "merge conflict markers at line 2"),
        (format!("{encoded}\n"), "encoded as base64"),
        (format!("\"{encoded}\""), "encoded as base64"),
        (
            format!("{}\n{}", &encoded[..76], &encoded[76..]),
            "encoded as base64",
        ),
    ];
    for (text, cause) in cases {
        let folder = Folder::with(text.as_bytes());
        folder
            .statemig("upgrade terraform.tfstate")
            .exits(1)
            .says(cause);
        assert_eq!(folder.files(), ["terraform.tfstate"]);
        assert_eq!(folder.state(), text.as_bytes());
    }

    let plan = "[command]terraform show -json plan\n{\"format_version\":\"1.2\",\"planned_values\":{}}\n::debug::x";
    Folder::with(plan.as_bytes())
        .statemig("verify-plan terraform.tfstate")
        .exits(1)
        .says("keep only lines 2 to 2");
}

#[test]
fn what_is_no_state_gets_one_message_and_is_untouched() {
    let whole = testdata(WEBSTACK);
    let module = |inner: &str| {
        format!(r#"{{"version": 3, "modules": [{{"path": ["root"], "resources": {{"null_resource.x": {inner}}}}}]}}"#)
            .into_bytes()
    };
    let cases: [(Vec<u8>, &str); 21] = [
        (b"resource \"null_resource\" \"x\" {}".into(), "not JSON"),
        (whole[..whole.len() / 2].into(), "cut short"),
        ([&whole[..], &whole].concat(), "trailing characters"),
        (testdata("estates/util-bootstrap/plan-offline.json"), "this is a plan"),
        (b"PK\x03\x04\xff\xfe".into(), "saved plan"),
        (br#"{"format_version": "1.0", "values": {}}"#.into(), "terraform show -json"),
        (br#"{"version": 3, "backend": {"type": "s3", "config": {}}}"#.into(), "backend settings"),
        (br#"{"version": 3, "serial": 1, "backend": {"type": "s3"}, "modules": [{"path": ["root"], "resources": {}}]}"#.into(), "backend settings"),
        (br#"{"serial": 1, "lineage": "x", "meta": {}, "encrypted_data": "AAAA", "encryption_version": "v0"}"#.into(), "encrypted"),
        (br#"{"resources": {"new": "shape"}, "version": 5}"#.into(), "format 5 is newer"),
        (br#"{"name": "a-package", "version": "1.0.0"}"#.into(), "not a Terraform state"),
        (b"[3, 0]".into(), "not a Terraform state"),
        (b"{\"version\": 3, \"lineage\": \"Z\xfcrich\"}".into(), "not UTF-8"),
        (utf16("{}", u16::to_le_bytes)[2..].into(), "UTF-16"),
        (br#"{"version": 3, "serial": -1}"#.into(), "at serial"),
        (br#"{"version": 4, "modules": [{"path": ["root"]}]}"#.into(), "it says format 4"),
        (module(r#"{"primary": {"id": "1", "attributes": {"a": ["b"]}}}"#), "null_resource.x.primary.attributes.a"),
        (module(r#"{"primary": {"id": "1", "attributes": {"a": "b", "a": "c"}}}"#), "given twice"),
        (module(r#"{"primary": {"id": "1"}, "primary": {"id": "2"}}"#), "duplicate field"),
        (module(r#"{"primary": {"id": "1", "meta": {"schema_version": "new"}}}"#), "null_resource.x: `meta.schema_version`"),
        (testdata("format0/simple.tfstate")[..300].into(), "cut short"),
    ];
    for (bytes, cause) in cases {
        let folder = Folder::with(&bytes);
        let run = folder
            .statemig("upgrade terraform.tfstate")
            .exits(1)
            .says(cause);
        assert!(run.out.is_empty(), "{run:?}");
        assert_eq!(run.err.lines().count(), 1, "{run:?}");
        assert!(run.err.starts_with("error: terraform.tfstate: "), "{run:?}");
        assert!(run.err.matches(" line ").count() <= 1, "{run:?}");
        assert_eq!(folder.files().len(), 1);
        assert!(folder.state() == bytes);
    }
}

#[test]
fn input_past_a_limit_is_refused() {
    let refusal = |bytes: &[u8]| {
        statemig::upgrade(bytes, &Options::default())
            .err()
            .map_or_default(|error| error.to_string())
    };
    let nested = |depth| {
        format!(
            r#"{{"version": 4, "serial": 1, "lineage": "l", "later": {}{}}}"#,
            "[".repeat(depth),
            "]".repeat(depth)
        )
    };
    assert_eq!(refusal(nested(MAX_DEPTH).as_bytes()), "");
    assert!(refusal(nested(100_000).as_bytes()).contains("limit of 128 levels"));
    let key = |parts| {
        legacy(
            json!({"null_resource.x": entry(0, json!({"id": "1", vec!["0"; parts].join("."): "v"}))}),
        )
    };
    assert_eq!(refusal(&key(MAX_KEY_DEPTH)), "");
    assert!(refusal(&key(MAX_KEY_DEPTH + 1)).contains("limit of 64"));

    let folder = Folder::new();
    std::fs::File::create(folder.path("sparse.tfstate"))
        .unwrap()
        .set_len(MAX_BYTES + 1)
        .unwrap();
    folder
        .statemig("upgrade sparse.tfstate")
        .exits(1)
        .says("limit of 1 GiB");
}

#[test]
fn no_number_in_the_input_sizes_anything() {
    let huge = "18446744073709551615";
    let attributes = json!({"id": "-", "input.#": huge, format!("input.{huge}"): "a", "keepers.%": "4000000000", "result.#": "-1"});
    let result = upgrade(
        &legacy(json!({"random_shuffle.x.4000000000": entry(0, attributes)})),
        "",
    );
    let shuffle = result.attributes("random_shuffle.x[4000000000]");
    assert_eq!(
        json!([shuffle["input"], shuffle["keepers"], shuffle["result"]]),
        json!([["a"], {}, []])
    );
}

#[test]
fn a_usage_error_exits_with_1() {
    let folder = Folder::with(&testdata(WEBSTACK));
    for arguments in [
        "",
        "upgrade",
        "upgrade terraform.tfstate --nope",
        "upgrade terraform.tfstate --to 3 --forget a.b",
        "upgrade missing.tfstate",
    ] {
        folder.statemig(arguments).exits(1);
    }
    folder.statemig("--help").exits(0).says("Examples:");
    folder
        .statemig("completions bash")
        .exits(0)
        .says("verify-plan");
    assert_eq!(folder.files(), ["terraform.tfstate"]);
}

#[test]
#[cfg(not(feature = "s3"))]
fn a_build_without_s3_says_how_to_get_it() {
    Folder::new()
        .statemig("upgrade s3://bucket/key")
        .exits(1)
        .says("--features backends");
}

#[test]
#[cfg(not(feature = "plugins"))]
fn a_build_without_plugins_says_how_to_get_them() {
    Folder::with(&testdata(WEBSTACK))
        .statemig("upgrade terraform.tfstate --plugin-dir .")
        .exits(1)
        .says("--features plugins");
}

/// With an indent, a large module is parsed in pieces. On one line it is not.
#[test]
fn a_large_module_gives_the_same_with_and_without_an_indent() {
    let module = |path: Json, count: usize| {
        let resource = |at| {
            let attributes =
                json!({"id": format!("{at}"), "triggers.%": "1", "triggers.a": "\"\n"});
            (format!("null_resource.r{at}"), entry(0, attributes))
        };
        let resources: serde_json::Map<_, _> = (0..count).map(resource).collect();
        json!({
            "path": path,
            "outputs": {"name": {"type": "string", "value": "a\tb"}},
            "resources": resources,
            "depends_on": ["module.small"],
            "unread": "kept or named",
        })
    };
    let modules = [
        module(json!(["root"]), 4000),
        module(json!(["root", "small"]), 2),
        module(json!(["root", "large"]), 4000),
    ];
    let state = json!({"version": 3, "serial": 1, "lineage": "l", "modules": modules});
    let plain = upgrade(state.to_string().as_bytes(), "");
    assert_eq!(plain.addresses().len(), 8002);

    let indented = format!("{state:#}");
    assert!(indented.len() > 2 << 20);
    for text in [indented.replace('\n', "\r\n"), indented] {
        let result = upgrade(text.as_bytes(), "");
        assert!(result.bytes == plain.bytes);
        assert_eq!(result.report.findings, plain.report.findings);
    }
}
