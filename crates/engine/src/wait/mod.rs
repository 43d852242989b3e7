//! Waiting for objects to be ready or gone.
