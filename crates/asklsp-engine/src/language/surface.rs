//! What other files can see of a file, beside the headers of its declarations.

use camino::Utf8Path;

#[derive(Default)]
pub(crate) struct SurfaceRules {
    /// Whether a comment in the file at a path gives a type.
    pub is_typed_comment: Option<fn(&Utf8Path, &str) -> bool>,
    /// How the comments start that mean nothing to a build. In Go, any may be a constraint or C.
    pub idle_comments: &'static [&'static str],
    /// Given a function's text, whether its body bears on its type or on that of its object.
    pub body_shows: Option<fn(&str) -> bool>,
    /// Given a member's name and its type's header, whether all code that rests on it spells it.
    /// It is set only where the type of every member is written down.
    pub is_only_named: Option<fn(&str, &str) -> bool>,
    /// Whether no type can be made of all that a module has, so that only code which spells a new
    /// name can tell that it is there.
    pub hides_unspelled_names: bool,
    /// The function that supplies any name which its module lacks.
    pub catch_all: Option<&'static str>,
    /// The constant that counts the lines of a block, where a line may repeat the one above.
    pub counter: Option<&'static str>,
    /// Whether a line outside any declaration gives no name a meaning.
    pub binds_nothing: Option<fn(&str) -> bool>,
    /// What is in a line that brings in names for every file.
    pub global_directive: Option<&'static str>,
    /// Whether one import of a module gives its global declarations to every file.
    pub imports_bring_globals: bool,
    /// The modules whose names every file has.
    pub global_modules: &'static [&'static str],
}
