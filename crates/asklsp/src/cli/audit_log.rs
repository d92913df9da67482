//! `asklsp log`: prints the workspace's audit log.

use std::io::{self, Write};

use anyhow::Result;
use asklsp_engine::audit;
use serde_json::Value;

use super::{Options, output::print_line};

pub fn run(options: &Options) -> Result<()> {
    let client = options.client()?;
    let lines = audit::read(&client.home, &client.root)?;
    let older_lines = options.limit.map_or(0, |limit| lines.len().saturating_sub(limit));

    for line in &lines[older_lines..] {
        if options.json {
            writeln!(io::stdout(), "{line}")?;
        } else {
            let record: Value = serde_json::from_str(line)?;
            print_line(describe_record(&record))?;
        }
    }
    Ok(())
}

fn describe_record(record: &Value) -> String {
    let time = text_field(record, "ts");
    let client = text_field(record, "client");
    let operation = text_field(record, "operation");
    let status = text_field(record, "status");
    let arguments = &record["input"]["arguments"];
    let results = &record["resultCount"];
    let duration = &record["durationMs"];

    format!("{time} {client} {operation} {arguments}: {status}, {results} results, {duration} ms")
}

fn text_field<'a>(record: &'a Value, key: &str) -> &'a str {
    record[key].as_str().unwrap_or_default()
}
