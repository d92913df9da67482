//! Notices when imports of the workspace's own package lead to an installed copy of it,
//! which would hide every change from the files that use it.

use std::{collections::BTreeSet, path::Path};

use asklsp_text::words;

use super::verdict::Job;
use crate::{Answer, context::Context, fault::Outcome, files::module_name, history::Difference};

const MAX_SAMPLED_FILES: usize = 20;

/// The outermost folder that is a package and holds the file.
fn package_of<'a>(context: &Context, name: &'a str) -> Option<&'a Path> {
    let is_package = |folder: &&Path| {
        context.files.named(&format!("{}/__init__.py", folder.display())).is_some()
    };
    Path::new(name).ancestors().skip(1).take_while(is_package).last()
}

pub(super) async fn check(
    context: &Context,
    job: &Job,
    changes: &[&Difference],
    answer: &mut Answer,
) -> Outcome<()> {
    let packages: BTreeSet<_> =
        changes.iter().filter_map(|it| package_of(context, &it.name)).collect();
    // One at the server's root is found before anything installed.
    let is_nested = |it: &&Path| context.files.root.join(it).parent() != Some(&job.plan.root);
    for package in packages
        .into_iter()
        .filter(is_nested)
        .filter(|_| !job.plan.row.diagnostics_only)
        .collect::<Vec<_>>()
    {
        let name = module_name(package.to_str().unwrap_or_default());
        let outside: Vec<_> =
            job.files.iter().filter(|it| !Path::new(&*it.name).starts_with(package)).collect();
        for file in outside.into_iter().take(MAX_SAMPLED_FILES) {
            let source = context.source(file.clone()).await?;
            let import = words::occurrences(source.text.as_str(), name)
                .find(|it| source.syntax.is_import(it.start));
            let Some(import) = import else { continue };
            let found = answer.attempt(context.definitions(&source.site(import)).await)?;
            if let Some(copy) =
                found.and_then(|it| it.1.sites.into_iter().find(|it| it.file().external))
            {
                answer.doubt(installed_copy(&copy.file().name));
            }
            break;
        }
    }
    Ok(())
}

pub(crate) fn installed_copy(path: &str) -> String {
    format!(
        "Imports lead to an installed copy, {path}, and not to the workspace's own; install the project as editable in a .venv."
    )
}
