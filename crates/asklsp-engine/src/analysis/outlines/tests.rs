use asklsp_client::{Location, Resource, ServerSymbol};
use asklsp_text::Kind;

use super::{mend::mend, outlined};
use crate::{
    analysis::testing::{Fixture, extent},
    api::{GapKind, Gaps},
    files::Source,
};

const DISGUISED: &str = "//- a.hpp
#define LIMIT 1
class exported Buffer {
 public:
  ~Buffer() { stop(); }
  int last() const { int local; return 2; }
};
";

/// A symbol that runs from the first `from` to the end of the first `to` after it.
fn reported(source: &Source, name: &str, kind: Kind, [from, to]: [&str; 2]) -> ServerSymbol {
    let text = source.text.as_str();
    let start = text.find(from).unwrap();
    let end = start + text[start..].find(to).unwrap() + to.len();
    let at_name = text[start..end].find(name).map_or(start, |at| start + at);

    let resource = Resource::File(source.file.path.clone());
    ServerSymbol {
        name: name.into(),
        kind,
        location: Location { resource, extent: extent(&source.text, (start..end).into()) },
        selection: extent(&source.text, (at_name..at_name + 1).into()),
        container: None,
    }
}

#[tokio::test]
async fn the_servers_outline_mends_the_grammars_where_that_is_in_doubt() {
    let fixture = Fixture::new(DISGUISED);

    let outcome = fixture.run(async |scope, _| {
        let source = scope.files.source(fixture.file("a.hpp")).await?;
        let symbols = vec![
            reported(&source, "Buffer", Kind::Class, ["class", "\n};"]),
            reported(&source, "exported", Kind::Macro, ["exported", "exported"]),
            reported(&source, "made_up", Kind::Method, ["exported", "exported"]),
            reported(&source, "~Buffer", Kind::Constructor, ["~", "}"]),
            reported(&source, "last", Kind::Method, ["int last", "}"]),
            reported(&source, "local", Kind::Variable, ["int local", ";"]),
        ];
        Ok(Gaps::new().with(mend(&source, symbols, scope.config)))
    });

    let mended = outcome.await.whole();
    let describe =
        |index| format!("{} {}", mended.symbol(index).kind, mended.syntax.qualified(index));
    assert_eq!(
        mended.symbols().map(|(index, _)| describe(index)).collect::<Vec<_>>(),
        ["macro LIMIT", "class Buffer", "constructor Buffer.~Buffer", "method Buffer.last"]
    );
}

#[tokio::test]
async fn with_no_outline_from_a_server_the_grammars_stands_and_the_doubt_is_a_gap() {
    let fixture = Fixture::new(DISGUISED);
    fixture.script.not_installed.borrow_mut().push("hpp");

    let outcome = fixture
        .run(async |scope, _| {
            outlined(scope, scope.files.source(fixture.file("a.hpp")).await?).await
        })
        .await;

    assert!(outcome.answer.notes[0].contains("a.hpp:2"));
    let source = outcome.with_gaps(&[(GapKind::NoServer, "a.hpp")]);
    assert_eq!(&*source.symbol(0).name, "LIMIT");
}
