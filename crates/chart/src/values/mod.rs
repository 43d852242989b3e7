//! The values pipeline: from layers to the plain values of a release.
