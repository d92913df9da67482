//! Turns asklsp's own spans and events into lines.
//!
//! The daemon has one of these for each call that is logged, which `tracing_subscriber`'s registry
//! cannot do: it closes a span's parent through whichever subscriber is the thread's default, and
//! so panics when a span is dropped under another, as those of a cancelled call are.

use std::{
    collections::HashMap,
    sync::atomic::{AtomicU64, Ordering},
    thread::{self, ThreadId},
    time::Instant,
};

use parking_lot::Mutex;
use tracing::{
    Dispatch, Event, Id, Level, Metadata, Subscriber,
    level_filters::LevelFilter,
    span::{Attributes, Record},
};
use tracing_core::span::Current;

use super::{
    LogLevel,
    line::{self, Fields},
};

/// How the names of our crates start.
const OWN_TARGET_PREFIX: &str = "asklsp";

/// Shared by all subscribers, so that none takes another's span for its own.
static NEXT_SPAN_ID: AtomicU64 = AtomicU64::new(1);

pub struct LineSubscriber {
    level: Level,
    write_line: Box<dyn Fn(String) + Send + Sync>,
    /// Another subscriber, which also gets the events that it wants.
    forward_to: Option<Dispatch>,
    spans: Mutex<Spans>,
}

#[derive(Default)]
struct Spans {
    open: HashMap<Id, OpenSpan>,
    /// The spans that each thread is in, the innermost last.
    entered: HashMap<ThreadId, Vec<Id>>,
}

struct OpenSpan {
    metadata: &'static Metadata<'static>,
    path: String,
    fields: Fields,
    started: Instant,
    handles: usize,
}

impl LineSubscriber {
    pub fn new(level: LogLevel, write_line: impl Fn(String) + Send + Sync + 'static) -> Self {
        LineSubscriber {
            level: level.into(),
            write_line: Box::new(write_line),
            forward_to: None,
            spans: Mutex::default(),
        }
    }

    /// Keeps events going to a subscriber that this one stands in for.
    pub fn forwarding_to(self, other: Dispatch) -> Self {
        LineSubscriber { forward_to: Some(other), ..self }
    }

    fn wants(&self, metadata: &Metadata<'_>) -> bool {
        *metadata.level() <= self.level && metadata.target().starts_with(OWN_TARGET_PREFIX)
    }

    /// The other subscriber, if this is an event that it wants.
    fn forward_target(&self, metadata: &Metadata<'_>) -> Option<&Dispatch> {
        self.forward_to.as_ref().filter(|other| metadata.is_event() && other.enabled(metadata))
    }

    fn write_event(&self, event: &Event<'_>) {
        let mut fields = Fields::default();
        event.record(&mut fields);

        let path = if event.is_root() { None } else { self.parent_path(event.parent()) };
        (self.write_line)(line::for_event(*event.metadata().level(), path.as_deref(), &fields));
    }

    /// The path of the parent that was named, or else of the span that this thread is in.
    fn parent_path(&self, named_parent: Option<&Id>) -> Option<String> {
        let spans = self.spans.lock();
        let id = named_parent.or_else(|| spans.current())?;
        spans.open.get(id).map(|span| span.path.clone())
    }
}

impl Spans {
    fn current(&self) -> Option<&Id> {
        self.entered.get(&thread::current().id())?.last()
    }

    /// Drops one handle, and gives the span if that was its last.
    fn release(&mut self, id: &Id) -> Option<OpenSpan> {
        let span = self.open.get_mut(id)?;
        span.handles -= 1;
        if span.handles == 0 { self.open.remove(id) } else { None }
    }
}

