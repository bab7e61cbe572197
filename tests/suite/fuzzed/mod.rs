//! What the targets under `.fuzz/` check, run on each input that once made one fail.

mod addresses;
mod flat_keys;
mod gob;

use crate::support::root;

#[test]
fn what_fuzzing_found_stays_fixed() {
    let mut tried = 0;
    for entry in walkdir::WalkDir::new(root().join("testdata/fuzz"))
        .min_depth(2)
        .sort_by_file_name()
    {
        let path = entry.unwrap().into_path();
        let bytes = std::fs::read(&path).unwrap();
        // The fuzzer gives a target of text the part that is UTF-8.
        let text = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
        eprintln!("{}", path.display());
        match path
            .parent()
            .unwrap()
            .file_name()
            .unwrap()
            .to_str()
            .unwrap()
        {
            "addresses" => addresses::check(text),
            "flat_keys" => flat_keys::check(text),
            _ => gob::check(&bytes),
        }
        tried += 1;
    }
    assert!(tried > 0);
}
