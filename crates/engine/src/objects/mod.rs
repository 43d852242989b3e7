//! Kubernetes objects: read from a manifest, created, patched and deleted.
