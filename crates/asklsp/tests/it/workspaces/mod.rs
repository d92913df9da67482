//! Real checkouts and machines: several repositories, dependencies, sandboxes and faults.

mod grants;
mod healing;
mod packages;
mod sandboxes;

use testkit::Project;

/// Asserts the right answer about the shop, from ty.
#[track_caller]
fn answers(project: &Project) {
    project.ask("refs shop.py:total").complete().from("ty").at(&project.marked("ref"));
}
