//! A size-capped copy of what servers replied, for the audit log.

use std::cell::RefCell;

use serde_json::{json, value::RawValue};

const MAX_RECORDED_BYTES: usize = 16 << 10;

tokio::task_local! {
    static RECORDING: RefCell<Recording>;
}

#[derive(Default)]
struct Recording {
    entries: Vec<Box<RawValue>>,
    bytes: usize,
}

/// Runs `work`, and also returns the first replies that it got, each an opaque JSON object.
pub async fn recorded<T>(work: impl Future<Output = T>) -> (T, Vec<Box<RawValue>>) {
    let work_then_collect = async {
        let output = work.await;
        let recording = RECORDING.with(RefCell::take);
        (output, recording.entries)
    };
    RECORDING.scope(RefCell::default(), work_then_collect).await
}

/// Does nothing outside [`recorded`].
pub(crate) fn record(method: &str, reply: &RawValue) {
    _ = RECORDING.try_with(|recording| recording.borrow_mut().add(method, reply.get()));
}

impl Recording {
    fn add(&mut self, method: &str, reply: &str) {
        let room = MAX_RECORDED_BYTES.saturating_sub(self.bytes);
        if room == 0 {
            return;
        }

        let entry = if reply.len() <= room {
            // Line breaks in JSON are only ever spacing, and the log has one record a line.
            let result = reply.replace(['\n', '\r'], "");
            format!(r#"{{"method":"{method}","result":{result}}}"#)
        } else {
            let start = &reply[..reply.floor_char_boundary(room)];
            json!({"method": method, "cut": start}).to_string()
        };

        self.bytes += entry.len();
        self.entries.extend(RawValue::from_string(entry));
    }
}
