//! The client as a whole, against a server in memory.

use serde_json::{Value, json};

use crate::{
    Client, DiagnosticsMode, Error, FileChange, MAX_OPEN_DOCUMENTS, Method, Readiness, Spec,
    testing::{FakeServer, document, file_uri, location, path, spec},
};

#[tokio::test]
async fn a_server_with_no_capabilities_does_not_start() {
    let (mut server, starting) = FakeServer::connect(spec());

    let (client, ()) = tokio::join!(starting, server.answer("initialize", Value::Null));
    assert!(matches!(client, Err(Error::Malformed("initialize"))));
}

#[tokio::test]
async fn a_broken_envelope_fails_its_request_at_once() {
    let (mut server, client) = FakeServer::start(spec(), json!({"hoverProvider": true})).await;
    let document = document("a");

    let (hover, ()) = tokio::join!(client.hover(&document, 0), async {
        let id = server.expect("textDocument/hover").await["id"].take();
        server.send(format!(r#"{{"id": {id}, "error": {{"message": "\ud800"}}}}"#)).await;
    });
    assert!(matches!(hover, Err(Error::Malformed("textDocument/hover"))), "{hover:?}");
}

#[tokio::test]
async fn a_message_that_is_not_json_ends_the_connection() {
    let (mut server, client) = FakeServer::start(spec(), json!({"hoverProvider": true})).await;
    let document = document("a");

    let (hover, ()) = tokio::join!(client.hover(&document, 0), async {
        server.expect("textDocument/hover").await;
        server.send(r#"{"method": "textDocument/publishDiagnostics", "par"#).await;
    });
    assert!(hover.unwrap_err().to_string().contains("cannot be read"));
}

#[tokio::test]
async fn a_refusal_from_a_server_that_is_shutting_down_means_that_it_stopped() {
    let (mut server, client) = FakeServer::start(spec(), json!({"hoverProvider": true})).await;
    let document = document("a");

    let (hover, (), ()) = tokio::join!(client.hover(&document, 0), client.shutdown(), async {
        let id = server.expect("textDocument/hover").await["id"].take();
        server.send(json!({"id": id, "error": {"code": -32600, "message": "too late"}})).await;
        server.answer("shutdown", Value::Null).await;
    });
    assert!(matches!(hover, Err(Error::Stopped(_))), "{hover:?}");
}

#[tokio::test]
async fn a_hierarchy_counts_what_is_malformed_in_either_step() {
    let capabilities = json!({"typeHierarchyProvider": true});
    let (mut server, client) = FakeServer::start(spec(), capabilities).await;
    let document = document("a");

    let (subtypes, ()) = tokio::join!(client.subtypes(&document, 0), async {
        server.answer("textDocument/prepareTypeHierarchy", json!([7, location("a", 0)])).await;
        server.answer("typeHierarchy/subtypes", json!([location("b", 0), {}])).await;
    });

    let subtypes = subtypes.unwrap();
    assert_eq!(subtypes.items.len(), 1);
    assert_eq!(subtypes.malformed, 2);
}

async fn refresh_during_pull(server: &mut FakeServer) {
    let pull = server.expect("textDocument/diagnostic").await;
    server.send(json!({"id": "refresh", "method": "workspace/diagnostic/refresh"})).await;
    server.send(json!({"id": pull["id"], "result": {"items": []}})).await;
}

#[tokio::test]
async fn a_pull_stands_only_if_no_refresh_came_during_it() {
    let (mut server, client) = FakeServer::start(spec(), json!({"diagnosticProvider": {}})).await;
    let document = document("a");

    let (settled, ()) = tokio::join!(client.diagnostics(&document), async {
        refresh_during_pull(&mut server).await;
        server.answer("textDocument/diagnostic", json!({"items": [{"message": "late"}]})).await;
    });
    assert_eq!(settled.unwrap().items[0].message, "late");

    let (unsettled, ()) = tokio::join!(client.diagnostics(&document), async {
        for _ in 0..3 {
            refresh_during_pull(&mut server).await;
        }
    });
    assert!(matches!(unsettled, Err(Error::Unsettled)), "{unsettled:?}");
}

#[tokio::test]
async fn an_unreadable_push_does_not_pass_for_a_clean_one() {
    let spec = Spec { diagnostics_mode: DiagnosticsMode::Push, ..spec() };
    let (mut server, client) = FakeServer::start(spec, json!({})).await;
    let document = document("a");

    let (diagnostics, ()) = tokio::join!(client.diagnostics(&document), async {
        let opened = server.expect("textDocument/didOpen").await;
        let push = json!({
            "method": "textDocument/publishDiagnostics",
            "params": {
                "uri": file_uri("a"),
                "version": opened["params"]["textDocument"]["version"],
                "diagnostics": [{"message": "HALF"}],
            },
        });
        server.send(push.to_string().replace("HALF", r"\ud800")).await;
    });
    assert_eq!(diagnostics.unwrap().malformed, 1);
}

/// A ready server that announces its reloads, and has just been told of a change.
async fn after_a_change() -> (FakeServer, Client) {
    let readiness = Readiness::Notification { method: "status".into(), with: Default::default() };
    let spec = Spec { readiness, ..spec() };
    let (mut server, client) = FakeServer::start(spec, json!({"definitionProvider": true})).await;

    server.send(json!({"method": "status"})).await;
    client.ready().await.unwrap();

    client.files_changed(&[(path("a"), FileChange::Changed)], |_| true);
    (server, client)
}

#[tokio::test]
async fn no_request_overtakes_the_barrier_of_another() {
    let (mut server, client) = after_a_change().await;
    let document = document("a");

    let definition = client.locations(Method::Definition, &document, 0);
    let (ready, definition, ()) = tokio::join!(client.ready(), definition, async {
        server.answer("$/barrier", Value::Null).await;
        server.answer("$/barrier", Value::Null).await;
        server.answer("textDocument/definition", Value::Null).await;
    });
    assert!(ready.is_ok() && definition.is_ok());
}

#[tokio::test]
async fn a_cancelled_barrier_is_sent_again() {
    let (mut server, client) = after_a_change().await;
    tokio::select! {
        _ = client.ready() => panic!("the barrier was not answered"),
        _ = server.expect("$/barrier") => {}
    }

    let (ready, ()) = tokio::join!(client.ready(), async {
        server.answer("$/barrier", Value::Null).await;
        server.answer("$/barrier", Value::Null).await;
    });
    ready.unwrap();
}

#[tokio::test]
async fn kept_documents_stay_open_past_the_limit() {
    let (_server, client) = FakeServer::start(spec(), json!({})).await;
    client.open(&document("loose")).unwrap();

    let mut guards = Vec::new();
    for number in 0..5000 {
        guards.push(client.keep_open(&document(&number.to_string())).unwrap());
    }
    assert_eq!(client.open_paths().len(), 5000);
    assert!(!client.is_open(&path("loose")));

    guards.truncate(1);
    client.open(&document("next")).unwrap();
    assert_eq!(client.open_paths().len(), MAX_OPEN_DOCUMENTS);
    assert!(client.is_open(&path("0")), "it is still kept");
    assert!(!client.is_open(&path("1")), "it was used least recently");
    assert!(client.is_open(&path("4999")));
}

#[tokio::test]
async fn a_guard_holds_a_document_that_was_closed_and_opened_again() {
    let (_server, client) = FakeServer::start(spec(), json!({})).await;
    let _guard = client.keep_open(&document("kept")).unwrap();
    client.close(&path("kept"));
    client.open(&document("kept")).unwrap();

    for number in 0..MAX_OPEN_DOCUMENTS {
        client.open(&document(&number.to_string())).unwrap();
    }
    assert!(client.is_open(&path("kept")));
}
