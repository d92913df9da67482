//! Copies the source of compiled Java classes into the cache, where it reads as any dependency's.

use asklsp_client::{Location, Resource};
use asklsp_text::words;
use camino::{Utf8Path, Utf8PathBuf};

use super::lsp_server::LspServer;
use crate::{
    api::{Error, Gap, GapKind, Result},
    files::File,
    storage::{disk, home},
};

const FOLDER: &str = "classes";
/// That of a file beside each copy, which says what class it is from.
const URI_EXTENSION: &str = "uri";

impl LspServer {
    /// Makes a location in a class one in the copy of its source, if it has any.
    pub(super) async fn locate_source(&self, location: &mut Location) -> Result<()> {
        let Some(uri) = location.resource.class_file() else { return Ok(()) };
        let copy = self.plan().data.join(FOLDER).join(path_of_copy(uri));

        let is_copied = self.instance.copied_classes.lock().contains(&copy);
        location.resource = if is_copied || self.copy_source(uri, &copy).await? {
            Resource::File(copy)
        } else {
            Resource::Other(without_query(uri).into())
        };
        Ok(())
    }

    /// Says whether the class has a source.
    async fn copy_source(&self, uri: &str, copy: &Utf8Path) -> Result<bool> {
        let source = match self.ask(self.client().source_of_class(uri)).await {
            Ok(Some(source)) => source,
            // The place is then given by its URI.
            Ok(None) | Err(Error::Refused(_)) => return Ok(false),
            Err(error) => return Err(error),
        };

        let written = disk::replace(copy.with_extension(URI_EXTENSION), uri.as_bytes())
            .and_then(|()| disk::replace(copy, source.as_bytes()));
        if let Err(error) = written {
            let gap = Gap::new(GapKind::Setup, format!("Cannot write {copy}: {error}."));
            return Err(gap.remedy("Mend that, and ask again.").into());
        }
        self.instance.copied_classes.lock().insert(copy.into());
        Ok(true)
    }

    /// A query may start in a copy that an earlier run of the server gave.
    pub(super) fn recall_class_of(&self, file: &File) {
        if file.path.starts_with(self.plan().data.join(FOLDER))
            && let Ok(uri) = disk::read_small(file.path.with_extension(URI_EXTENSION))
        {
            self.client().add_copy_of_class(&file.path, &String::from_utf8_lossy(&uri));
        }
    }
}

/// `jdt://contents/a.jar/shop.tax/Fee$Rate.class` is copied to `KEY/a.jar/shop/tax/Fee.java`.
fn path_of_copy(uri: &str) -> Utf8PathBuf {
    let mut parts = without_query(uri).rsplit('/');
    let [class, package, archive] = [(); 3].map(|()| parts.next().unwrap_or_default());

    // Only words are taken, so that no URI leads out of the folder.
    let words_of = |text: &str| -> Vec<String> {
        words::all(text).map(|word| text[word.range()].into()).collect()
    };
    let mut path = Utf8PathBuf::from(home::key(uri));
    path.push(words_of(archive).join("."));
    path.extend(words_of(package));
    path.push(format!("{}.java", words_of(class).first().map_or("Class", String::as_str)));
    path
}

fn without_query(uri: &str) -> &str {
    uri.split_once('?').map_or(uri, |(before, _)| before)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_is_named_as_its_source_and_stays_in_its_folder() {
        let inner = path_of_copy("jdt://contents/a.jar/shop.tax/Fee$Rate.class?=p/%5C/a.jar");
        assert!(inner.ends_with("a.jar/shop/tax/Fee.java"), "{inner}");

        let odd = path_of_copy("jdt://contents/../../..");
        assert_eq!(odd.iter().skip(1).collect::<Vec<_>>(), ["Class.java"]);
    }
}
