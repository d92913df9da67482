//! Respells `use` items, where a path that leaves its group needs an item of its own.

use asklsp_text::{Span, words};

use super::{
    modules::ModulePath,
    names,
    respelling::Speller,
    use_trees::{End, Use, UseTree},
};
use crate::language::imports::Mending;

impl Speller<'_> {
    pub fn mend_use(&self, item: &Use, mending: &mut Mending) {
        let mut taken = Vec::new();
        let is_kept = self.mend_tree(&item.tree, None, &mut taken, mending);

        let head = self.code.slice(Span { start: item.span.start, end: item.tree.span.start });
        let separator = self.code.break_after(item.span);
        let added: Vec<_> = taken.iter().map(|tree| format!("{head}{tree};")).collect();
        match (is_kept, added.is_empty()) {
            (true, true) => {}
            (true, false) => mending.insert(
                self.name(),
                item.span.end,
                separator.clone() + &added.join(&separator),
            ),
            (false, true) => mending.replace(self.name(), self.code.with_its_lines(item.span), ""),
            (false, false) => mending.replace(self.name(), item.span, added.join(&separator)),
        }
    }

    /// Tells whether anything of the tree stays. What must go to an item of its own is `taken`.
    fn mend_tree(
        &self,
        tree: &UseTree,
        base: Option<&ModulePath>,
        taken: &mut Vec<String>,
        mending: &mut Mending,
    ) -> bool {
        let segments = &tree.segments;
        let mut steps = self.walk(base, segments);
        self.open_up(base, segments, &steps, mending);
        let is_whole = steps.len() == segments.len();
        let end = steps.last().map(|step| &step.module).or(base).filter(|_| is_whole).cloned();

        if let (End::Name { alias }, Some(end)) = (&tree.end, &end)
            && let Some(relocation) = self.relocation_of(end)
        {
            if self.means_a_namesake(tree, end) {
                steps.pop();
            } else if alias.is_none()
                && relocation.changes_parent()
                && relocation.new.parent().as_ref() == Some(&self.module.path)
            {
                // The module's own `mod` item comes here, and gives it that name.
                return false;
            }
        }

        let mut own = Mending::default();
        let broken = self.find_break(base, segments, &steps);
        match (base, &broken) {
            (Some(base), Some(broken)) => match broken.target.below(&self.new_path(base)) {
                Some(names @ [_, ..]) => own.replace(self.name(), broken.span, names.join("::")),
                _ => {
                    let rest = self.code.slice(Span { start: broken.span.end, end: tree.span.end });
                    taken.push(self.spell(&broken.target, "crate") + rest);
                    return false;
                }
            },
            (Some(_), None) => self.rename_segments(segments, &steps, 0, &mut own),
            (None, _) => self.mend_path(segments, &steps, &mut own),
        }

        if let End::Group(trees) = &tree.end
            && (end.is_some() || segments.is_empty())
        {
            let gone =
                trees.iter().filter(|inner| !self.mend_tree(inner, end.as_ref(), taken, &mut own));
            let gone: Vec<_> = gone.map(|inner| inner.span).collect();
            if gone.len() == trees.len() && !trees.is_empty() {
                return false;
            }
            let spans: Vec<_> = trees.iter().map(|inner| inner.span).collect();
            self.remove_from_group(tree, &spans, &gone, &mut own);
        }
        mending.edits.extend(own.edits);
        true
    }

    /// A group that is left with one tree loses its braces.
    fn remove_from_group(
        &self,
        group: &UseTree,
        trees: &[Span],
        gone: &[Span],
        mending: &mut Mending,
    ) {
        let kept: Vec<_> = trees.iter().filter(|tree| !gone.contains(tree)).collect();
        match (&kept[..], group.segments.last()) {
            ([only], Some(last))
                if !gone.is_empty() && !self.code.slice(**only).starts_with("self") =>
            {
                mending.replace(self.name(), Span { start: last.end, end: only.start }, "::");
                mending.replace(self.name(), Span { start: only.end, end: group.span.end }, "");
            }
            _ => mending.remove_items(self.name(), trees, gone),
        }
    }

    /// Whether `use parent::fee` is there for a function `fee`, and not for the module.
    fn means_a_namesake(&self, tree: &UseTree, module: &ModulePath) -> bool {
        let is_by_name =
            tree.segments.last().is_some_and(|last| self.code.slice(*last) == module.name());
        let prefix = format!("{}::", module.name());
        let mut uses = words::occurrences(&self.code.masked, &prefix);
        is_by_name
            && names::has_namesake(self.modules, module)
            && !uses.any(|word| !self.code.line_before(word.start).ends_with("::"))
    }
}
