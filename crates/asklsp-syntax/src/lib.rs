//! What tree-sitter can tell about one file: its symbols, its comments and strings, and which
//! names are imported, called or assigned.
//!
//! ```
//! use std::path::Path;
//!
//! let python = asklsp_syntax::Grammar::for_path(Path::new("shapes.py")).unwrap();
//! let syntax = python.parse("class Square:\n    def area(self): ...\n");
//! assert_eq!(syntax.qualified(1), "Square.area");
//! ```
//!
//! A language is an entry of `languages.rs` and a file in `queries/`, whose README lists the
//! captures. `macros` hides what would mislead the `parser`, which builds a `tree`. `query` gives
//! its nodes roles, and `analysis` and `outline` turn the roles into a [`Syntax`].

mod analysis;
mod components;
mod damage;
mod doc_tags;
mod extent;
mod grammar;
mod kinds;
mod languages;
mod macros;
mod names;
mod order;
mod outline;
mod parser;
mod prefilter;
mod prose;
mod query;
mod syntax;
mod tree;

pub use grammar::Grammar;
pub use syntax::{Alias, AnonymousBase, Form, Symbol, Syntax};
