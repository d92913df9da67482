//! One file for each kind of question.

mod callees;
mod callers;
mod definition;
mod find;
mod hierarchy;
mod hover;
mod impact;
mod map;
mod outline;
mod patch;
mod references;
mod rename;
mod show;
mod tree;

use futures_util::{FutureExt, future::BoxFuture};

use crate::{Answer, Operation, check, context::Context, fault::Outcome};

/// Fills in `answer`. What is there when it fails still stands, unless the query was at fault.
pub(crate) fn run<'a>(context: &'a Context, answer: &'a mut Answer) -> BoxFuture<'a, Outcome<()>> {
    match context.query.operation {
        Operation::Definition => definition::definition(context, answer).boxed(),
        Operation::TypeDefinition => definition::type_definition(context, answer).boxed(),
        Operation::Item => definition::callable(context, answer).boxed(),
        Operation::References => references::run(context, answer).boxed(),
        Operation::Hover => hover::run(context, answer).boxed(),
        Operation::Show => show::run(context, answer).boxed(),
        Operation::Implementations => hierarchy::implementations(context, answer).boxed(),
        Operation::Supertypes => hierarchy::supertypes(context, answer).boxed(),
        Operation::Subtypes => hierarchy::subtypes(context, answer).boxed(),
        Operation::Callers => callers::run(context, answer).boxed(),
        Operation::Callees => callees::run(context, answer).boxed(),
        Operation::Outline => outline::run(context, answer).boxed(),
        Operation::Find => find::run(context, answer).boxed(),
        Operation::Check => check::run(context, answer).boxed(),
        Operation::Rename => rename::run(context, answer).boxed(),
        Operation::Impact => impact::run(context, answer).boxed(),
    }
}
