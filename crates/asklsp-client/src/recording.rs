//! A size-capped copy of what servers replied, for the audit log.

use std::cell::RefCell;

use serde_json::value::RawValue;

const MAX_RECORDED_BYTES: usize = 16 << 10;

tokio::task_local! {
    static REPLIES: RefCell<(Vec<Box<RawValue>>, usize)>;
}

/// Runs `work`, and also returns the first replies that it got, each an opaque JSON object.
pub async fn recorded<T>(work: impl Future<Output = T>) -> (T, Vec<Box<RawValue>>) {
    REPLIES.scope(RefCell::default(), async { (work.await, REPLIES.with(RefCell::take).0) }).await
}

pub(crate) fn record(method: &str, reply: &RawValue) {
    _ = REPLIES.try_with(|replies| {
        let (replies, used) = &mut *replies.borrow_mut();
        let (room, reply) = (MAX_RECORDED_BYTES.saturating_sub(*used), reply.get());
        let entry = match room {
            0 => return,
            // Line breaks in JSON are only ever spacing, and the log has one record a line.
            _ if reply.len() <= room => format!(r#"{{"method":"{method}","result":{}}}"#, reply.replace(['\n', '\r'], "")),
            _ => serde_json::json!({"method": method, "cut": reply[..reply.floor_char_boundary(room)]}).to_string(),
        };
        *used += entry.len();
        replies.extend(RawValue::from_string(entry));
    });
}
