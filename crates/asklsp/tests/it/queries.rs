//! Every operation and target form, on real servers.
//!
//! Each language's shop marks the function `total` (with each `ref`, one `use` and a
//! `namesake`), its caller `checkout` and that one's `test`; the types `base` and `derived`
//! with their methods `abstract` and `concrete`; and a `value` of the derived type.

use std::panic::{AssertUnwindSafe, catch_unwind};

use insta::assert_snapshot;
use testkit::{Answer, Project, assert_mentions, names, places, process};

use crate::{project, served_by, shop};

fn path_of(place: &str) -> &str {
    place.split(':').next().unwrap()
}

fn line_of(place: &str) -> &str {
    place.rsplit_once(':').unwrap().0
}

#[track_caller]
fn about(project: &Project, command: &str, tag: &str) -> Answer {
    project.ask(&format!("{command} {}", project.mark(tag))).complete()
}

on_each_server!(every_operation_is_answered);
fn every_operation_is_answered(server: &str) {
    let project = shop(server);
    let untouched = project.tree();

    // Each runs even if another fails, and all share the one cold start.
    let checks: [fn(&Project, &str); 7] =
        [references, declarations, target_forms, symbols, calls, types, implementations];
    let mut failures = 0;
    for check in checks {
        if catch_unwind(AssertUnwindSafe(|| check(&project, server))).is_err() {
            failures += 1;
        }
    }
    assert_eq!(project.tree(), untouched, "a query wrote in the workspace");

    impact(&project);
    rename(&project);
    assert_eq!(failures, 0);
}

fn references(project: &Project, server: &str) {
    let answer = about(project, "refs", "total").from(server).at(&project.marked("ref")).exits(0);
    let call = answer.results().iter().find(|item| item["role"] == "call").unwrap();
    assert_eq!(call["container"], "checkout");
    assert_mentions(call["text"].as_str().unwrap(), &["total(square.area())"]);
    assert_eq!(answer["mentions"]["otherSymbols"][path_of(&project.mark("namesake"))], 1);
}

fn declarations(project: &Project, server: &str) {
    about(project, "def", "use").from(server).at(&project.marked("total"));
    about(project, "item", "use").at(&project.marked("total"));
    assert_mentions(about(project, "hover", "use").content(), &["total", "Adds the tax."]);
    let source = about(project, "show", "use");
    assert_mentions(source.content(), &["Adds the tax.", "n + 1"]);
}

fn target_forms(project: &Project, _: &str) {
    let total = project.mark("total");
    let call = project.mark("use");
    for target in [
        format!("{}:total", path_of(&total)),
        format!("{}:total", line_of(&call)),
        format!("{}/{total}", project.root.display()),
        line_of(&total).to_owned(),
    ] {
        project.ask(&format!("refs {target}")).complete().at(&project.marked("ref"));
    }

    for target in ["Square.area", "Square::area"] {
        project.ask(&format!("def {target}")).complete().at(&project.marked("concrete"));
    }
    project.ask("def Square").complete().at(&project.marked("derived"));
    project.ask("refs total").is("ambiguous").exits(2).at(&[total, project.mark("namesake")]);
}

fn symbols(project: &Project, _: &str) {
    project.ask("find Squa").complete();
    assert_eq!(places(&project.ask("find Squa --limit 1")["results"]), project.marked("derived"));

    let outline = project.ask(&format!("outline {}", path_of(&project.mark("base")))).complete();
    let base = outline.results().iter().find(|item| item["name"] == "Shape").unwrap();
    assert_eq!(places(&base["children"]), project.marked("abstract"));
}

fn calls(project: &Project, _: &str) {
    let callers = about(project, "callers --depth 2", "total").at(&project.marked("checkout"));
    assert_eq!(places(&callers["results"][0]["callSites"]), project.marked("use"));
    assert_eq!(places(&callers["results"][0]["children"]), project.marked("test"));

    let callees = places(&about(project, "callees", "checkout")["results"]);
    for tag in ["total", "concrete"] {
        assert!(callees.contains(&project.mark(tag)), "no {tag} in {callees:?}");
    }

    let tree = about(project, "callees --depth 2", "test");
    let checkout = tree.results().iter().find(|item| item["name"] == "checkout").unwrap();
    assert!(names(&checkout["children"]).contains(&"total".into()), "{tree}");

    about(project, "callers", "namesake").exits(1);
}

fn types(project: &Project, _: &str) {
    about(project, "typedef", "value").at(&project.marked("derived"));
    assert_eq!(names(&about(project, "subtypes", "base")["results"]), ["Square"]);
    about(project, "supertypes", "derived").at(&project.marked("base"));
}

fn implementations(project: &Project, _: &str) {
    about(project, "impls", "abstract").at(&project.marked("concrete"));
    assert_eq!(names(&about(project, "impls", "base")["results"]), ["Square"]);
}