impl Subscriber for LineSubscriber {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        self.wants(metadata) || self.forward_target(metadata).is_some()
    }

    fn max_level_hint(&self) -> Option<LevelFilter> {
        // The other subscriber gives its own hint, and the most detailed one counts.
        Some(self.level.into())
    }

    fn event(&self, event: &Event<'_>) {
        if self.wants(event.metadata()) {
            self.write_event(event);
        }
        if let Some(other) = self.forward_target(event.metadata()) {
            other.event(event);
        }
    }

    fn new_span(&self, attributes: &Attributes<'_>) -> Id {
        let mut fields = Fields::default();
        attributes.record(&mut fields);

        let metadata = attributes.metadata();
        let parent_path =
            if attributes.is_root() { None } else { self.parent_path(attributes.parent()) };
        let path = line::span_path(parent_path.as_deref(), metadata.name());

        let id = Id::from_u64(NEXT_SPAN_ID.fetch_add(1, Ordering::Relaxed));
        let span = OpenSpan { metadata, path, fields, started: Instant::now(), handles: 1 };
        self.spans.lock().open.insert(id.clone(), span);
        id
    }

    fn record(&self, id: &Id, values: &Record<'_>) {
        // Formatted before locking, since a value's `Debug` may itself log.
        let mut fields = Fields::default();
        values.record(&mut fields);

        if let Some(span) = self.spans.lock().open.get_mut(id) {
            span.fields.append(&fields);
        }
    }

    fn record_follows_from(&self, _: &Id, _: &Id) {}

    fn enter(&self, id: &Id) {
        let mut spans = self.spans.lock();
        spans.entered.entry(thread::current().id()).or_default().push(id.clone());
    }

    fn exit(&self, id: &Id) {
        let thread_id = thread::current().id();
        let mut spans = self.spans.lock();
        let Some(stack) = spans.entered.get_mut(&thread_id) else {
            return;
        };

        if let Some(index) = stack.iter().rposition(|entered| entered == id) {
            stack.remove(index);
        }
        if stack.is_empty() {
            spans.entered.remove(&thread_id);
        }
    }

    fn current_span(&self) -> Current {
        let spans = self.spans.lock();
        match spans.current().and_then(|id| spans.open.get_key_value(id)) {
            Some((id, span)) => Current::new(id.clone(), span.metadata),
            None => Current::none(),
        }
    }

    fn clone_span(&self, id: &Id) -> Id {
        if let Some(span) = self.spans.lock().open.get_mut(id) {
            span.handles += 1;
        }
        id.clone()
    }

    fn try_close(&self, id: Id) -> bool {
        let Some(span) = self.spans.lock().release(&id) else {
            return false;
        };

        let level = *span.metadata.level();
        (self.write_line)(line::for_span(level, &span.path, span.started.elapsed(), &span.fields));
        true
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::{self, Receiver};

    use tracing::{Span, debug, debug_span, dispatcher::with_default, field, info, trace};

    use super::*;

    fn subscriber(level: LogLevel) -> (LineSubscriber, Receiver<String>) {
        let (sender, lines) = mpsc::channel();
        (LineSubscriber::new(level, move |line| sender.send(line).unwrap()), lines)
    }

    /// The lines so far, each with `[time]` for its time.
    fn received(lines: &Receiver<String>) -> Vec<String> {
        lines.try_iter().map(mask_time).collect()
    }

    fn mask_time(line: String) -> String {
        match line.find('[').zip(line.find("ms]")) {
            Some((start, end)) => format!("{}[time{}", &line[..start], &line[end + 2..]),
            None => line,
        }
    }

    #[test]
    fn events_and_closed_spans_name_the_spans_around_them() {
        let (subscriber, lines) = subscriber(LogLevel::Debug);

        with_default(&subscriber.into(), || {
            info!("before");
            let query = debug_span!("query", symbol = "total", results = field::Empty).entered();
            debug_span!("step").in_scope(|| debug!(files = 2, "searched"));
            query.record("results", 3);
        });

        assert_eq!(
            received(&lines),
            [
                "INFO  before",
                "DEBUG query > step: searched files=2",
                "DEBUG query > step [time]",
                "DEBUG query [time] symbol=\"total\" results=3",
            ]
        );
    }

    #[test]
    fn dependencies_and_more_detailed_levels_are_left_out() {
        let (subscriber, lines) = subscriber(LogLevel::Debug);

        with_default(&subscriber.into(), || {
            trace!("too detailed");
            info!(target: "rmcp::service", "not ours");
        });

        assert_eq!(received(&lines), [""; 0]);
    }

    #[test]
    fn a_span_can_be_carried_to_another_thread_and_dropped_under_no_subscriber() {
        let (subscriber, lines) = subscriber(LogLevel::Debug);
        let dispatch = Dispatch::new(subscriber);

        let step = with_default(&dispatch, || {
            let _query = debug_span!("query").entered();
            debug_span!("step").in_scope(Span::current)
        });
        let worker = thread::spawn(move || {
            with_default(&dispatch, || step.in_scope(|| debug!("working")));
        });
        worker.join().unwrap();

        assert_eq!(
            received(&lines),
            ["DEBUG query [time]", "DEBUG query > step: working", "DEBUG query > step [time]"]
        );
    }

    #[test]
    fn each_subscriber_gets_the_events_of_its_own_level() {
        let (log_file, log_file_lines) = subscriber(LogLevel::Info);
        let (call, call_lines) = subscriber(LogLevel::Error);

        with_default(&call.forwarding_to(log_file.into()).into(), || {
            info!("a server started");
            debug!("a detail");
        });

        assert_eq!(received(&log_file_lines), ["INFO  a server started"]);
        assert_eq!(received(&call_lines), [""; 0]);
    }

    #[test]
    fn a_long_line_is_cut_between_characters() {
        let (subscriber, lines) = subscriber(LogLevel::Debug);

        with_default(&subscriber.into(), || debug!("{}", "€".repeat(10_000)));

        let line = lines.try_recv().unwrap();
        assert!(line.len() < 2100 && line.ends_with("€..."));
    }
}
