//! One file for each kind of question. Each goes from analysis to the findings of an answer.

mod callable;
mod callees;
mod callers;
mod check;
mod definition;
mod find;
mod hierarchy;
mod hover;
mod impact;
mod move_file;
mod outline;
mod references;
mod rename;
mod show;
#[cfg(test)]
mod tests;
mod type_definition;

use futures_util::{FutureExt, future::LocalBoxFuture};

use crate::{
    analysis::{Scope, problems::Past},
    api::{Findings, Found, Operation, Query, Result},
};

pub(crate) fn run<'a>(
    scope: &'a Scope<'a>,
    past: Past<'a>,
    query: &'a Query,
) -> LocalBoxFuture<'a, Result<Found<Findings>>> {
    match query.operation {
        Operation::Definition => definition::run(scope, query).boxed_local(),
        Operation::TypeDefinition => type_definition::run(scope, query).boxed_local(),
        Operation::Item => callable::run(scope, query).boxed_local(),
        Operation::References => references::run(scope, query).boxed_local(),
        Operation::Hover => hover::run(scope, query).boxed_local(),
        Operation::Show => show::run(scope, query).boxed_local(),
        Operation::Implementations => hierarchy::implementations(scope, query).boxed_local(),
        Operation::Supertypes => hierarchy::supertypes(scope, query).boxed_local(),
        Operation::Subtypes => hierarchy::subtypes(scope, query).boxed_local(),
        Operation::Callers => callers::run(scope, query).boxed_local(),
        Operation::Callees => callees::run(scope, query).boxed_local(),
        Operation::Outline => outline::run(scope, query).boxed_local(),
        Operation::Find => find::run(scope, query).boxed_local(),
        Operation::Check => check::run(scope, past, query).boxed_local(),
        Operation::Rename => rename::run(scope, past.history, query).boxed_local(),
        Operation::Move => move_file::run(scope, past.history, query).boxed_local(),
        Operation::Impact => impact::run(scope, past.history, query).boxed_local(),
    }
}
