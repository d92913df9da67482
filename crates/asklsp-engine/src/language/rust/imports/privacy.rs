//! Widens what a move would make private: a module's items to its old parent, and the other way.
//!
//! Only what a path names is seen here. A private field or method is left for the compiler to find.

use std::sync::LazyLock;

use asklsp_text::{Kind, Span};
use regex::Regex;

use super::{
    declarations::VISIBILITY,
    modules::{Module, ModulePath},
    names::Step,
    respelling::{Speller, segments_of},
};
use crate::language::{imports::Mending, pattern};

impl Speller<'_> {
    /// `pub(super)` and `pub(in ..)` must go on covering what they did, and name an ancestor.
    pub fn mend_visibilities(&self, mending: &mut Mending) {
        static RESTRICTED: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"pub\s*\(\s*((?:super|in\s+([\w:]+)))\s*\)"));
        let scope = self.new_path(&self.module.path);

        for found in RESTRICTED.captures_iter(&self.code.masked) {
            let Some((inside, path)) =
                found.get(1).map(|inside| (inside, found.get(2).unwrap_or(inside)))
            else {
                continue;
            };
            let span = Span::from(inside.range());
            if !self.module.holds(span.start) || mending.replaces(self.name(), span) {
                continue;
            }

            let segments = segments_of(path.as_str(), path.start() as u32);
            let steps = self.walk(None, &segments);
            let Some(last) = steps.last().filter(|_| steps.len() == segments.len()) else {
                continue;
            };
            let covered = self.new_path(&last.module);
            if found.get(2).is_none() {
                if scope.parent().is_none_or(|parent| covered.below(&parent).is_none()) {
                    mending.replace(self.name(), span, "crate");
                }
            } else if scope.below(&covered).is_none() {
                mending.replace(self.name(), span, "crate");
            } else {
                self.mend_path(&segments, &steps, mending);
            }
        }
    }

    /// Makes `pub(crate)` each module and item on a path that this module would no longer see.
    pub fn open_up(
        &self,
        base: Option<&ModulePath>,
        segments: &[Span],
        steps: &[Step],
        mending: &mut Mending,
    ) {
        let scope = self.new_path(&self.module.path);
        if scope == self.module.path {
            return;
        }

        // Each segment is looked up in the module that the one before it names.
        let owners = std::iter::once(base).chain(steps.iter().map(|step| Some(&step.module)));
        for (owner, segment) in owners.zip(segments) {
            let stays = |owner: &&ModulePath| {
                owner.in_crate == scope.in_crate && self.new_path(owner) == **owner
            };
            let Some(owner) = owner.filter(stays) else { continue };

            for module in self.modules.at(owner) {
                for span in visibilities_of(module, self.code.slice(*segment)) {
                    let covered = match module.file.code.slice(span).trim() {
                        "" => Some(owner.clone()),
                        "pub(super)" => owner.parent(),
                        _ => None,
                    };
                    let is_hidden = covered.is_some_and(|covered| scope.below(&covered).is_none());
                    if is_hidden && !mending.replaces(&module.file.name, span) {
                        mending.replace(&module.file.name, span, "pub(crate) ");
                    }
                }
            }
        }
    }
}

/// Where the visibility is, or would be, of each item that a module declares by this name.
fn visibilities_of(module: &Module, name: &str) -> Vec<Span> {
    static START: LazyLock<Regex> = LazyLock::new(|| pattern(&format!(r"\A{VISIBILITY}")));
    let code = &module.file.code;
    let symbols = &code.syntax.symbols;

    let items = symbols.iter().filter(|symbol| {
        let is_item =
            symbol.parent.is_none_or(|parent| symbols[parent as usize].kind == Kind::Module);
        let can_be_public = !matches!(symbol.kind, Kind::Impl | Kind::Macro);
        *symbol.name == *name && is_item && can_be_public && module.holds(symbol.name_span.start)
    });
    let visibilities = items.filter_map(|item| {
        let visibility = START.find(&code.masked[item.signature.range()])?;
        Some(Span::from(visibility.range()).shifted(item.signature.start))
    });
    visibilities.collect()
}
