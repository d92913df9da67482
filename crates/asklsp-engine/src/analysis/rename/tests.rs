//! Renames, against a scripted server.

use super::{Rename, proved_patch, relatives_of};
use crate::{
    analysis::{
        Scope,
        problems::Past,
        testing::{Fixture, Outcome, Reply},
    },
    api::{GapKind, Gaps},
    files::SiteKey,
    servers::Request::{Definition, References},
};

/// The places that are edited when what is marked `symbol` is renamed.
async fn edited(fixture: &Fixture) -> Outcome<Vec<SiteKey>> {
    let renaming = async |scope: &Scope<'_>, past: Past<'_>| {
        let mut gaps = Gaps::new();
        let subject = fixture.site(scope, "symbol").await.into();
        // As long as the old name, so that the script's places hold in the patched text too.
        let rename = Rename::of(scope, subject, "new").await?.take(&mut gaps);
        let relatives = relatives_of(scope, &rename).await?.take(&mut gaps);
        let attempt = proved_patch(scope, past.history, &rename, relatives).await?.take(&mut gaps);

        let mut places = Vec::new();
        for (file, in_file) in attempt.edits.unwrap().files {
            let offsets = in_file.replacements.into_keys();
            places.extend(offsets.map(|offset| SiteKey { file: file.clone(), offset }));
        }
        Ok(gaps.with(places))
    };
    fixture.run(renaming).await
}

const FAMILY: &str = "
//- a.py
class ‹top›Top:
    def ‹relative›old(self): ...
class ‹middle›Middle(‹of_top›Top): ...
class Leaf(‹of_middle›Middle):
    def ‹symbol›old(self): ...
class Cousin(‹of_top›Top):
    def ‹relative›old(self): ...
class Stranger:
    def old(self): ...
";

#[tokio::test]
async fn a_family_is_found_from_any_member_and_past_a_class_that_lacks_it() {
    let fixture = Fixture::new(FAMILY);
    fixture.script.on(Definition, "of_top", Reply::At(&["top"]));
    fixture.script.on(Definition, "of_middle", Reply::At(&["middle"]));

    assert_eq!(edited(&fixture).await.whole(), fixture.keys(&["symbol", "relative"]));
}

#[tokio::test]
async fn a_base_that_cannot_be_resolved_is_a_gap() {
    let fixture = Fixture::new(FAMILY);

    let places = edited(&fixture).await.with_gaps(&[(GapKind::Unresolved, "a.py")]);

    assert_eq!(places, fixture.keys(&["symbol"]));
}

#[tokio::test]
async fn a_new_problem_is_a_gap_and_an_old_one_is_not() {
    let fixture =
        Fixture::new("//- a.py\ndef ‹symbol›old(): BAD\ndef f(‹other›old): need(‹misread›old)\n");
    fixture.script.on(Definition, "other", Reply::At(&["other"]));
    fixture.script.on(Definition, "misread", Reply::At(&["other"]));

    let outcome = edited(&fixture).await;

    let lines: Vec<_> = outcome.answer.unresolved.iter().map(|problem| problem.line).collect();
    assert_eq!(lines, [2]);
    outcome.with_gaps(&[(GapKind::Breaks, "a.py")]);
}

#[tokio::test]
async fn another_name_that_would_mean_the_symbol_is_a_gap() {
    let fixture = Fixture::new("//- a.py\ndef ‹symbol›old(): ...\nprint(‹rival›new)\n");
    fixture.script.on(Definition, "rival", Reply::At(&["symbol"]));

    edited(&fixture).await.with_gaps(&[(GapKind::Breaks, "a.py")]);
}

#[tokio::test]
async fn inactive_code_is_renamed_only_where_nothing_else_can_be_meant() {
    let code = "//- a.c\nint ‹symbol›old(void) {}\nvoid f() { ‹inactive›old(); x->old(); }\n";
    let fixture = Fixture::new(code);
    fixture.script.on(References, "symbol", Reply::At(&["symbol"]));

    let outcome = edited(&fixture).await;
    assert_eq!(outcome.answer.unresolved.len(), 1);
    assert_eq!(outcome.value, fixture.keys(&["symbol", "inactive"]));

    let fixture = Fixture::new(&format!("{code}//- b.c\nstatic int old;\n"));
    assert_eq!(edited(&fixture).await.value, fixture.keys(&["symbol"]));
}
