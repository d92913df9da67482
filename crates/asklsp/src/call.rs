//! What a client can ask of a workspace, whether over the daemon's socket or in process.

use std::time::Duration;

use asklsp_engine::{Answer, Caller, Listener, Query, Workspace, WorkspaceStatus};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Call {
    /// With a listener, any new problems come back too.
    Ask(Box<Query>, Option<Listener>),
    News(Listener, Option<Duration>),
    WarmUp,
    Status,
    Restart,
    Stop,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Reply {
    pub answer: Option<Answer>,
    pub news: Option<Answer>,
    pub status: Option<WorkspaceStatus>,
    /// The process that replied.
    pub pid: u32,
}

impl Call {
    pub async fn perform(&self, workspace: &Workspace, caller: &Caller) -> Reply {
        let mut reply = Reply { pid: std::process::id(), ..Reply::default() };
        match self {
            Call::Ask(query, listener) => {
                let answer = reply.answer.insert(workspace.ask_as(query, caller).await);
                if let Some(listener) = listener {
                    reply.news = workspace.news_after(answer, listener, caller).await;
                }
            }
            Call::News(listener, wait) => {
                reply.news = workspace.news(listener, caller, *wait).await
            }
            Call::WarmUp => workspace.warm_up(caller).await,
            Call::Status => reply.status = Some(workspace.status(caller).await),
            Call::Restart | Call::Stop => workspace.restart().await,
        }
        reply
    }
}
