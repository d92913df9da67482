//! `asklsp init`, the only command that writes in the workspace.

use std::path::{Display, Path};

use anyhow::Result;
use asklsp_hosts::Action;

use super::{
    Options,
    args::InitArgs,
    output::{print_line, print_lines},
};

pub fn run(args: &InitArgs, options: &Options) -> Result<()> {
    let root = options.client()?.root;
    let action = if args.remove { Action::Remove } else { Action::Add };
    let changes = args.host.plan(&root, action)?;

    for change in &changes {
        if args.dry_run {
            print_lines(&change.diff(&root))?;
        } else {
            change.apply()?;
            print_line(format!("{} {}", change.verb(), relative(&change.path, &root)))?;
        }
    }

    for path in args.host.customised(&root)? {
        print_line(format!("kept your own asklsp entry in {}", relative(&path, &root)))?;
    }

    if changes.is_empty() {
        print_line("Nothing to change.")?;
    } else if action == Action::Add && !args.dry_run {
        print_line(args.host.next_step())?;
    }
    Ok(())
}

fn relative<'a>(path: &'a Path, root: &Path) -> Display<'a> {
    path.strip_prefix(root).unwrap_or(path).display()
}
