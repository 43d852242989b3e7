//! From a chart and values to a manifest.
