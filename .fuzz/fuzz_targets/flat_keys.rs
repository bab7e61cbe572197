#![no_main]

#[path = "../../tests/suite/fuzzed/flat_keys.rs"]
mod flat_keys;

libfuzzer_sys::fuzz_target!(|text: &str| flat_keys::check(text));