fn impact(project: &Project) {
    project.ask("impact").complete().exits(1);

    project.edit(path_of(&project.mark("total")), "n + 1", "n + 2");
    let changed = project.ask("impact").complete().at(&project.marked("total"));
    let callers = &changed["results"][0]["children"];
    assert_eq!(places(callers), project.marked("checkout"));
    assert_eq!(places(&callers[0]["children"]), project.marked("test"));
    assert_eq!(callers[0]["children"][0]["test"], true);
}

fn rename(project: &Project) {
    project.commit();
    let patch = project.run(&format!("rename {} gross", project.mark("total"))).success();
    assert_eq!(project.git("status --porcelain"), "");

    process::run(project.tool("git").arg("apply"), &patch.bytes).success();
    project.ask("refs gross").complete().at(&project.marked("ref"));
    project.ask("def total").complete().at(&project.marked("namesake"));
}

#[test]
fn answers_read_as_a_model_needs_them() {
    let project = shop("ty");
    assert_snapshot!(project.text("refs shop.py:total"), @r"
    function total  shop.py:1:5
    3 references in 2 files (ty, complete)
    cart.py
      2:18 from shop import total
      8:12 checkout: return total(square.area())
    shop.py
      1:5 def total(n: int) -> int:
    Not this symbol: 1 in stats.py
    Comments and strings: 2 in 2 files
    ");
    assert_snapshot!(project.text("refs total"), @r#"
    Ambiguous: 2 symbols fit
    shop.py:1:5 total
      1 def total(n: int) -> int:
      2     """Adds the tax."""
      3     return n + 1
    stats.py:1:5 total
      1 def total() -> str:
      2     return "total"
    Note: Ask again with one of these as the target, as path:line:column.
    "#);
    assert_snapshot!(project.text("callers shop.py:total --depth 3"), @r"
    function total  shop.py:1:5
    1 caller (ty, complete)
    cart.py
      5:5 checkout
        at 8:12 return total(square.area())
        test_cart.py:4:5 test_checkout (test)
          at 5:12 assert checkout() == 5
    ");
    assert_snapshot!(project.text("outline shapes.py"), @r"
    2 top-level symbols (syntax, complete)
    1-3 class Shape
      2-3 def area(self) -> int
    6-8 class Square(Shape)
      7-8 def area(self) -> int
    ");
    assert_snapshot!(project.text("show shop.py:total"), @r#"
    function total  shop.py:1:5
    1 declaration (syntax, complete)
    1 def total(n: int) -> int:
    2     """Adds the tax."""
    3     return n + 1
    "#);
    assert_snapshot!(project.text("refs shop.py:total --quiet"), @"3 references in 2 files (ty, complete)");

    project.edit("shop.py", "n: int", "n: int, rate: int");
    assert_snapshot!(project.text("check"), @r"
    1 error in 1 file new since HEAD; 2 files checked (ty, complete)
    cart.py
      8:12 error[missing-argument]: No argument provided for required parameter `rate` of function `total`
        return total(square.area())
        see shop.py:1:19: Parameter declared here
    Checked: cart.py shop.py
    ");
}

#[test]
fn results_are_paged_and_filtered_with_true_totals() {
    let project = shop("ty");
    let page = project.ask("refs shop.py:total --offset 1 --limit 1").at(&project.marked("use"));
    assert_eq!(page["resultCount"], 3);
    assert_eq!(page["fileCount"], 2);

    project.ask("refs shop.py:total --path shop.py").at(&project.marked("total"));
    project.ask("refs checkout --no-tests").at(&project.marked("checkout"));
    project.ask("find s --kind class").at(&[project.mark("base"), project.mark("derived")]);
    project.ask("find chekout").exits(1).notes(&["checkout"]);
}

#[test]
fn a_position_on_no_identifier_shows_the_line_and_its_identifiers() {
    let project = shop("ty");
    project.ask("def shop.py:3:14").refused(&["return n + 1", "n"]);
    project.ask("def shop.py:99:1").refused(&["shop.py", "3"]);
    project.ask("def shopp.py:1:1").refused(&["shopp.py"]);
    project.ask("def").refused(&["takes one target"]);
}

#[test]
fn a_tree_of_calls_ends_at_a_cycle() {
    let project = served_by("ty", "//- a.py\ndef ping():\n    pong()\ndef pong():\n    ping()\n");
    let tree = project.ask("callers ping --depth 10").complete();
    assert_eq!(names(&tree["results"]), ["pong"]);
    assert_eq!(names(&tree["results"][0]["children"]), ["ping"]);
    assert!(tree["results"][0]["children"][0]["children"].is_null());
}

#[test]
fn a_prototype_and_its_definition_are_one_symbol() {
    let project = project(
        "//- sum.h\nint ‹ref›sum(int n);\n\
         //- sum.c\n#include \"sum.h\"\nint ‹ref›sum(int n) { return n; }\n\
         //- main.c\n#include \"sum.h\"\nint main(void) { return ‹ref›sum(1); }\n",
    );
    project.ask("refs sum").complete().from("clangd").at(&project.marked("ref"));
}

#[test]
fn without_a_server_syntax_answers_and_says_what_to_install() {
    let mut project = shop("ty");
    project.restrict_path(&[]);
    project.ask("find Square").complete().from("syntax").at(&project.marked("derived"));
    project.ask("refs shop.py:total").is("partial").from("syntax").notes(&["asklsp install"]);
    project.ask("check shop.py").is("partial").exits(2);
}

fn navigates(server: &str, fixture: &str) {
    let project = project(fixture);
    project.configure(&format!("[servers.{server}]\nstartup_timeout = 120000"));
    let untouched = project.tree();

    about(&project, "refs", "def").from(server).at(&project.marked("ref"));
    about(&project, "def", "use").from(server).at(&project.marked("def"));
    about(&project, "callers", "def").at(&project.marked("caller"));
    about(&project, "callees", "caller").at(&project.marked("def"));
    assert_mentions(about(&project, "hover", "use").content(), &["total"]);
    project.ask("find total").complete().at(&project.marked("def"));
    assert_eq!(project.tree(), untouched);
}

#[test]
fn java_is_navigated_with_jdtls() {
    navigates(
        "jdtls",
        "//- src/Shop.java\nclass Shop {\n  static int ‹def,ref›total(int n) { return n; }\n}\n\
         //- src/Cart.java\nclass Cart {\n  int ‹caller›pay() { return Shop.‹use,ref›total(1); }\n}\n",
    );
}

#[test]
fn lua_is_navigated_with_lua_language_server() {
    navigates(
        "lua-language-server",
        "//- shop.lua\nlocal M = {}\nfunction M.‹def,ref›total(n)\n  return n\nend\nreturn M\n\
         //- cart.lua\nlocal shop = require('shop')\n\
         local function ‹caller›pay()\n  return shop.‹use,ref›total(1)\nend\nreturn pay\n",
    );
}

#[test]
fn php_is_navigated_with_intelephense() {
    navigates(
        "intelephense",
        "//- shop.php\n<?php\nfunction ‹def,ref›total(int $n): int { return $n; }\n\
         //- cart.php\n<?php\nfunction ‹caller›pay(): int { return ‹use,ref›total(1); }\n",
    );
}

#[test]
fn bash_is_navigated_with_bash_language_server() {
    navigates(
        "bash-language-server",
        "//- shop.sh\n‹def,ref›total() {\n  :\n}\n\
         //- cart.sh\nsource ./shop.sh\n‹caller›pay() {\n  ‹use,ref›total 1\n}\n",
    );
}

#[test]
fn ruff_adds_diagnostics_and_leaves_navigation_to_the_type_checker() {
    let project = served_by(
        "ty",
        "//- ruff.toml\nlint.select = ['F']\n//- a.py\nimport os\n‹def›size: int = 'big'\n",
    );
    let problems = project.ask("check a.py").complete();
    let codes: Vec<_> = problems.results().iter().map(|item| &item["code"]).collect();
    assert!(codes.contains(&&"F401".into()) && codes.contains(&&"invalid-assignment".into()));
    about(&project, "refs", "def").from("ty");
}

#[test]
fn a_subtype_is_found_through_a_variable_that_holds_its_base() {
    let project = crate::served_by(
        "ty",
        "//- a.py\nclass Base: ...\nclass ‹sub›Plain(Base): ...\nHeld = Base\nclass ‹sub›Other(Held): ...\n",
    );

    project.ask("subtypes Base").complete().at(&project.marked("sub"));
}

#[test]
fn subtypes_are_not_searched_for_by_the_server_if_the_base_is_only_compared_with() {
    let classes = "//- a.py\nclass Base(Exception): ...\nclass ‹sub›Plain(Base): ...\n";
    let asks_the_server = |code: &str| {
        let project = crate::served_by("ty", &format!("{classes}{code}\n"));
        let mut command = project.command("subtypes Base");
        let output = testkit::process::run(command.env("ASKLSP_LOG", "debug"), b"");
        output.success().stderr.contains("typeHierarchy/subtypes")
    };

    assert!(!asks_the_server(
        "try: isinstance(1, (int, Base))\nexcept (OSError, Base): ...\nexcept Base: ..."
    ));
    assert!(asks_the_server("Made = type('Made', (Base,), {})"));
}

#[test]
fn a_map_that_is_cut_to_fit_keeps_its_totals_and_its_order() {
    let functions: String = (0..2000).map(|n| format!("def function_{n}(): ...\n")).collect();
    let project = crate::project(&format!(
        "//- a.py\n{functions}//- b.py\nfunction_1999()\n//- c.py\nfunction_1999()\n"
    ));

    let text = project.text("find");

    assert_eq!(project.ask("find").results().len(), 2000);
    assert!(text.contains("2000 symbols in 1 file") && text.contains(" function_1999()"), "{text}");
    assert!(text.contains("most used; ask with offset") && !text.contains("This page"), "{text}");
}
