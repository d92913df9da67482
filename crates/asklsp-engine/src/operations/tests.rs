//! Whole operations, where a gap could be lost between analysis and the answer.

use crate::{
    analysis::testing::{Fixture, Outcome, Reply},
    api::{Content, Findings, GapKind, Item, Operation, Query, limits::MAX_DEPTH},
    servers::Request::{Definition, References},
};

async fn ask(fixture: &Fixture, query: Query) -> Outcome<Findings> {
    fixture.run(async |scope, past| super::run(scope, past, &query).await).await
}

fn places(items: &[Item]) -> Vec<String> {
    items.iter().map(Item::target).collect()
}

fn patch(findings: Findings) -> String {
    let Some(Content::Patch(bytes)) = findings.content else { panic!("there is no patch") };
    String::from_utf8(bytes).unwrap()
}

const SHAPES: &str = "
//- shape.py
class ‹base›Shape:
    def ‹base_area›area(self): ...
def measure(shape: Shape):
    return shape.‹call›area()
//- square.py
from shape import Shape
class Square(‹extends›Shape):
    def ‹area›area(self):
        return ‹inner›side()
";

#[tokio::test]
async fn with_no_server_no_operation_that_needs_one_is_complete() {
    let fixture = Fixture::changed("//- square.py\n", SHAPES);
    fixture.script.not_installed.borrow_mut().push("py");

    for &operation in Operation::ALL {
        let query = match operation {
            Operation::Outline | Operation::Find | Operation::Show | Operation::Item => continue,
            Operation::Explore => continue,
            Operation::Trace => Query::trace("square.py:area", "measure"),
            Operation::Check | Operation::Impact => Query::without_arguments(operation),
            Operation::Rename => Query::rename("square.py:Square", "Box"),
            Operation::Move => Query::move_path("shape.py", "figure.py"),
            _ => Query::new(operation, ["square.py:Square"]),
        };

        let gaps = ask(&fixture, query).await.gaps();
        assert!(gaps.iter().any(|(kind, _)| *kind == GapKind::NoServer), "{operation:?}: {gaps:?}");
    }
}

#[tokio::test]
async fn no_operation_that_searches_is_complete_beside_a_file_that_cannot_be_read() {
    let fixture = Fixture::new(SHAPES).with_unreadable("huge.py");

    for query in [
        Query::find("area"),
        Query::map(),
        Query::references("square.py:area"),
        Query::callers("square.py:area"),
        Query::subtypes("shape.py:Shape"),
        Query::implementations("shape.py:area"),
        Query::rename("square.py:area", "size"),
    ] {
        let gaps = ask(&fixture, query.clone()).await.gaps();
        assert!(gaps.contains(&(GapKind::Unreadable, "huge.py".into())), "{query:?}: {gaps:?}");
    }
}

#[tokio::test]
async fn no_operation_that_parses_is_complete_on_half_a_file() {
    for query in
        [Query::find("area"), Query::map(), Query::outline("square.py"), Query::show("area")]
    {
        let fixture = Fixture::new(SHAPES);
        fixture.file("square.py").run_out_of_time();

        ask(&fixture, query).await.with_gaps(&[(GapKind::Unreadable, "square.py")]);
    }
}

fn overriding(base: Reply) -> Fixture {
    let fixture = Fixture::new(SHAPES);
    fixture.script.on(Definition, "extends", base);
    fixture.script.on(Definition, "call", Reply::At(&["base_area"]));
    fixture
}

#[tokio::test]
async fn the_callers_of_an_override_include_those_of_its_base() {
    let findings =
        ask(&overriding(Reply::At(&["base"])), Query::callers("Square.area")).await.whole();

    assert_eq!(places(&findings.results), ["shape.py:3:5"]);
}

