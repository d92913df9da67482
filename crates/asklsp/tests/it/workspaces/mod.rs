//! Real checkouts and machines: several repositories, dependencies, sandboxes and faults.

mod dependencies;
mod following;
mod grants;
mod healing;
mod memory;
mod packages;
mod repositories;
mod sandboxes;

use testkit::Project;

/// Asserts the right answer about the shop, from ty.
#[track_caller]
fn answers(project: &Project) {
    project.ask("refs shop.py:total").complete().from("ty").at(&project.marked("ref"));
}
