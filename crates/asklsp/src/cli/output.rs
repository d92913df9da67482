//! Writes to standard output. Unlike `println!`, these do not panic when a pipe closes.

use std::io::{self, Write};

use anyhow::Result;
use asklsp_engine::printable;
use serde::Serialize;

pub fn print_json(value: &impl Serialize) -> Result<()> {
    let mut line = serde_json::to_vec(value)?;
    line.push(b'\n');

    io::stdout().write_all(&line)?;
    Ok(())
}

/// Prints a line that may hold users' text.
pub fn print_line(line: impl AsRef<str>) -> Result<()> {
    writeln!(io::stdout(), "{}", printable(line.as_ref()))?;
    Ok(())
}

/// Prints each line of a text that may be a user's.
pub fn print_lines(text: &str) -> Result<()> {
    text.lines().try_for_each(print_line)
}

/// Whole megabytes, rounded down.
pub fn megabytes(bytes: u64) -> u64 {
    bytes / 1_000_000
}