#[tokio::test]
async fn no_callers_is_not_certain_if_the_base_could_not_be_looked_up() {
    let outcome = ask(&overriding(Reply::Late), Query::callers("Square.area")).await;

    assert_eq!(outcome.with_gaps(&[(GapKind::Timeout, "")]).results, []);
}

#[tokio::test]
async fn a_supertype_in_an_archive_is_listed() {
    let findings =
        ask(&overriding(Reply::Uri("zip:/shapes")), Query::supertypes("Square")).await.whole();

    assert_eq!(places(&findings.results), ["zip:/shapes:1:1"]);
}

#[tokio::test]
async fn a_call_that_leads_nowhere_is_unresolved() {
    let outcome = ask(&Fixture::new(SHAPES), Query::callees("Square.area")).await;

    assert_eq!(places(&outcome.answer.unresolved), ["square.py:4:16"]);
    outcome.with_gaps(&[(GapKind::Unresolved, "square.py")]);
}

fn renaming(edits: &[(&'static str, u32, &'static str)]) -> Fixture {
    let fixture = Fixture::new(
        "//- a.ts\nexport const ‹symbol›old = 1;\nlog(‹use›old);\n//- dist/b.ts\nlog(‹built›old);\n",
    );
    fixture.script.on(References, "symbol", Reply::At(&["symbol", "use"]));
    fixture.script.edits.borrow_mut().extend(edits);
    fixture
}

#[tokio::test]
async fn a_reference_that_the_servers_rename_overlooks_is_in_the_patch() {
    let findings =
        ask(&renaming(&[("symbol", 3, "fresh")]), Query::rename("old", "fresh")).await.whole();

    assert!(patch(findings).ends_with("+export const fresh = 1;\n+log(fresh);\n"));
}

#[tokio::test]
async fn an_insertion_and_a_replacement_at_one_place_are_both_made() {
    let fixture = renaming(&[("use", 0, "key: "), ("use", 3, "fresh")]);

    let findings = ask(&fixture, Query::rename("old", "fresh")).await.whole();

    assert!(patch(findings).contains("+log(key: fresh);"));
}

#[tokio::test]
async fn edits_that_contradict_each_other_are_a_gap() {
    let fixture = renaming(&[("use", 3, "fresh"), ("use", 3, "other")]);

    ask(&fixture, Query::rename("old", "fresh")).await.with_gaps(&[(GapKind::Unedited, "a.ts")]);
}

#[tokio::test]
async fn an_edit_that_a_patch_cannot_make_is_a_gap() {
    let fixture = renaming(&[("built", 3, "fresh")]);

    ask(&fixture, Query::rename("old", "fresh"))
        .await
        .with_gaps(&[(GapKind::Unedited, "dist/b.ts")]);
}

#[tokio::test]
async fn the_users_of_a_removed_symbol_are_those_that_now_lead_nowhere() {
    let user = "//- b.py\ndef test_it():\n    gone()\n";
    let fixture = Fixture::changed(
        &format!("//- a.py\ndef gone(): ...\n{user}"),
        &format!("//- a.py\n{user}"),
    );

    let findings = ask(&fixture, Query::impact()).await.whole();

    assert!(findings.results[0].removed);
    assert_eq!(places(&findings.results[0].children), ["b.py:1:5"]);
}

#[tokio::test]
async fn no_callers_is_not_certain_if_a_base_cannot_be_read() {
    for base in [Reply::At(&[]), Reply::Uri("jdt://contents/rt.jar/Runnable.class")] {
        let outcome = ask(&overriding(base), Query::callers("Square.area")).await;

        outcome.with_gaps(&[(GapKind::Unresolved, "square.py")]);
    }
}

#[tokio::test]
async fn references_are_whole_without_the_base() {
    ask(&overriding(Reply::Late), Query::references("Square.area")).await.whole();
}

