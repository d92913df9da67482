//! `asklsp cache`. Walking and deleting the cache are slow, so they run outside the runtime.

use anyhow::Result;
use asklsp_engine::{Home, cache};
use serde_json::json;

use super::{
    Options, block_on,
    control::{Daemons, stop_daemons},
    output::{megabytes, print_json, print_line},
};

pub fn show(options: &Options) -> Result<()> {
    let home = Home::from_env()?;
    print_size(&home, cache::size(&home), options)
}

pub fn clear(options: &Options) -> Result<()> {
    let home = Home::from_env()?;

    // Trimming spares the cache of any workspace that is running.
    block_on(stop_daemons(Daemons::All, options))?;
    let bytes_left = cache::trim(&home, 0)?;

    print_size(&home, bytes_left, options)
}

fn print_size(home: &Home, bytes: u64, options: &Options) -> Result<()> {
    let folder = home.cache();
    if options.json {
        print_json(&json!({"path": folder.to_string_lossy(), "bytes": bytes}))
    } else {
        print_line(format!("{} holds {} MB.", folder.display(), megabytes(bytes)))
    }
}
