//! Types with no name: anonymous classes, and the bodies of an enum's constants.

use asklsp_text::{Kind, Span};

use crate::files::{Site, Source};

/// The span of the anonymous class whose header names a base at this site.
pub(super) fn class_at(site: &Site) -> Option<Span> {
    let mut bases = site.source.syntax.anonymous_bases.iter();
    bases.find(|base| base.name == site.span).map(|base| base.class)
}

/// Where the member's anonymous class names its bases. Empty for any other member.
pub(super) fn bases_around(member: &Site) -> Vec<Site> {
    let class = member.symbol_index().and_then(|index| class_of(&member.source, index));
    class.map(|class| bases_of_class(&member.source, class)).unwrap_or_default()
}

pub(super) fn bases_of_class(source: &Source, class: Span) -> Vec<Site> {
    let own = source.syntax.anonymous_bases.iter().filter(|base| base.class == class);
    own.map(|base| source.site(base.name)).collect()
}

pub(super) fn members_of(source: &Source, class: Span) -> Vec<Site> {
    let inside = source.symbols().filter(|(_, symbol)| class.covers(symbol.span));
    let own = inside.filter(|(index, _)| class_of(source, *index) == Some(class));
    own.map(|(index, _)| source.symbol_site(index)).collect()
}

/// The members that the constants of an enum declare for themselves.
pub(super) fn members_of_constants(class: &Site) -> Vec<Site> {
    let constants = class.members().filter(|member| member.declares(|kind| kind == Kind::Variant));
    let members = constants.flat_map(|constant| constant.members().collect::<Vec<_>>());
    members.filter(|member| member.is_function() && bases_around(member).is_empty()).collect()
}

/// The enum, for a method that one of its constants declares.
pub(super) fn enum_around(method: &Site) -> Option<Site> {
    let constant = method.parent().filter(|parent| parent.declares(|kind| kind == Kind::Variant));
    constant.filter(|_| method.is_function())?.parent()
}

/// The anonymous class that a symbol is directly in.
fn class_of(source: &Source, index: usize) -> Option<Span> {
    let symbol = source.symbol(index);
    let classes = source.syntax.anonymous_bases.iter().map(|base| base.class);
    let around = classes.filter(|class| class.covers(symbol.name_span));
    let innermost = around.max_by_key(|class| class.start)?;

    let parent = symbol.parent.map(|parent| source.symbol(parent as usize));
    let is_nested_deeper = parent.is_some_and(|parent| innermost.covers(parent.name_span));
    (!is_nested_deeper).then_some(innermost)
}
