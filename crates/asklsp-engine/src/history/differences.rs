//! Which files differ from an earlier state.

use std::{collections::BTreeSet, sync::Arc};

use asklsp_text::Text;
use rayon::prelude::*;

use super::base::Base;
use crate::{
    api::{Gap, Result},
    config::Config,
    files::{Checkouts, File, Files, Reader, Source, WorkspacePath},
};

/// A file that is not as it was. At least one side is there.
#[derive(Clone)]
pub(crate) struct Difference {
    pub name: WorkspacePath,
    pub old: Option<Arc<File>>,
    pub new: Option<Arc<File>>,
}

impl Difference {
    /// The new side, or else the old.
    pub fn file(&self) -> &Arc<File> {
        self.new.as_ref().or(self.old.as_ref()).expect("a difference has at least one side")
    }

    pub fn is_deletion(&self) -> bool {
        self.new.is_none()
    }

    /// The old side and the new, parsed.
    pub async fn sources(&self, reader: &Reader) -> Result<(Option<Source>, Option<Source>)> {
        Ok((parse(self.old.as_ref(), reader).await?, parse(self.new.as_ref(), reader).await?))
    }
}

async fn parse(side: Option<&Arc<File>>, reader: &Reader) -> Result<Option<Source>> {
    match side {
        Some(file) => reader.source(file).await.map(Some),
        None => Ok(None),
    }
}

/// It is kept, so that the next one need look only at what has changed since.
pub(super) struct Comparison {
    pub base: Arc<Base>,
    config: Arc<Config>,
    generation: u64,
    /// In order of name.
    pub differences: Vec<Difference>,
    /// The same of the files that no server reads.
    pub data: Vec<Difference>,
    /// The files that could not be compared.
    pub failures: Vec<(WorkspacePath, Gap)>,
}

impl Comparison {
    pub fn new(
        base: Arc<Base>,
        files: &Files,
        config: Arc<Config>,
        earlier: Option<Comparison>,
    ) -> Result<Comparison> {
        let earlier = earlier.filter(|earlier| {
            Arc::ptr_eq(&earlier.base, &base) && Arc::ptr_eq(&earlier.config, &config)
        });
        let (journal, generation) =
            files.changes_since(earlier.as_ref().map_or(0, |earlier| earlier.generation));

        let all = files.all();
        let mut names = BTreeSet::new();
        let mut differences = Vec::new();
        let mut data = Vec::new();
        if let (Some(earlier), Some(journal)) = (&earlier, &journal) {
            names.extend(journal.iter().map(|change| change.name.as_str()));
            names.extend(earlier.failures.iter().map(|(name, _)| name.as_str()));
            differences = earlier.differences.clone();
            data = earlier.data.clone();
            for kept in [&mut differences, &mut data] {
                kept.retain(|difference| !names.contains(difference.name.as_str()));
            }
        } else {
            names.extend(all.iter().map(|file| file.name.as_str()));
            names.extend(base.names());
        }

        data.extend(compare_data(&names, &base, files, &config));
        data.sort_by(|a, b| a.name.cmp(&b.name));

        let mut failures = Vec::new();
        for (name, outcome) in compare_all(names, &base, files, &config) {
            match outcome {
                Ok(difference) => differences.push(difference),
                Err(error) => failures.push((name.into(), error.into_gap()?.path(name))),
            }
        }
        differences.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(Comparison { base, config, generation, differences, data, failures })
    }
}

fn compare_all<'a>(
    names: BTreeSet<&'a str>,
    base: &Base,
    files: &Files,
    config: &Config,
) -> Vec<(&'a str, Result<Difference>)> {
    let checkouts = files.checkouts();
    // Code can embed a file of any kind, so every deletion counts.
    let relevant = names.into_par_iter().filter(|name| {
        files.named(name).is_none_or(|file| config.routes.bears_on_code(file.routing_name()))
    });
    let outcomes = relevant
        .filter_map(|name| Some((name, compare(name, base, files, &checkouts).transpose()?)));
    outcomes.collect()
}

fn compare_data(
    names: &BTreeSet<&str>,
    base: &Base,
    files: &Files,
    config: &Config,
) -> Vec<Difference> {
    let checkouts = files.checkouts();
    let candidates = names.par_iter().filter_map(|name| files.named(name)).filter(|file| {
        let is_data = !file.external && !config.routes.bears_on_code(file.routing_name());
        is_data && base.records_data_at(file.name.as_str()) && !base.vouches_for(file, &checkouts)
    });
    candidates.filter_map(|file| difference_in_bytes(file, base)).collect()
}

/// What cannot be read, then or now, is taken to differ.
fn difference_in_bytes(file: Arc<File>, base: &Base) -> Option<Difference> {
    let old = if file.is_too_large() { Ok(None) } else { base.bytes(file.name.as_str()) };
    let old = old.ok().flatten();
    if old.as_ref().is_some_and(|old| std::fs::read(&file.path).is_ok_and(|new| new == *old)) {
        return None;
    }

    let name = file.name.clone();
    let old =
        old.map(|bytes| File::in_memory(file.path.clone(), name.clone(), Text::decode(bytes)));
    Some(Difference { name, old: old.map(Arc::new), new: Some(file) })
}

fn compare(
    name: &str,
    base: &Base,
    files: &Files,
    checkouts: &Checkouts,
) -> Result<Option<Difference>> {
    let on_disk = files.named(name);
    let is_unchanged = match &on_disk {
        Some(file) => base.vouches_for(file, checkouts),
        None => checkouts.of(name).index().is_some_and(|index| index.skips(name)),
    };
    if is_unchanged {
        return Ok(None);
    }

    let mut old = base.bytes(name)?.map(Text::decode);
    if on_disk.is_none() && base.left_out(name) {
        // What it held is not known, but that it was deleted is.
        old = Some(String::new().into());
    }
    let new = on_disk.filter(|file| !file.external || old.is_some());
    if are_same(old.as_ref(), new.as_deref())? {
        return Ok(None);
    }

    let old = old.map(|text| Arc::new(File::in_memory(files.root.join(name), name.into(), text)));
    Ok(Some(Difference { name: name.into(), old, new }))
}

fn are_same(old: Option<&Text>, new: Option<&File>) -> Result<bool> {
    Ok(match (old, new) {
        (Some(_), Some(new)) if new.is_too_large() => false,
        // Git may store other line endings than it checks out.
        (Some(old), Some(new)) => old.as_str().lines().eq(new.text()?.as_str().lines()),
        (old, new) => old.is_none() && new.is_none(),
    })
}
