//! Answers that leave no file to open and nothing to search for.

use serde_json::json;
use testkit::{Mcp, assert_mentions, places, text_of};

use crate::{project, served_by};

#[test]
fn explore_needs_no_server_sees_each_edit_and_keeps_to_its_length() {
    let function =
        |number| format!("def retry_{number}(request):\n    return backoff(request, {number})\n");
    let mut project = project(&format!("//- a.py\n{}", String::from_iter((0..400).map(function))));
    project.restrict_path(&["git"]);

    for length in [500, 2000, 8000] {
        let text = project.text(&format!("explore retried requests --max-chars {length}"));
        assert!((length * 2 / 3..=length).contains(&text.chars().count()), "{text}");
        assert_mentions(&text, &["complete", "ranking", "For more"]);
    }
    project.ask("explore jitter").complete().exits(1);

    project.write_encoded("b.py", "def add_jitter():\r\n    return 4\r\n", |text| {
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
    });
    assert_mentions(
        &project.text("explore jitter"),
        &["b.py\n1 def add_jitter():\n2     return 4\n"],
    );
    assert!(project.servers().is_empty());
}

#[test]
fn a_role_keeps_what_sets_a_field() {
    for (server, fixture) in [
        (
            "ty",
            "//- a.py\nfrom dataclasses import dataclass\n@dataclass\nclass Cart:\n    items: list[int]\n\
             def use(cart: Cart, untyped):\n    cart.‹set›items = []\n    cart.‹set›items[0] += 1\n    \
             for cart.‹set›items in [[1]]: del cart.‹set›items\n    setattr(cart, '‹set›items', [])\n    \
             print(cart.items[0] == 1, untyped.items)\n    return Cart(‹set›items=[])\n",
        ),
        (
            "typescript-native",
            "//- a.ts\ninterface Cart { items: number[] }\nexport function use(cart: Cart): Cart {\n  \
             const { items } = cart;\n  cart.‹set›items = items;\n  cart['‹set›items'] = [];\n  \
             (cart.‹set›items as any) = 1;\n  for (cart.‹set›items of [[1]]);\n  return { ‹set›items: [] };\n}\n",
        ),
        (
            "rust-analyzer",
            "//- Cargo.toml\n[package]\nname = 'shop'\n//- src/lib.rs\npub struct Cart { items: u8 }\n\
             impl Cart { fn items(&self) {} }\n\
             pub fn used(cart: &mut Cart) -> Cart {\n  let Cart { items } = *cart;\n  cart.‹set›items += 1;\n  \
             let _ = &mut cart.‹set›items;\n  let _ = vec![Cart { ‹set›items: 1 }];\n  Cart { ‹set›items }\n}\n",
        ),
        (
            "gopls",
            "//- go.mod\nmodule shop\ngo 1.22\n//- a.go\npackage shop\ntype Cart struct{ items int }\n\
             func use(cart Cart) Cart { cart.‹set›items++; _ = &cart.‹set›items; _ = 1&cart.items\n\
             for cart.‹set›items = range 3 {}; return Cart{‹set›items: cart.items} }\n",
        ),
        (
            "clangd",
            "//- a.c\nstruct Cart { int items; };\n\
             struct Cart use(struct Cart *c) { (c->‹set›items) = 1; (void)(&c->‹set›items);\n\
             return (struct Cart){.‹set›items = c->items}; }\n",
        ),
    ] {
        let project = served_by(server, fixture);

        project.ask("refs Cart.items --role write").complete().at(&project.marked("set"));
    }
}

const TOTAL: &str = "
//- shop.py
def total():
    return len('')
before = 1
total()
after = 2  # The total.
//- notes.md
The total is wrong.
";

#[test]
fn uses_come_with_their_context_and_mentions_with_their_lines() {
    let project = served_by("ty", TOTAL);

    for command in ["refs total --role call", "callers total"] {
        assert_mentions(
            &project.text(&format!("{command} -C 1")),
            &["3 before = 1", "5 after = 2"],
        );
    }
    let answer = project.ask("refs total --mentions");
    assert_eq!(places(&answer["further"]), ["notes.md:1:5", "shop.py:5:18"]);
    assert_mentions(&project.text("refs total --mentions"), &["The total is wrong."]);
    assert_mentions(&project.text("callees total"), &["Outside: len\n"]);
    project.ask("hover total --role call").refused(&["only `refs`"]);
}

#[test]
fn context_has_the_conditions_of_a_use_and_stays_in_its_function() {
    let project = served_by(
        "ty",
        "//- a.py\nclass A:\n    def pay(self): ...\nclass B(A):\n    def pay(self):\n        return 2\n\
         def use(a: A, due):\n    if due:\n        x = 1\n        y = 2\n        a.pay()\nlater = 1\n",
    );

    let answer = project.ask("refs A.pay --role call -C 1");

    assert_eq!(
        answer.results()[0]["snippet"],
        " 7     if due:\n…\n 9         y = 2\n10         a.pay()\n"
    );
    assert_mentions(&project.text("impls A.pay -C 1"), &["return 2"]);
}

#[test]
fn a_built_copy_or_a_test_that_is_left_out_makes_no_name_ambiguous() {
    let project = project(
        "//- a.py\ndef run(): ...\n//- dist/a.py\ndef run(): ...\n//- test_a.py\ndef run(): ...\n",
    );

    project.ask("show run").is("ambiguous");
    project.ask("show run --no-tests").complete().at(&["a.py:1:5"]).notes(&["dist/a.py:1:5"]);
}

#[test]
fn show_of_a_line_deep_in_a_long_function_has_that_line() {
    let body = String::from_iter((2..900).map(|line| format!("    print('line {line}')\n")));
    let project = project(&format!("//- a.py\ndef main():\n{body}    pass\n"));

    assert_mentions(&project.text("show a.py:900"), &["def main():\n…\n", "line 899", "Folded"]);
}

#[test]
fn unresolved_matches_all_have_a_place_and_the_likeliest_come_first() {
    let noise = "    other.fetch(with_a_long_argument, and_another_one, and_a_third)\n".repeat(300);
    let project = served_by(
        "ty",
        &format!(
            "//- a.py\ndef noisy(other):\n{noise}//- b.py\ndef use(conn):\n    conn.fetch()\n\
             //- db.py\nclass Connection:\n    def fetch(self): ...\n"
        ),
    );

    let text = project.text("refs Connection.fetch");

    assert_mentions(
        &text,
        &["Unresolved:\nb.py\n  2:10 use: conn.fetch()", "other.fetch a.py:", ",301\n"],
    );
}

#[test]
fn a_few_candidates_are_shown_and_mcp_takes_several_targets() {
    let project = served_by(
        "ty",
        "//- a.py\ndef run():\n    'Runs a job.'\ndef stop(): ...\n//- b.py\n# Runs a race.\ndef run(): ...\n",
    );
    assert_mentions(&project.text("refs run"), &["Ambiguous", "Runs a job.", "Runs a race."]);

    let mut mcp = Mcp::start(&project, "");
    let reply =
        mcp.call(json!({"operation": "readSymbol", "symbols": ["stop", "nothing", "b.py:run"]}));

    assert_mentions(
        text_of(&reply),
        &["def stop()", "no symbol is named `nothing`", "Runs a race."],
    );
    assert_ne!(reply["isError"], true);
    assert_mentions(
        text_of(&mcp.call(json!({"operation": "explore", "query": "races"}))),
        &["b.py"],
    );
}
