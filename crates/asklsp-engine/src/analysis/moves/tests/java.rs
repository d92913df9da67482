use insta::assert_snapshot;

use super::moving;

const SHOP: &str = r#"
//- src/main/java/shop/Fee.java
package shop;

public class Fee { Cart cart; }
//- src/main/java/shop/Cart.java
package shop;

import java.util.List;

public class Cart { Fee fee; }
//- src/main/java/app/Main.java
package app;

import static shop.Fee.flat;
import shop.*;

class Main { Fee a; shop.Fee b; Object c = Class.forName("shop.Fee"); }
//- src/main/resources/beans.xml
<bean class="shop.Fee"/>
"#;

#[tokio::test]
async fn a_class_changes_its_package_and_former_mates_import_each_other() {
    assert_snapshot!(moving("src/main/java/shop/Fee.java", "src/main/java/shop/money/", SHOP).await, @r#"
    src/main/java/shop/Fee.java -> src/main/java/shop/money/Fee.java
    src/main/java/app/Main.java
      + import static shop.money.Fee.flat;
      + import shop.money.Fee;
      + class Main { Fee a; shop.money.Fee b; Object c = Class.forName("shop.money.Fee"); }
    src/main/java/shop/Cart.java
      + import shop.money.Fee;
    src/main/java/shop/Fee.java
      + package shop.money;
      + 
      + import shop.Cart;
    src/main/resources/beans.xml
      + <bean class="shop.money.Fee"/>
    "#);
}

#[tokio::test]
async fn a_package_moves_whole() {
    assert_snapshot!(moving("src/main/java/shop", "src/main/java/com/store", SHOP).await, @r#"
    src/main/java/shop/Cart.java -> src/main/java/com/store/Cart.java
    src/main/java/shop/Fee.java -> src/main/java/com/store/Fee.java
    src/main/java/app/Main.java
      + import static com.store.Fee.flat;
      + import com.store.*;
      + class Main { Fee a; com.store.Fee b; Object c = Class.forName("com.store.Fee"); }
    src/main/java/shop/Cart.java
      + package com.store;
    src/main/java/shop/Fee.java
      + package com.store;
    src/main/resources/beans.xml
      + <bean class="com.store.Fee"/>
    "#);
}

#[tokio::test]
async fn another_source_root_keeps_the_package() {
    assert_snapshot!(moving("src/main/java/shop/Fee.java", "src/test/java/shop/", SHOP).await, @r"
    src/main/java/shop/Fee.java -> src/test/java/shop/Fee.java
    ");
}

#[tokio::test]
async fn a_new_stem_is_for_rename() {
    assert_snapshot!(moving("src/main/java/shop/Fee.java", "src/main/java/shop/Cost.java", SHOP).await, @r#"
    Invalid("a Java file is named after its class; use `rename src/main/java/shop/Fee.java:Fee Cost`, which moves the file too")
    "#);
}
