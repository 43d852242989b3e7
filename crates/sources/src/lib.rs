//! Finds, downloads, verifies and caches Helm charts.
