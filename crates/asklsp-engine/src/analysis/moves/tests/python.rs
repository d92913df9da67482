use insta::assert_snapshot;

use super::moving;

const SHOP: &str = r#"
//- shop/__init__.py
//- shop/util.py
//- shop/fee.py
from . import util
from .util import one
def flat(): ...
//- shop/fee.pyi
def flat(): ...
//- shop/cart.py
from . import (
    fee,
    util,
)
from .fee import flat
def late():
    from shop import util, fee as f
//- tests/test_fee.py
import shop.fee
import shop.fee as f
shop.fee.flat(shop.util.one)
mock.patch("shop.fee.flat")
importlib.import_module("shop.fee")
emit("shop.fee.paid")
# See shop.fee.
//- pyproject.toml
scripts.fee = "shop.fee:flat"
"#;

const HIDDEN: &str = r#"
//- shop/__init__.py
from .fee import fee
//- shop/fee.py
def fee(): ...
//- main.py
from shop import fee
import json
"#;

const SCRIPT: &str = r#"
//- tools/run.py
import helper
if __name__ == "__main__":
    open(os.path.dirname(__file__) + "/data.txt")
//- tools/helper.py
"#;

#[tokio::test]
async fn a_module_goes_into_a_new_package_with_its_stub() {
    assert_snapshot!(moving("shop/fee.py", "shop/money/", SHOP).await, @r#"
    shop/fee.py -> shop/money/fee.py
    shop/fee.pyi -> shop/money/fee.pyi
    shop/money/__init__.py (new)
    pyproject.toml
      + scripts.fee = "shop.money.fee:flat"
    shop/cart.py
      + from .money import fee
      + from .money.fee import flat
      +     from shop.money import fee as f
      +     from shop import util
    shop/fee.py
      + from .. import util
      + from ..util import one
    tests/test_fee.py
      + import shop.money.fee
      + import shop.money.fee as f
      + shop.money.fee.flat(shop.util.one)
      + mock.patch("shop.money.fee.flat")
      + importlib.import_module("shop.money.fee")
    gap: These lines may name a module that moves.
      ? tests/test_fee.py: emit("shop.fee.paid")
    "#);
}

#[tokio::test]
async fn a_module_leaves_its_package() {
    assert_snapshot!(moving("shop/fee.py", "cost.py", SHOP).await, @r#"
    shop/fee.py -> cost.py
    shop/fee.pyi -> cost.pyi
    pyproject.toml
      + scripts.fee = "cost:flat"
    shop/cart.py
      + import cost as fee
      + from cost import flat
      +     import cost as f
      +     from shop import util
    shop/fee.py
      + from shop import util
      + from shop.util import one
    tests/test_fee.py
      + import shop.util
      + import cost
      + import cost as f
      + cost.flat(shop.util.one)
      + mock.patch("cost.flat")
      + importlib.import_module("cost")
    gap: These lines may name a module that moves.
      ? tests/test_fee.py: emit("shop.fee.paid")
    "#);
}

#[tokio::test]
async fn a_package_is_renamed() {
    assert_snapshot!(moving("shop", "store", SHOP).await, @r#"
    shop/__init__.py -> store/__init__.py
    shop/cart.py -> store/cart.py
    shop/fee.py -> store/fee.py
    shop/fee.pyi -> store/fee.pyi
    shop/util.py -> store/util.py
    pyproject.toml
      + scripts.fee = "store.fee:flat"
    shop/cart.py
      +     from store import util, fee as f
    tests/test_fee.py
      + import store.fee
      + import store.fee as f
      + store.fee.flat(store.util.one)
      + mock.patch("store.fee.flat")
      + importlib.import_module("store.fee")
      + emit("store.fee.paid")
    "#);
}

#[tokio::test]
async fn a_function_that_hides_its_module_is_left_alone() {
    assert_snapshot!(moving("shop/fee.py", "shop/cost.py", HIDDEN).await, @r"
    shop/fee.py -> shop/cost.py
    shop/__init__.py
      + from .cost import fee
    ");
}

#[tokio::test]
async fn a_name_that_hides_a_dependency_or_cannot_be_imported_is_a_gap() {
    assert_snapshot!(moving("shop/fee.py", "json.py", HIDDEN).await, @r"
    shop/fee.py -> json.py
    shop/__init__.py
      + from json import fee
    gap: With the patch, these imports would not lead to the same files.
      ? main.py: import json
    ");
    assert_snapshot!(moving("shop/fee.py", "shop/my-fee.py", HIDDEN).await, @r"
    shop/fee.py -> shop/my-fee.py
    gap: The new path cannot be imported from these lines.
    gap: With the patch, these imports would not lead to the same files.
      ? shop/__init__.py: from .fee import fee
    ");
}

#[tokio::test]
async fn a_script_needs_its_neighbours() {
    assert_snapshot!(moving("tools/helper.py", "tools/lib/", SCRIPT).await, @r"
    tools/helper.py -> tools/lib/helper.py
    tools/run.py
      + import lib.helper as helper
    ");
    assert_snapshot!(moving("tools/run.py", "bin/", SCRIPT).await, @r#"
    tools/run.py -> bin/run.py
    tools/run.py
      + import tools.helper as helper
    gap: These lines look for files from the folder of a file that moves.
    gap: Run as a script, this file would no longer have that module in its own folder.
      ? tools/run.py: import helper
      ? tools/run.py: open(os.path.dirname(__file__) + "/data.txt")
    "#);
}

#[tokio::test]
async fn a_module_that_is_used_as_an_attribute_gets_an_import() {
    let fixture =
        "//- a/__init__.py\nfrom .b import f\n//- a/b.py\n//- main.py\nimport a\na.b.f()\n";
    assert_snapshot!(moving("a/b.py", "a/c/", fixture).await, @r"
    a/b.py -> a/c/b.py
    a/c/__init__.py (new)
    a/__init__.py
      + from .c.b import f
    main.py
      + import a.c.b
      + a.c.b.f()
    ");
}
