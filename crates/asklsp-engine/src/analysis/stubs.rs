//! Files such as `shop.pyi` and `shop.d.ts`, which servers read in place of the code itself.

use crate::{config::Config, files::Site};

pub(super) fn is_in_stub(site: &Site, config: &Config) -> bool {
    stub_stem(site, config).is_some()
}

/// Whether `stub` declares, in a stub file, what `code` defines in the file beside it.
pub(super) fn describes(stub: &Site, code: &Site, config: &Config) -> bool {
    let Some(stem) = stub_stem(stub, config) else { return false };
    let code_stem = code.file().name.as_str().rsplit_once('.').map(|(stem, _)| stem);

    code_stem == Some(stem)
        && !is_in_stub(code, config)
        && stub.is_declaration()
        && stub.qualified_name() == code.qualified_name()
}

fn stub_stem<'a>(site: &'a Site, config: &Config) -> Option<&'a str> {
    site.file().linkage(config).stub_stem(site.file().name.as_str())
}
