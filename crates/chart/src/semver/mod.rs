//! Versions and version ranges, by Helm's rules.
