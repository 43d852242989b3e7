//! Keeps heavy computing off the threads that serve requests and heartbeats.

use std::num::NonZero;
use std::sync::LazyLock;

use tokio::sync::Semaphore;

const MOST_CORES: usize = 4;
/// Each render has a large stack, and so many fit under a data limit of 512 MiB.
const MOST_RENDERS: usize = 6;

/// Terraform works on ten resources at once. More renders than cores would only add up their memory.
static CORES: LazyLock<Semaphore> = LazyLock::new(|| Semaphore::new(cores()));
/// Room for the renders that wait for the cluster, and hold no core.
static WAITING: LazyLock<Semaphore> = LazyLock::new(|| Semaphore::new(MOST_RENDERS - cores()));

/// How many cores the process uses. Each thread's stack counts against a limit on the process's data.
pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, NonZero::get).min(MOST_CORES)
}

pub(crate) async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    let _core = CORES.acquire().await;
    match tokio::task::spawn_blocking(work).await {
        Ok(result) => result,
        Err(failure) => std::panic::resume_unwind(failure.into_panic()),
    }
}

/// Lends the core of the caller, which runs under [`blocking`], to another render until `request` has its answer.
pub(crate) async fn without_core<T>(request: impl Future<Output = T>) -> T {
    let Ok(_room) = WAITING.try_acquire() else { return request.await };
    CORES.add_permits(1);
    let answer = request.await;
    CORES.acquire().await.expect("the semaphore is never closed").forget();
    answer
}