#[tokio::test]
async fn an_alias_that_leads_nowhere_may_be_called_or_extended() {
    let fixture = Fixture::new(
        "//- shop.py\nclass Base: ...\n\
         //- cart.py\nfrom shop import Base as B\nclass Cart(B): ...\nB()\n",
    );

    for query in [Query::callers("Base"), Query::subtypes("Base")] {
        ask(&fixture, query).await.with_gaps(&[(GapKind::Unresolved, "cart.py")]);
    }
}

#[tokio::test]
async fn a_component_may_hold_a_subtype() {
    let fixture = Fixture::new(
        "//- a.ts\nexport class Base {}\n//- App.vue\n<script>class A extends Base {}</script>\n",
    );

    ask(&fixture, Query::subtypes("a.ts:Base"))
        .await
        .with_gaps(&[(GapKind::Unresolved, "App.vue")]);
}

/// A chain of calls that is one longer than a tree may be, whose first function has changed.
fn long_chain(path: &str, function: fn(usize, &str) -> String, tests: &str) -> Fixture {
    let calls = (1..=MAX_DEPTH + 1).map(|n| function(n, &format!("‹call{n}›f{}()", n - 1)));
    let chain: String = calls.collect();
    let text = |value| format!("//- {path}\n{}{chain}{tests}", function(0, value));

    let fixture = Fixture::changed(&text("1"), &text("2"));
    for level in 1..=MAX_DEPTH + 1 {
        fixture.script.on(Definition, &format!("call{level}"), Reply::AtNamesake);
    }
    fixture
}

#[tokio::test]
async fn past_its_limits_impact_takes_every_test_that_imports_the_file() {
    let tests = "//- test_a.py\nimport a\n//- test_b.py\nimport b\n";
    let fixture = long_chain("a.py", |n, value| format!("def f{n}(): {value}\n"), tests);

    let unlimited = ask(&fixture, Query::impact()).await.whole();
    let limited = ask(&fixture, Query::impact().depth(MAX_DEPTH)).await.whole();

    assert_eq!(unlimited.tests.unwrap().commands, ["pytest test_a.py"]);
    assert_eq!(limited.tests.unwrap().count, 0);
}

#[tokio::test]
async fn where_imports_do_not_show_who_runs_a_file_impact_says_where_it_stops() {
    let fixture = long_chain("a.c", |n, value| format!("int f{n}() {{ return {value}; }}\n"), "");

    ask(&fixture, Query::impact()).await.with_gaps(&[(GapKind::Limit, "a.c")]);
}

/// With no script, every call that `callees` follows is unresolved.
async fn calls_followed(fixture: &str, target: &str) -> Vec<String> {
    places(&ask(&Fixture::new(fixture), Query::callees(target)).await.answer.unresolved)
}

#[tokio::test]
async fn the_callees_of_an_overloaded_function_are_those_of_its_implementation() {
    let python = "//- a.py\n@overload\ndef parse(a: str): ...\ndef parse(a):\n    clean(a)\n";
    let typescript =
        "//- a.ts\n\nfunction parse(a: string);\nfunction parse(a) {\n    clean(a) }\n";

    for (fixture, file) in [(python, "a.py"), (typescript, "a.ts")] {
        for target in ["parse".to_owned(), format!("{file}:2")] {
            assert_eq!(calls_followed(fixture, &target).await, [format!("{file}:4:5")]);
        }
    }
}

#[tokio::test]
async fn making_an_object_runs_its_constructor_and_no_other_method() {
    let python = "//- a.py\nclass Disk:\n  def __init__(self): spin()\n  def reset(self): wipe()\n";
    let typescript = "//- a.ts\nclass Disk {\nsize = measure();\nconstructor() { spin() }\nreset() { wipe() }\n}\n";

    assert_eq!(calls_followed(SHAPES, "Square").await, ["square.py:2:14"]);
    assert_eq!(calls_followed(python, "Disk").await, ["a.py:2:23"]);
    assert_eq!(calls_followed(typescript, "Disk").await, ["a.ts:2:8", "a.ts:3:17"]);
}
