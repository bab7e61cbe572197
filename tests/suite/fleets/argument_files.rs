//! `@FILE`.

use super::{findings, old_state};
use crate::support::*;

const ARGUMENTS: &str = "\
# Decisions
--rename null_resource.x=null_resource.y

--rename
'module.*.null_resource.1a=module.*.null_resource.a'
  --rename=module.gone=module.here
--format json
";

fn addresses(state: &[u8]) -> Vec<String> {
    let state = serde_json::from_slice(state).unwrap();
    let objects = objects(&state).into_iter();
    objects.map(|(address, ..)| address).collect()
}

#[test]
fn a_file_gives_flags_in_any_encoding_and_its_renames_need_not_match() {
    let utf_16 = format!("\u{feff}{}", ARGUMENTS.replace('\n', "\r\n"));
    let utf_16: Vec<u8> = utf_16.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let object = json!({"primary": {"id": "1"}});
    let in_modules = legacy(json!({"m/null_resource.1a": object, "n/null_resource.1a": object}));
    for (content, paths) in [(ARGUMENTS.as_bytes(), "."), (&utf_16, "b")] {
        let folder = Folder::new();
        folder.write("flags", content);
        folder.write("a/terraform.tfstate", old_state());
        folder.write("b/terraform.tfstate", &in_modules);
        let run = folder.statemig(&format!("upgrade {paths} @flags")).exits(0);
        assert_eq!(
            addresses(&folder.read("b/terraform.tfstate")),
            ["module.m.null_resource.a", "module.n.null_resource.a"]
        );
        let notes = findings(&run, "flag-unmatched");
        assert!(
            notes.iter().any(|note| note.contains("module.gone")),
            "{run:?}"
        );
    }
}

#[test]
fn a_rename_on_the_command_line_must_still_match() {
    let folder = Folder::with(&old_state());
    folder.write("other.tfstate", old_state());
    folder.write("flags", ARGUMENTS);
    for paths in [".", "terraform.tfstate"] {
        folder
            .statemig(&format!(
                "upgrade {paths} @flags --rename module.a=module.b"
            ))
            .exits(1)
            .says("module.a=module.b");
    }
    assert_eq!(folder.state(), old_state());
}

#[test]
fn a_file_that_cannot_be_used_is_an_error() {
    let folder = Folder::with(&old_state());
    folder.write("nested", "--check\n@nested\n");
    folder.write("binary", [0xff, 0, 1]);
    folder.write("secret", "--jobs pg://ann:hunter2@db/x");
    for (file, why) in [
        ("missing", "@missing: cannot read"),
        ("nested", "line 2 names another file"),
        ("binary", "is not text"),
        ("secret", "pg://ann:***@db/x"),
    ] {
        let run = folder.statemig(&format!("upgrade . @{file}"));
        run.exits(1).says(why);
    }
    assert_eq!(folder.state(), old_state());
}

#[test]
fn a_folder_whose_name_starts_with_an_at_sign_is_still_a_path() {
    let folder = Folder::new();
    folder.write("@team/terraform.tfstate", old_state());
    folder.statemig("upgrade @team --check").exits(2);
}
