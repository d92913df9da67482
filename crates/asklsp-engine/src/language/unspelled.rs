//! The ways in which a language uses a symbol though no code spells its name.

/// A function, as far as its own file shows it.
pub(crate) struct Function<'a> {
    pub name: &'a str,
    /// With its attributes.
    pub header: &'a str,
    /// Whether it belongs to a type.
    pub is_method: bool,
    /// The trait of the `impl` block that it is in.
    pub of_trait: Option<&'a str>,
}

/// How the language comes to call a function by itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ImplicitCall {
    /// For these operators, keywords and functions, on a value of its type. A library can too.
    At(&'static [&'static str]),
    /// At operators which the server lists as its references. A library can too.
    Listed,
    /// To start the program.
    Entry,
}

/// How code gets hold of a class's subclasses.
pub(crate) struct Subclasses {
    /// The method that lists them.
    pub list: &'static str,
    /// The method that is given each new one.
    pub hook: &'static str,
    /// What a method calls the class that it is given.
    pub own_class: &'static str,
}

#[derive(Default)]
pub(crate) struct Unspelled {
    pub implicit_call: Option<fn(&Function<'_>) -> Option<ImplicitCall>>,
    /// The method that runs when an object is called.
    pub call_method: Option<&'static str>,
    /// The methods by which a container makes an object of the type that it holds.
    pub emplacers: &'static [&'static str],
    /// Whether a file of this name can give operators a meaning of its own.
    pub overloads_operators: Option<fn(&str) -> bool>,
    /// Whether a type that declares no constructor is made by that of its base.
    pub inherits_constructors: bool,
    /// What makes an object of the class that the code is in, or of a subclass.
    pub own_constructions: &'static [&'static str],
    pub subclasses: Option<Subclasses>,
    /// What makes an object of the type that is named next.
    pub factories: &'static [&'static str],
    /// The members that the standard library uses on whatever it is given.
    pub library_names: &'static [&'static str],
    /// How the names of methods start that a library's base class finds by name.
    pub dispatch_prefixes: &'static [&'static str],
    /// The decorators that leave a function to be called by its name alone. Each is the last
    /// name of one, or a name before that, such as pytest's `mark`.
    pub transparent_decorators: &'static [&'static str],
}

impl Unspelled {
    pub fn implicit_call(&self, function: &Function<'_>) -> Option<ImplicitCall> {
        self.implicit_call?(function)
    }
}

/// The tokens of the first row that has the name.
pub(super) fn look_up(
    table: &[(&[&str], &'static [&'static str])],
    name: &str,
) -> Option<ImplicitCall> {
    let (_, tokens) = table.iter().find(|(names, _)| names.contains(&name))?;
    Some(ImplicitCall::At(tokens))
}

/// For a language whose only such function is `main`.
pub(super) fn main_is_the_entry(function: &Function<'_>) -> Option<ImplicitCall> {
    (function.name == "main").then_some(ImplicitCall::Entry)
}
