//! Layering objects over a chart: `patches` and `extra_manifests`.

mod extra_manifests;
mod kustomize;
mod patches;
