//! The crate through its public API, as one binary: linking the grammars is slow.

mod c_family;
mod components;
mod corpus;
mod damage;
mod ecmascript;
mod go;
mod java;
mod lookups;
mod macros;
mod optional;
mod python;
mod rust;
mod sizes;
mod support;
mod values;
