//! Doing work once, and off the async threads.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::sync::OnceCell;

use crate::Error;

type Cell<V> = Arc<OnceCell<Result<V, Error>>>;

/// Computes each key's value once. Callers that overlap share a failure too, but a later one tries again.
pub(crate) struct Memo<K, V>(Mutex<HashMap<K, Cell<V>>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Hash + Eq, V: Clone> Memo<K, V> {
    pub(crate) async fn get(&self, key: K, compute: impl Future<Output = Result<V, Error>>) -> Result<V, Error> {
        let cell = {
            let mut cells = self.cells();
            let cell = cells.entry(key).or_default();
            if cell.get().is_some_and(Result::is_err) {
                *cell = Cell::default();
            }
            Arc::clone(cell)
        };
        cell.get_or_init(|| compute).await.clone()
    }

    fn cells(&self) -> MutexGuard<'_, HashMap<K, Cell<V>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Runs file or CPU work on a thread that may block.
pub(crate) async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(work).await.map_err(tokio::task::JoinError::try_into_panic) {
        Ok(value) => value,
        Err(Ok(panic)) => std::panic::resume_unwind(panic),
        // The runtime is shutting down, and will drop this task too.
        Err(Err(_)) => std::future::pending().await,
    }
}
