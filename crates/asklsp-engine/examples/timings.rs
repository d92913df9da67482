//! Times the library for the benchmarks: `timings ROOT` reads queries as JSON lines, such as
//! `{"operation": "hover", "target": "total"}`, and prints the milliseconds that each took.

use std::{error::Error, time::Instant};

use asklsp_engine::{Caller, Operation, Query, Workspace};
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Line {
    operation: Operation,
    target: String,
    new_name: Option<String>,
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let workspace = Workspace::open(std::env::args_os().nth(1).ok_or("usage: timings ROOT")?)?;
    let caller = Caller::named("timings");
    for line in std::io::stdin().lines() {
        let Line { operation, target, new_name } = serde_json::from_str(&line?)?;
        let target = Some(target).filter(|target| !target.is_empty());
        let query = Query::new(operation, target.into_iter().chain(new_name));

        let started = Instant::now();
        workspace.ask_as(&query, &caller).await;
        println!("{}", started.elapsed().as_secs_f64() * 1000.0);
    }
    workspace.shutdown().await;
    Ok(())
}
