//! A chart in memory, and how it is loaded.
