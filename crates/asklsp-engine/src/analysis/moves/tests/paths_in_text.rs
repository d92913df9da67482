use insta::assert_snapshot;

use super::moving;

const SHOP: &str = r#"
//- Cargo.toml
workspace.members = ["tools"]
//- tools/Cargo.toml
package.name = "tools"
package.readme = "../README.md"
//- tools/rates.csv
//- README.md
See tools/rates.csv.
//- run.sh
cat "$ROOT/tools/rates.csv" # Not tools/rates.csv.
//- load.py
open("tools/rates.csv")
open(os.path.join(HERE, "tools", "rates.csv"))
print("tools", "https://example.com/tools/rates.csv")
//- dist/out.js
"#;

#[tokio::test]
async fn a_path_is_mended_where_it_is_exact_and_is_else_in_doubt() {
    assert_snapshot!(moving("tools/rates.csv", "data/prices.csv", SHOP).await, @r#"
    tools/rates.csv -> data/prices.csv
    load.py
      + open("data/prices.csv")
    run.sh
      + cat "$ROOT/data/prices.csv" # Not tools/rates.csv.
    gap: These lines may give the path of what moves.
      ? load.py: open(os.path.join(HERE, "tools", "rates.csv"))
    "#);
    assert_snapshot!(moving("tools", "crates/aids", SHOP).await, @r#"
    tools/Cargo.toml -> crates/aids/Cargo.toml
    tools/rates.csv -> crates/aids/rates.csv
    Cargo.toml
      + workspace.members = ["crates/aids"]
    load.py
      + open("crates/aids/rates.csv")
    run.sh
      + cat "$ROOT/crates/aids/rates.csv" # Not tools/rates.csv.
    tools/Cargo.toml
      + package.readme = "../../README.md"
    gap: These lines may give the path of what moves.
      ? load.py: open(os.path.join(HERE, "tools", "rates.csv"))
    "#);
}

#[tokio::test]
async fn what_a_patch_cannot_do_is_refused() {
    assert_snapshot!(moving("load.py", "run.sh", SHOP).await, @r#"
    Invalid("run.sh exists already")
    "#);
    let outside = moving("load.py", "../load.py", SHOP).await;
    assert!(outside.starts_with("Invalid(\"../load.py is outside the workspace, "), "{outside}");
    assert_snapshot!(moving("load.py", ".git/", SHOP).await, @r#"
    Invalid(".git/ is git's own")
    "#);
    assert_snapshot!(moving("load.py", "run.sh/", SHOP).await, @r#"
    Invalid("run.sh is not a folder")
    "#);
    assert_snapshot!(moving("load.py", ".", SHOP).await, @r#"
    Invalid("load.py is there already")
    "#);
    assert_snapshot!(moving("tools", "tools/inner", SHOP).await, @r#"
    Invalid("tools cannot move into itself")
    "#);
}
