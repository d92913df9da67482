use insta::assert_snapshot;

use super::moving;

const SHOP: &str = r#"
//- go.mod
module example.com/shop
//- main.go
package main

import "example.com/shop/cart"

func main() { cart.Flat(); cart.Total() }
//- report/report.go
package report

import (
	c "example.com/shop/cart"
)

var Fee = c.Flat()
//- cart/cart.go
package cart

func Total() int { return Flat() + rate }
func Other(Flat int) int { return Flat }
//- cart/fee.go
package cart

func Flat() int { return 1 }
//- cart/rate.go
package cart

const rate = 2
"#;

#[tokio::test]
async fn a_folder_changes_import_paths() {
    assert_snapshot!(moving("cart", "buy/basket", SHOP).await, @r#"
    cart/cart.go -> buy/basket/cart.go
    cart/fee.go -> buy/basket/fee.go
    cart/rate.go -> buy/basket/rate.go
    main.go
      + import "example.com/shop/buy/basket"
    report/report.go
      + 	c "example.com/shop/buy/basket"
    "#);
}

#[tokio::test]
async fn a_file_in_its_folder_needs_nothing_unless_its_name_is_a_constraint() {
    assert_snapshot!(moving("cart/fee.go", "cart/flat_fee.go", SHOP).await, @r"
    cart/fee.go -> cart/flat_fee.go
    ");
    assert_snapshot!(moving("cart/fee.go", "cart/fee_linux.go", SHOP).await, @r"
    cart/fee.go -> cart/fee_linux.go
    gap: The new name changes the builds that this file is part of.
      ? cart/fee.go: package cart
    ");
}

#[tokio::test]
async fn a_file_takes_its_names_to_another_package() {
    assert_snapshot!(moving("cart/fee.go", "money/", SHOP).await, @r#"
    cart/fee.go -> money/fee.go
    cart/cart.go
      + import "example.com/shop/money"
      + 
      + func Total() int { return money.Flat() + rate }
    cart/fee.go
      + package money
    main.go
      + import "example.com/shop/money"
      + 
      + func main() { money.Flat(); cart.Total() }
    report/report.go
      + 	"example.com/shop/money"
      + var Fee = money.Flat()
    "#);
    assert_snapshot!(moving("cart/fee.go", "report/", SHOP).await, @r#"
    cart/fee.go -> report/fee.go
    cart/cart.go
      + import "example.com/shop/report"
      + 
      + func Total() int { return report.Flat() + rate }
    cart/fee.go
      + package report
    main.go
      + import "example.com/shop/report"
      + 
      + func main() { report.Flat(); cart.Total() }
    report/report.go
      + var Fee = Flat()
    "#);
}

#[tokio::test]
async fn a_private_name_cannot_leave_its_users() {
    assert_snapshot!(moving("cart/rate.go", "money/", SHOP).await, @r"
    cart/rate.go -> money/rate.go
    cart/rate.go
      + package money
    gap: These names would be private to another package.
      ? cart/cart.go: func Total() int { return Flat() + rate }
    ");
}
