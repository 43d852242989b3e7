//! Reads any bytes as YAML in each dialect, and writes what was read.
//!
//! In a fuzzing build, the quick reader compares each text that it accepts with libyaml's reading.

#![no_main]

use chart::yaml;

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let _ = yaml::read_manifest(text);
    let _ = yaml::read_nodes(text);
    match yaml::read(text) {
        Ok(value) => assert!(!yaml::write(&value).is_empty()),
        Err(error) => assert!(!error.to_string().is_empty() && !error.helm_message().is_empty()),
    }
});
