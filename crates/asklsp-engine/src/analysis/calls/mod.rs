//! Who calls whom.

mod binding;
mod callees;
mod callers;
mod enclosing;
mod removed;
mod tree;

pub(crate) use self::{
    callees::{callees_of, callees_of_all},
    callers::{Callers, callers_of, describe_other_uses},
    removed::users_of_removed,
    tree::{Direction, Levels, Node, grow},
};
