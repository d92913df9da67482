//! Who calls whom.

mod binding;
mod callees;
mod callers;
mod enclosing;
mod removed;
mod tree;

pub(crate) use self::{
    binding::not_bound_elsewhere,
    callees::{callees_of, callees_of_all, with_body},
    callers::{
        Callers, all_ways_into, callers_of, can_be_called_as_a_value, describe_other_uses,
        found_by_name, joint_names, other_uses,
    },
    enclosing::{by_caller, holder_of, module_node},
    removed::users_of_removed,
    tree::{Direction, Node, Placed, grow, nest, stops_short},
};
