//! `ASKLSP_LOG`: prints on standard error what a command does, and how long each step takes.

mod line;
mod subscriber;

use std::{
    ffi::OsStr,
    io::{self, Write},
    sync::OnceLock,
};

use asklsp_engine::printable;
use serde::{Deserialize, Serialize};
use tracing::Level;

pub use self::subscriber::LineSubscriber;

const VARIABLE: &str = "ASKLSP_LOG";

static LEVEL: OnceLock<LogLevel> = OnceLock::new();

/// The most detailed level to print. Unlike [`Level`], it can be sent to the daemon.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub enum LogLevel {
    Error,
    Warn,
    Info,
    Debug,
    Trace,
}

impl From<LogLevel> for Level {
    fn from(level: LogLevel) -> Level {
        match level {
            LogLevel::Error => Level::ERROR,
            LogLevel::Warn => Level::WARN,
            LogLevel::Info => Level::INFO,
            LogLevel::Debug => Level::DEBUG,
            LogLevel::Trace => Level::TRACE,
        }
    }
}

/// Starts logging if the variable asks for it. Otherwise nothing is installed.
pub fn init_from_env() {
    let Some(value) = std::env::var_os(VARIABLE) else {
        return;
    };

    match parse_level(&value) {
        Ok(Some(level)) => init(level),
        Ok(None) => {}
        Err(message) => print_line(&format!("warning: {message}")),
    }
}

/// The level at which this process logs, if it does.
pub fn level() -> Option<LogLevel> {
    LEVEL.get().copied()
}

/// Prints a line of this process's log or of the daemon's, either of which holds users' text.
pub fn print_line(line: &str) {
    // One write, so that the lines of processes that share the stream do not mix.
    let line = printable(line) + "\n";
    // A log that cannot be written must not fail the command.
    _ = io::stderr().write_all(line.as_bytes());
}

fn init(level: LogLevel) {
    let subscriber = LineSubscriber::new(level, |line| print_line(&line));
    if tracing::subscriber::set_global_default(subscriber).is_ok() {
        LEVEL.get_or_init(|| level);
    }
}

fn parse_level(value: &OsStr) -> Result<Option<LogLevel>, String> {
    match value.to_ascii_lowercase().to_str() {
        Some("" | "off") => Ok(None),
        Some("error") => Ok(Some(LogLevel::Error)),
        Some("warn") => Ok(Some(LogLevel::Warn)),
        Some("info") => Ok(Some(LogLevel::Info)),
        Some("debug") => Ok(Some(LogLevel::Debug)),
        Some("trace") => Ok(Some(LogLevel::Trace)),
        _ => Err(format!(
            "ignoring {VARIABLE}={}: it must be off, error, warn, info, debug or trace",
            value.display()
        )),
    }
}
