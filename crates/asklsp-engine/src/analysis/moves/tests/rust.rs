use insta::assert_snapshot;

use super::moving;

const SHOP: &str = r#"
//- Cargo.toml
package.name = "shop"
//- src/lib.rs
pub mod cart;
mod util;
//- src/util.rs
//! Helpers.

use crate::cart::{fee, Cart};
fn one() { fee::flat() }
//- src/cart.rs
/// Fees, as in `shop::cart::fee::flat()`.
#[allow(dead_code)]
pub mod fee;
pub use self::fee::flat;
pub struct Cart;
mod tests {
    use super::*;
    fn check() { fee::flat() }
}
//- src/cart/fee.rs
use super::Cart;
mod rate;
pub(super) const HELP: &str = include_str!("../help.txt");
//- src/cart/fee/rate.rs
use super::{HELP, super::Cart};
//- src/help.txt
//- tests/it.rs
use shop::{cart::{Cart, fee::flat}};
"#;

#[tokio::test]
async fn a_new_name_is_given_in_every_path() {
    assert_snapshot!(moving("src/cart/fee.rs", "src/cart/cost.rs", SHOP).await, @r"
    src/cart/fee.rs -> src/cart/cost.rs
    src/cart/fee/rate.rs -> src/cart/cost/rate.rs
    src/cart.rs
      + /// Fees, as in `shop::cart::cost::flat()`.
      + pub mod cost;
      + pub use self::cost::flat;
      +     fn check() { cost::flat() }
    src/util.rs
      + use crate::cart::{cost, Cart};
      + fn one() { cost::flat() }
    tests/it.rs
      + use shop::{cart::{Cart, cost::flat}};
    ");
}

#[tokio::test]
async fn a_new_parent_is_created() {
    assert_snapshot!(moving("src/cart/fee.rs", "src/money/cost.rs", SHOP).await, @r#"
    src/cart/fee.rs -> src/money/cost.rs
    src/cart/fee/rate.rs -> src/money/cost/rate.rs
    src/money.rs (new)
      + /// Fees, as in `shop::cart::fee::flat()`.
      + #[allow(dead_code)]
      + pub mod cost;
    src/cart.rs
      + pub use crate::money::cost::flat;
      +     fn check() { crate::money::cost::flat() }
    src/cart/fee.rs
      + use crate::cart::Cart;
      + pub(crate) const HELP: &str = include_str!("../help.txt");
    src/cart/fee/rate.rs
      + use super::HELP;
      + use crate::cart::Cart;
    src/lib.rs
      + pub mod money;
    src/util.rs
      + use crate::cart::Cart;
      + use crate::money::cost;
      + fn one() { cost::flat() }
    tests/it.rs
      + use shop::{cart::Cart};
      + use shop::money::cost::flat;
    "#);
}

#[tokio::test]
async fn a_private_parent_would_hide_a_public_module() {
    assert_snapshot!(moving("src/cart/fee.rs", "src/util/", SHOP).await, @r#"
    src/cart/fee.rs -> src/util/fee.rs
    src/cart/fee/rate.rs -> src/util/fee/rate.rs
    src/cart.rs
      + pub use crate::util::fee::flat;
      +     fn check() { crate::util::fee::flat() }
    src/cart/fee.rs
      + use crate::cart::Cart;
      + pub(crate) const HELP: &str = include_str!("../help.txt");
    src/cart/fee/rate.rs
      + use super::HELP;
      + use crate::cart::Cart;
    src/util.rs
      + /// Fees, as in `shop::cart::fee::flat()`.
      + #[allow(dead_code)]
      + pub mod fee;
      + 
      + use crate::cart::Cart;
    tests/it.rs
      + use shop::{cart::Cart};
      + use shop::util::fee::flat;
    gap: This module is not public, and would hide one that is.
      ? src/lib.rs: mod util;
    "#);
}

#[tokio::test]
async fn a_folder_takes_its_modules_file_along() {
    assert_snapshot!(moving("src/cart", "src/basket", SHOP).await, @r"
    src/cart.rs -> src/basket.rs
    src/cart/fee.rs -> src/basket/fee.rs
    src/cart/fee/rate.rs -> src/basket/fee/rate.rs
    src/cart.rs
      + /// Fees, as in `shop::basket::fee::flat()`.
    src/lib.rs
      + pub mod basket;
    src/util.rs
      + use crate::basket::{fee, Cart};
    tests/it.rs
      + use shop::{basket::{Cart, fee::flat}};
    ");
}

#[tokio::test]
async fn the_same_module_in_another_file_needs_only_its_paths_mended() {
    assert_snapshot!(moving("src/cart/fee.rs", "src/cart/fee/mod.rs", SHOP).await, @r#"
    src/cart/fee.rs -> src/cart/fee/mod.rs
    src/cart/fee.rs
      + pub(super) const HELP: &str = include_str!("../../help.txt");
    "#);
}

#[tokio::test]
async fn a_file_that_cargo_would_not_find_is_a_gap() {
    assert_snapshot!(moving("tests/it.rs", "checks/", SHOP).await, @r"
    tests/it.rs -> checks/it.rs
    gap: Cargo would not find this target: give its `path` in Cargo.toml.
      ? tests/it.rs: use shop::{cart::{Cart, fee::flat}};
    ");
    assert_snapshot!(moving("src/util.rs", "tests/", SHOP).await, @r"
    src/util.rs -> tests/util.rs
    gap: The module would be outside its crate's tree of modules.
    gap: With the patch, these imports would not lead to the same files.
      ? src/lib.rs: mod util;
    ");
}

#[tokio::test]
async fn a_target_that_is_listed_by_name_gets_a_path() {
    let fixture =
        "//- Cargo.toml\n[package]\nname = 'a'\n[[bench]]\nname = 'b'\n//- benches/b.rs\n";
    assert_snapshot!(moving("benches/b.rs", "benches/c.rs", fixture).await, @r#"
    benches/b.rs -> benches/c.rs
    Cargo.toml
      + path = "benches/c.rs"
    "#);
}

#[tokio::test]
async fn what_the_module_used_of_its_old_parent_is_opened_to_the_crate() {
    let fixture = "
//- Cargo.toml
package.name = 'a'
//- src/lib.rs
mod cart;
//- src/cart.rs
mod fee;
mod tax;
#[inline]
fn one() {}
//- src/cart/tax.rs
pub(super) struct Vat;
//- src/cart/fee.rs
use super::{tax::Vat};
fn flat() { super::one() }
";
    assert_snapshot!(moving("src/cart/fee.rs", "src/", fixture).await, @r"
    src/cart/fee.rs -> src/fee.rs
    src/cart.rs
      + pub(crate) mod tax;
      + pub(crate) fn one() {}
    src/cart/fee.rs
      + use crate::cart::{tax::Vat};
      + fn flat() { crate::cart::one() }
    src/cart/tax.rs
      + pub(crate) struct Vat;
    src/lib.rs
      + mod fee;
    ");
}
