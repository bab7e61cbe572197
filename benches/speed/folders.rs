//! Folders of states and configurations, of any size.

use std::fs;
use std::path::Path;

use serde_json::json;
use tempfile::TempDir;

use crate::inputs;

const CONFIGURATION: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/testdata/estates/aws-webstack/modern"
);

pub fn write(folder: &TempDir, name: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
    let path = folder.path().join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, bytes).unwrap();
}

pub fn with_state(state: &[u8]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    write(&folder, "terraform.tfstate", state);
    folder
}

/// The same state under each of these names.
pub fn with_copies(state: &[u8], names: impl Iterator<Item = String>) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for name in names {
        write(&folder, name, state);
    }
    folder
}

/// A folder for each estate, with its state alone.
pub fn estates(count: usize) -> TempDir {
    with_copies(
        inputs::ESTATE.as_bytes(),
        (0..count).map(|at| format!("{at}/terraform.tfstate")),
    )
}

/// Each estate also has its configuration, with no requirements and an argument's old name, so that its patch is not empty.
pub fn configured_estates(count: usize) -> TempDir {
    let folder = estates(count);
    let files = walkdir::WalkDir::new(CONFIGURATION)
        .into_iter()
        .map(Result::unwrap);
    for file in files.filter(|file| file.file_type().is_file() && file.file_name() != "versions.tf")
    {
        let text = fs::read_to_string(file.path())
            .unwrap()
            .replace("domain = \"vpc\"", "vpc = true");
        let name = file.path().strip_prefix(CONFIGURATION).unwrap();
        for at in 0..count {
            write(
                &folder,
                Path::new(&at.to_string()).join(name),
                format!("# Estate {at}\n{text}"),
            );
        }
    }
    folder
}

/// Where the blocks of a configuration are.
#[derive(Clone, Copy)]
pub enum Spread {
    OneFile,
    FileEach,
    ModuleEach,
}

/// A root whose every block needs a rename, a pin and a new reference.
pub fn root(blocks: usize, spread: Spread) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let mut main = String::new();
    let mut modules = Vec::new();
    let mut of_root = serde_json::Map::new();
    for at in 0..blocks {
        let text = format!(
            "resource \"aws_db_instance\" \"d{at}\" {{\n  name           = \"d{at}\"\n  instance_class = \"small\"\n}}\n\n\
             output \"d{at}\" {{\n  value = aws_db_instance.d{at}.name\n}}\n\n"
        );
        let attributes = json!({"name": format!("d{at}"), "instance_class": "small", "publicly_accessible": "true"});
        let resource = json!({"primary": {"id": format!("d{at}"), "attributes": attributes}});
        let address = format!("aws_db_instance.d{at}");
        match spread {
            Spread::OneFile => main += &text,
            Spread::FileEach => write(&folder, format!("d{at}.tf"), text),
            Spread::ModuleEach => {
                write(&folder, format!("m{at}/main.tf"), text);
                main += &format!("module \"m{at}\" {{\n  source = \"./m{at}\"\n}}\n");
                modules.push(
                    json!({"path": ["root", format!("m{at}")], "resources": {address: resource}}),
                );
                continue;
            }
        }
        of_root.insert(address, resource);
    }
    modules.push(json!({"path": ["root"], "resources": of_root}));
    write(&folder, "main.tf", main);
    write(&folder, "terraform.tfstate", inputs::file(modules));
    folder
}

/// A state, and a file `flags` with a line for each of its resources.
pub fn with_flags(count: usize, flag: fn(usize) -> String) -> TempDir {
    let folder = with_state(&inputs::plain(count));
    write(
        &folder,
        "flags",
        (0..count).map(|at| flag(at) + "\n").collect::<String>(),
    );
    folder
}
