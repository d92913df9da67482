use insta::assert_snapshot;

use super::moving;

const SHOP: &str = r#"
//- CMakeLists.txt
add_library(shop src/cart.c ${CMAKE_SOURCE_DIR}/src/util.h)
file(GLOB tests test/*.c)
//- Makefile
OBJECTS = src/cart.o
//- include/shop/fee.h
//- src/util.h
//- src/time.h
//- src/poll.h
//- src/cart.c
#include "util.h"
#include <shop/fee.h>
//- test/check.c
#include "../src/util.h"
#include <time.h>
#include <poll.h>
"#;

#[tokio::test]
async fn an_include_starts_where_it_did() {
    assert_snapshot!(moving("src/util.h", "src/base/", SHOP).await, @r#"
    src/util.h -> src/base/util.h
    CMakeLists.txt
      + add_library(shop src/cart.c ${CMAKE_SOURCE_DIR}/src/base/util.h)
    src/cart.c
      + #include "base/util.h"
    test/check.c
      + #include "../src/base/util.h"
    "#);
    assert_snapshot!(moving("include/shop/fee.h", "include/money/", SHOP).await, @r"
    include/shop/fee.h -> include/money/fee.h
    src/cart.c
      + #include <money/fee.h>
    ");
    assert_snapshot!(moving("include/shop/fee.h", "private/", SHOP).await, @r#"
    include/shop/fee.h -> private/fee.h
    src/cart.c
      + #include "../private/fee.h"
    "#);
}

#[tokio::test]
async fn a_source_is_followed_in_build_files() {
    assert_snapshot!(moving("src/cart.c", "src/buy/", SHOP).await, @r#"
    src/cart.c -> src/buy/cart.c
    CMakeLists.txt
      + add_library(shop src/buy/cart.c ${CMAKE_SOURCE_DIR}/src/util.h)
    src/cart.c
      + #include "../util.h"
    gap: These lines may give the path of what moves.
      ? Makefile: OBJECTS = src/cart.o
    "#);
    assert_snapshot!(moving("test/check.c", "test/unit/", SHOP).await, @r#"
    test/check.c -> test/unit/check.c
    test/check.c
      + #include "../../src/util.h"
    gap: These patterns would no longer take in what moves.
      ? CMakeLists.txt: file(GLOB tests test/*.c)
    "#);
}

#[tokio::test]
async fn a_header_with_the_name_of_the_systems_is_in_doubt() {
    assert_snapshot!(moving("src/time.h", "src/clock.h", SHOP).await, @r"
    src/time.h -> src/clock.h
    gap: Only the include path can tell whether these includes mean what moves.
    gap: With the patch, these imports would not lead to the same files.
      ? test/check.c: #include <time.h>
    ");
}

#[tokio::test]
async fn a_build_file_may_name_a_source_by_its_stem() {
    let listed = "//- CMakeLists.txt\nset(tests fee)\nadd_executable(${t} ${t}.c)\n//- fee.c\n";
    assert_snapshot!(moving("fee.c", "cost.c", listed).await, @r"
    fee.c -> cost.c
    gap: These lines may give the path of what moves.
      ? CMakeLists.txt: set(tests fee)
    ");
    assert_snapshot!(moving("src/cart.c", "src/basket.c", SHOP).await, @r"
    src/cart.c -> src/basket.c
    CMakeLists.txt
      + add_library(shop src/basket.c ${CMAKE_SOURCE_DIR}/src/util.h)
    Makefile
      + OBJECTS = src/basket.o
    ");
}
