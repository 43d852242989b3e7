//! From a chart, layers of values and a cluster to a manifest.
