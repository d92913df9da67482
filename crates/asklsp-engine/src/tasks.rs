//! Two ways to run work beside other queries.

use futures_util::{StreamExt, stream};

/// Enough requests in flight to hide the round trip, and few enough to cancel at no loss.
const PIPELINE_DEPTH: usize = 16;

/// Runs work that keeps a processor busy off the async threads.
pub(crate) async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(work).await.map_err(|error| error.try_into_panic()) {
        Ok(result) => result,
        Err(Ok(panic)) => std::panic::resume_unwind(panic),
        // The runtime is shutting down, and will drop this task.
        Err(Err(_)) => std::future::pending().await,
    }
}

/// Runs several at a time, and gives the results in order.
pub(crate) async fn pipeline<F: Future>(work: Vec<F>) -> Vec<F::Output> {
    stream::iter(work).buffered(PIPELINE_DEPTH).collect().await
}
