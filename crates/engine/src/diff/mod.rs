//! How objects differ: between two manifests, and from what is live.
