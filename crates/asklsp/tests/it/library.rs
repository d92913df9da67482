//! The engine, as a program that embeds it meets it.

use std::time::Duration;

use asklsp_engine::{GapKind, Home, Operation, Query, Status, Style, Workspace, tool};
use serde_json::json;
use testkit::{Project, assert_mentions};

use crate::{faked, shop};

fn open(project: &Project) -> Workspace {
    Workspace::with_home(&project.root, Home::at(&project.home)).unwrap()
}

#[tokio::test]
async fn a_query_is_the_same_from_words_and_from_the_builder() {
    let project = shop("ty");
    let workspace = open(&project);

    let from_words = workspace.ask(&Query::new(Operation::References, ["shop.py:total"])).await;
    let built = workspace.ask(&Query::references("shop.py:total")).await;

    assert_eq!(built.status, Status::Complete);
    assert_eq!(built.to_text(Style::default()), from_words.to_text(Style::default()));
    assert_eq!(built.to_text(Style::default()), project.text("refs shop.py:total"));
    workspace.shutdown().await;
}

#[tokio::test]
async fn a_models_call_is_answered_and_a_wrong_one_is_refused() {
    let project = shop("ty");
    let workspace = open(&project);

    let call = json!({"operation": "findReferences", "symbol": "shop.py:total"});
    let reply = workspace.call_tool(&call).await;
    let refusal = workspace.call_tool(&json!({"operation": "dance"})).await;

    assert!(!reply.is_error);
    assert_mentions(&reply.text, &["cart.py", "complete"]);
    assert!(refusal.is_error);
    assert_mentions(&refusal.text, &["findReferences"]);
    assert_eq!(tool::schema()["required"], json!(["operation"]));
    workspace.shutdown().await;
}

#[tokio::test]
async fn a_clone_goes_on_working_after_another_shuts_down() {
    let project = shop("ty");
    let workspace = open(&project);
    let query = Query::references("shop.py:total");
    let before = workspace.ask(&query).await;

    workspace.clone().shutdown().await;
    let after = workspace.ask(&query).await;

    assert_eq!(after.status, Status::Complete);
    assert_eq!(after.results, before.results);
    workspace.shutdown().await;
}

#[tokio::test]
async fn a_query_that_is_running_survives_another_clones_shutdown() {
    let (project, fake) = faked(json!({"loading": true}));
    let workspace = open(&project);
    let mut events = workspace.events();
    let asking = workspace.clone();
    let answer = tokio::spawn(async move { asking.ask(&Query::references("a.fake:word")).await });
    events.recv().await.unwrap();

    workspace.clone().shutdown().await;
    fake.finish_loading();

    let answer = answer.await.unwrap();
    assert_eq!(answer.status, Status::Complete, "{:?}", answer.notes);
    workspace.shutdown().await;
}

#[tokio::test]
async fn a_partial_answer_has_typed_gaps() {
    let (project, _fake) = faked(json!({"loading": true}));
    let workspace = open(&project);

    let query = Query::references("a.fake:1:5").timeout(Duration::from_millis(200));
    let answer = workspace.ask(&query).await;

    assert_eq!(answer.status, Status::Partial);
    assert_eq!(answer.gaps[0].kind, GapKind::Timeout);
    workspace.shutdown().await;
}
