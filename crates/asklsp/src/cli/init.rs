//! `asklsp init`, the only command that writes in the workspace.

use anyhow::{Context, Result};
use asklsp_hosts::{Action, Host};

use super::{Options, say};

pub fn run(options: &Options) -> Result<()> {
    let root = options.client()?.root;
    let host =
        options.texts("host").first().and_then(|name| Host::named(name)).context("unknown host")?;
    let remove = options.flag("remove");
    let changes = host.plan(&root, if remove { Action::Remove } else { Action::Add })?;
    let shown =
        |path: &std::path::Path| path.strip_prefix(&root).unwrap_or(path).display().to_string();
    for change in &changes {
        if options.flag("dry-run") {
            change.diff(&root).lines().try_for_each(say)?;
        } else {
            change.apply()?;
            say(format!("{} {}", change.verb(), shown(&change.path)))?;
        }
    }
    for path in host.customised(&root)? {
        say(format!("kept your own asklsp entry in {}", shown(&path)))?;
    }
    if changes.is_empty() {
        say("Nothing to change.")?;
    } else if !remove && !options.flag("dry-run") {
        say(host.next_step())?;
    }
    Ok(())
}
