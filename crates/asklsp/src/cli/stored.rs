//! The commands about what asklsp stores: the trust list, the audit log and the cache.

use std::io::{self, Write};

use anyhow::Result;
use asklsp_engine::{audit, cache, trust};
use serde_json::{Value, json};

use super::{Options, print_json, say, servers::stop_daemons};

pub fn trust(options: &Options) -> Result<()> {
    let client = options.client()?;
    if options.flag("revoke") {
        let revoked = trust::revoke(&client.home, &client.root)?;
        return match options.json {
            true => print_json(&json!({"revoked": revoked})),
            false => say(format!(
                "{} {}",
                client.root.display(),
                if revoked { "is no longer trusted." } else { "was not trusted." }
            )),
        };
    }
    let grants = match options.flag("list") {
        true => trust::list(&client.home)?,
        false => vec![trust::grant(&client.home, &client.root)?],
    };
    if options.json {
        return print_json(&json!({"trusted": grants}));
    }
    for grant in grants {
        say(format!(
            "Trusted {}: servers may run its build scripts, macros and programs, and fetch its dependencies.",
            grant.path.display()
        ))?;
        for server in grant.servers {
            say(format!("  {} in {}: {}", server.name, server.file, server.fields))?;
        }
    }
    Ok(())
}

pub fn log(options: &Options) -> Result<()> {
    let client = options.client()?;
    let records = audit::read(&client.home, &client.root)?;
    let limit = options.matches.get_one("limit").copied().unwrap_or(usize::MAX);
    for line in &records[records.len().saturating_sub(limit)..] {
        if options.json {
            writeln!(io::stdout(), "{line}")?;
            continue;
        }
        let record: Value = serde_json::from_str(line)?;
        let [ts, client, operation, status] = ["ts", "client", "operation", "status"]
            .map(|key| record[key].as_str().unwrap_or_default());
        let (arguments, results, duration) =
            (&record["input"]["arguments"], &record["resultCount"], &record["durationMs"]);
        say(format!(
            "{ts} {client} {operation} {arguments}: {status}, {results} results, {duration} ms"
        ))?;
    }
    Ok(())
}

pub async fn cache(options: &Options) -> Result<()> {
    let home = asklsp_engine::Home::from_env()?;
    let bytes = match options.flag("clear") {
        true => stop_daemons(options, true).await.and_then(|_| Ok(cache::trim(&home, 0)?))?,
        false => cache::size(&home),
    };
    match options.json {
        true => print_json(&json!({"path": home.cache().to_string_lossy(), "bytes": bytes})),
        false => say(format!("{} holds {} MB.", home.cache().display(), bytes / 1_000_000)),
    }
}
