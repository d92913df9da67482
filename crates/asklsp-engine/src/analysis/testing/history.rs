//! A past that is a list of files.

use std::{collections::BTreeSet, sync::Arc};

use async_trait::async_trait;
use camino::Utf8Path;

use super::{EXPORT_ROOT, Script};
use crate::{
    api::{Found, Gap, GapKind, Gaps, Result},
    files::{File, Files, WorkspacePath},
    history::{Changes, Difference, Export, History},
};

pub(super) struct ScriptedHistory<'a> {
    pub earlier: &'a [Arc<File>],
    pub present: &'a [Arc<File>],
    pub script: &'a Script,
}

#[async_trait(?Send)]
impl History for ScriptedHistory<'_> {
    async fn changes(&self, _revision: Option<&str>) -> Result<Found<Changes>> {
        let names: BTreeSet<_> =
            self.earlier.iter().chain(self.present).map(|file| &file.name).collect();
        let mut differences = Vec::new();
        for name in names {
            let old = named(self.earlier, name);
            let new = named(self.present, name);
            if text_of(old.as_deref()) != text_of(new.as_deref()) {
                differences.push(Difference { name: name.clone(), old, new });
            }
        }
        Ok(Gaps::new().with(Changes {
            data: Vec::new(),
            base_id: "0".into(),
            base_title: "HEAD".into(),
            is_first_sight: false,
            differences,
        }))
    }

    async fn export(&self, _revision: Option<&str>, _base_id: &str) -> Result<Export> {
        if self.script.export_fails.get() {
            return Err(Gap::new(GapKind::NoBaseline, "The disk is full.")
                .remedy("Free some.")
                .into());
        }
        self.script.exports.update(|exports| exports + 1);

        Ok(export_of(self.earlier))
    }

    async fn preview(&self, contents: Vec<Arc<File>>) -> Result<Export> {
        Ok(export_of(&contents))
    }
}

fn export_of(contents: &[Arc<File>]) -> Export {
    let root = Utf8Path::new(EXPORT_ROOT);
    let copies = contents.iter().filter_map(|file| {
        let text = text_of(Some(file))?.into();
        Some(Arc::new(File::in_memory(root.join(&*file.name), file.name.clone(), text)))
    });
    Export { files: Arc::new(Files::in_memory(root, copies.collect())), _lock: None }
}

fn named(files: &[Arc<File>], name: &WorkspacePath) -> Option<Arc<File>> {
    files.iter().find(|file| file.name == *name).cloned()
}

fn text_of(file: Option<&File>) -> Option<String> {
    Some(file?.text().ok()?.as_str().to_owned())
}
