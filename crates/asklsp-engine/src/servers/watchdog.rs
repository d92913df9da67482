//! Tells a server that has hung from one that is busy, and ends the first.

use std::{sync::Arc, time::Duration};

use tokio::time::Instant;

use super::instance::Instance;

/// A server that is busy for this many of its time limits, and answers nothing, is in a loop.
const MAX_BUSY_TIMEOUTS: u32 = 10;

const HUNG: &str = "it hung";

/// For a server that has let a request run out of time. True if it was ended.
pub(super) async fn after_a_timeout(instance: &Instance, limit: Duration) -> bool {
    let stalled_since = *instance.stalled_since.lock().get_or_insert_with(Instant::now);
    // While it reports progress, it may be waiting for a download.
    let has_hung = stalled_since.elapsed() > limit * MAX_BUSY_TIMEOUTS
        || instance.client.activity().is_none() && instance.client.is_idle().await;

    if has_hung {
        instance.client.give_up(HUNG);
    }
    // Another query may have ended it while it was being watched.
    has_hung || !instance.client.is_alive()
}

/// For a server that a query has stopped waiting for. It gets the time of a request to show life.
pub(super) fn after_a_deadline(instance: Arc<Instance>) {
    tokio::spawn(async move {
        if !instance.client.responds().await && instance.client.is_idle().await {
            instance.client.give_up(HUNG);
        }
    });
}
