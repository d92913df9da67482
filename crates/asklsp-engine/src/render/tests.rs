use asklsp_text::Kind;
use insta::assert_snapshot;
use proptest::{prelude::*, test_runner::RngSeed};

use super::Style;
use crate::api::{
    Answer, Checked, Content, Findings, Gap, GapKind, Gaps, Item, Operation, Query, Severity,
};

fn item(path: &str, line: u32, text: &str) -> Item {
    Item { path: path.into(), line, column: 1, text: text.into(), ..Item::default() }
}

fn function(path: &str, name: &str) -> Item {
    Item { name: Some(name.into()), kind: Some(Kind::Function), ..item(path, 1, "") }
}

fn whole(operation: Operation, findings: Findings) -> Answer {
    Answer::new(operation, Gaps::new().with(findings))
}

fn text(answer: &Answer) -> String {
    answer.to_text(Style::default())
}

fn text_within(answer: &Answer, max_chars: usize) -> String {
    answer.to_text(Style { max_chars, colour: false })
}

fn check(problems: Vec<Item>, gaps: Gaps) -> Answer {
    let checked =
        Checked { files: vec!["a.py".into()], errors: problems.len(), since: Some("HEAD".into()) };
    Answer::new(
        Operation::Check,
        gaps.with(Findings { checked: Some(checked), ..Findings::list(problems) }),
    )
}

fn late() -> Gaps {
    let mut gaps = Gaps::new();
    gaps.add(Gap::new(GapKind::Timeout, "Time ran out.").remedy("Ask again."));
    gaps
}

#[test]
fn a_partial_answer_shows_what_is_unresolved_and_each_gap() {
    let mut gaps = late();
    let unresolved = Gap::new(GapKind::Unresolved, "It has no type.").remedy("Read it.");
    gaps.add_unresolved(unresolved, [item("b.py", 7, "thing.total()")]);
    let inside = Item { container: Some("pay".into()), ..item("a.py", 4, "    total()") };
    let results = vec![item("a.py", 1, "def total():"), inside.clone(), Item { line: 5, ..inside }];

    let answer = Answer::new(
        Operation::References,
        gaps.with(Findings::about(function("a.py", "total"), results)),
    );

    assert_snapshot!(text(&answer), @r"
    function total  a.py:1:1
    3 references in 1 file, 1 unresolved (syntax, partial)
    a.py
      1:1 def total():
      4:1 pay: total()
        5:1 total()
    Unresolved:
    b.py
      7:1 thing.total()
    Note: Time ran out. Ask again.
    Note: It has no type. Read it.
    ");
}

#[test]
fn none_found_reads_as_none_only_if_the_answer_is_complete() {
    let summaries = [
        whole(Operation::Callers, Findings::default()),
        Answer::new(Operation::Callers, late().with(Findings::default())),
        check(Vec::new(), Gaps::new()),
        check(Vec::new(), late()),
    ];

    assert_snapshot!(summaries.map(|answer| answer.summary()).join("\n"), @r"
    No callers (syntax, complete)
    No callers found, but there may be some (syntax, partial)
    No problems new since HEAD; 1 file checked (syntax, complete)
    Could not tell: found no problems new since HEAD; 1 file checked (syntax, partial)
    ");
}

#[test]
fn a_report_of_new_problems_ends_with_its_first_gap() {
    let problem = Item {
        severity: Some(Severity::Error),
        message: Some("no\n  such name".into()),
        ..item("a.py", 2, "x")
    };

    assert_snapshot!(check(vec![problem], late()).to_report(), @r"
    asklsp: the changes so far caused 1 new problem (1 error) in 1 file
    a.py
      2:1 error: no such name
        x
    Time ran out. Ask again.
    ");
}

#[test]
fn a_page_says_where_it_is_and_keeps_the_true_totals() {
    let results = (1..=9).map(|line| item("a.py", line, "total()")).collect();
    let mut answer = whole(Operation::References, Findings::list(results));

    answer.paginate(&Query::references("total").offset(4).limit(1));

    assert_snapshot!(text(&answer), @r"
    9 references in 1 file (syntax, complete)
    a.py
      5:1 total()
    This page has 5 to 5 of 9.
    ");
}

#[test]
fn a_patch_that_does_not_fit_becomes_a_command_with_its_words_quoted() {
    let findings = Findings {
        content: Some(Content::Patch(b"+line\n".repeat(200))),
        new_name: Some("$new".into()),
        ..Findings::about(function("a b.php", "old"), vec![item("a b.php", 1, "")])
    };

    let text = text_within(&whole(Operation::Rename, findings), 500);

    assert!(text.contains("asklsp rename 'a b.php:1:1' '$new' | git apply"), "{text}");
    assert!(!text.contains("+line"), "{text}");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), cases: 64, ..Default::default() })]

    #[test]
    fn any_answer_keeps_to_its_budget_and_its_status_and_cannot_drive_a_terminal(
        operation in prop::sample::select(Operation::ALL),
        lines in prop::collection::vec("[a中 \u{1b}\u{202e}\r]{0,300}", 0..60),
        max_chars in 500..3000_usize,
    ) {
        let leaves = lines.iter().enumerate().map(|(index, line)| Item {
            column: index as u32 * 5,
            name: Some(line.clone()),
            message: Some(line.clone()),
            ..item(&format!("{}.py", index / 3), 1, line)
        });
        let results = leaves.map(|leaf| Item { children: vec![leaf.clone()], ..leaf }).collect();

        let text = text_within(&Answer::new(operation, late().with(Findings::list(results))), max_chars);

        prop_assert!(text.chars().count() <= max_chars);
        prop_assert!(text.contains("partial") && text.contains("Time ran out."));
        let drives_a_terminal = text.contains(['\u{1b}', '\u{202e}', '\r']);
        prop_assert!(!drives_a_terminal);
    }
}
