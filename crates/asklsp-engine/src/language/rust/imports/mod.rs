//! Rust's imports of files: `mod name;` and the `include!` macros.
//!
//! A `use` loads no file. Any file of a crate can name any other, and the crates that it depends on.

mod crates;
mod declarations;
mod manifest;
mod modules;
mod moving;
mod names;
mod privacy;
mod redeclaring;
mod respelling;
mod respelling_uses;
mod use_trees;

use std::sync::{Arc, LazyLock};

use regex::Regex;

use self::crates::Crates;
use crate::language::{
    imports::{
        Code, Companions, ImportForm, ImportRules, Mending, Move, Resolver, Tree, Written,
        WrittenImport,
    },
    pattern,
};

pub(super) struct Rules;

impl ImportRules for Rules {
    fn family(&self) -> &'static str {
        "rust"
    }

    /// The members of a `mod` are the folders that the inline modules around it stand for.
    fn read(&self, code: &Code) -> Written {
        static INCLUDE: LazyLock<Regex> = LazyLock::new(|| {
            pattern(r##"include(?:_str|_bytes)?!\s*[(\[{]\s*(?:r#*)?"([^"\n]+)""##)
        });

        let included = INCLUDE.captures_iter(&code.masked).filter_map(|found| found.get(1));
        let mut imports: Vec<_> =
            included.map(|path| code.import_at(path, ImportForm::Path)).collect();

        let declarations = declarations::read(code);
        for declaration in declarations.iter().filter(|declaration| declaration.body.is_none()) {
            let around = declarations::around(&declarations, declaration.name.start);
            let members: Vec<_> = around.map(|inline| inline.folder(code).to_owned()).collect();

            let by_path = declaration.paths.iter().map(|path| (*path, ImportForm::Path));
            let by_name =
                (!declaration.has_fixed_path).then_some((declaration.name, ImportForm::Static));
            for (span, form) in by_path.chain(by_name) {
                let import = WrittenImport::new(span, code.slice(span), form);
                imports.push(WrittenImport { members: members.clone(), ..import });
            }
        }
        imports.sort_by_key(|import| import.span);
        Written { imports, ..Written::default() }
    }

    fn resolver<'a>(&self, tree: &'a Arc<dyn Tree>) -> Box<dyn Resolver + 'a> {
        Box::new(Crates::new(&**tree))
    }

    fn companions(&self, tree: &dyn Tree, from: &str, to: &str) -> Result<Companions, String> {
        Ok(moving::companions(tree, from, to))
    }

    fn mend(&self, moved: &Move, mending: &mut Mending) {
        moving::mend(moved, mending);
    }
}
