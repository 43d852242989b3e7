//! What can be done to a release.
