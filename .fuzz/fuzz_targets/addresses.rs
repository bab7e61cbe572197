#![no_main]

#[path = "../../tests/suite/fuzzed/addresses.rs"]
mod addresses;

libfuzzer_sys::fuzz_target!(|text: &str| addresses::check(text));
