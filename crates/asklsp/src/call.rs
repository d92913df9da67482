//! What a client can ask of a workspace, whether over the daemon's socket or in process.

use std::{fmt, time::Duration};

use asklsp_engine::{Answer, Caller, Conversation, Query, Workspace, WorkspaceStatus};
use serde::{Deserialize, Serialize};

/// `Status`, `Restart` and `Stop` are also sent to daemons of other releases, so keep their names.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Call {
    /// With a conversation, any new problems come back too.
    Query {
        query: Box<Query>,
        conversation: Option<Conversation>,
    },
    /// The problems that the conversation has not been told of.
    NewProblems {
        conversation: Conversation,
        timeout: Option<Duration>,
    },
    WarmUp,
    Status,
    Restart,
    Stop,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Reply {
    pub answer: Option<Answer>,
    pub new_problems: Option<Answer>,
    pub status: Option<WorkspaceStatus>,
    /// The process that replied.
    pub pid: u32,
}

impl Call {
    pub async fn perform(&self, workspace: &Workspace, caller: &Caller) -> Reply {
        let mut reply = Reply { pid: std::process::id(), ..Reply::default() };

        match self {
            Call::Query { query, conversation } => {
                let answer = workspace.ask_here(query, caller).await;
                if let Some(conversation) = conversation {
                    reply.new_problems =
                        workspace.new_problems_after(&answer, conversation, caller).await;
                }
                reply.answer = Some(answer);
            }
            Call::NewProblems { conversation, timeout } => {
                reply.new_problems = workspace.new_problems(conversation, caller, *timeout).await;
            }
            Call::WarmUp => workspace.warm_up(caller).await,
            Call::Status => reply.status = Some(workspace.status(caller).await),
            Call::Restart | Call::Stop => workspace.restart().await,
        }

        reply
    }
}

/// How a call reads in the log.
impl fmt::Display for Call {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Call::Query { query, .. } => {
                formatter.write_str(query.operation.command())?;
                query.arguments.iter().try_for_each(|argument| write!(formatter, " {argument}"))
            }
            Call::NewProblems { .. } => formatter.write_str("new problems"),
            Call::WarmUp => formatter.write_str("warm up"),
            Call::Status => formatter.write_str("status"),
            Call::Restart => formatter.write_str("restart"),
            Call::Stop => formatter.write_str("stop"),
        }
    }
}
