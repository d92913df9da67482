//! `asklsp trust`: the checkouts whose own code servers may run.

use anyhow::Result;
use asklsp_engine::trust::{self, Grant};
use serde_json::json;

use super::{
    Options,
    output::{print_json, print_line},
};

pub fn grant(options: &Options) -> Result<()> {
    let client = options.client()?;
    let grant = trust::grant(&client.home, &client.root)?;
    print_grants(&[grant], options)?;
    if !options.json {
        print_line(
            "Servers may now run its build scripts, macros and programs, and fetch its dependencies.",
        )?;
    }
    Ok(())
}

pub fn list(options: &Options) -> Result<()> {
    let client = options.client()?;
    let grants = trust::list(&client.home)?;
    print_grants(&grants, options)
}

pub fn revoke(options: &Options) -> Result<()> {
    let client = options.client()?;
    let revoked = trust::revoke(&client.home, &client.root)?;

    if options.json {
        print_json(&json!({"revoked": revoked}))
    } else if revoked {
        print_line(format!("{} is no longer trusted.", client.root.display()))
    } else {
        print_line(format!("{} was not trusted.", client.root.display()))
    }
}

fn print_grants(grants: &[Grant], options: &Options) -> Result<()> {
    if options.json {
        return print_json(&json!({"trusted": grants}));
    }

    for grant in grants {
        print_line(format!("Trusted: {}", grant.path.display()))?;
        for server in &grant.servers {
            print_line(format!("  {} in {}: {}", server.name, server.file, server.fields))?;
        }
    }
    Ok(())
}
