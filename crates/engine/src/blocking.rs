//! Keeps heavy computing off the threads that serve requests and heartbeats.

use std::num::NonZero;
use std::sync::LazyLock;

use tokio::sync::Semaphore;

/// Each render has a large stack, and so many fit under a data limit of 512 MiB.
const MAX_RENDERS: usize = 4;

/// Terraform works on ten resources at once. More renders than cores would only add up their memory.
static CORES: LazyLock<Semaphore> =
    LazyLock::new(|| Semaphore::new(std::thread::available_parallelism().map_or(1, NonZero::get).min(MAX_RENDERS)));

pub(crate) async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    let _core = CORES.acquire().await;
    match tokio::task::spawn_blocking(work).await {
        Ok(result) => result,
        Err(failure) => std::panic::resume_unwind(failure.into_panic()),
    }
}
