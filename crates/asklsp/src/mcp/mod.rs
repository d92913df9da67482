//! `asklsp mcp`. All that knows `rmcp` is here.

pub mod agent_folder;
mod whereabouts;

use std::{
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering},
    },
    time::{Duration, SystemTime},
};

use asklsp_engine::{Caller, Conversation, Progress, Query, Style, enclosing_root, tool};
use asklsp_hosts::Host;
use parking_lot::Mutex;
use rmcp::{
    ErrorData, Peer, RoleServer, ServerHandler, ServiceExt,
    model::{
        CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
        ListToolsResult, MetaObject, PaginatedRequestParams, ProgressNotificationParam,
        ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
    },
    service::{NotificationContext, RequestContext},
};
use tokio::sync::Notify;

use self::whereabouts::{Whereabouts, is_project};
use crate::{
    call::Call,
    client::{QueryReply, WorkspaceClient},
};

/// A host that says that it has roots, and does not list them, holds up the first call this long.
const ROOTS_TIMEOUT: Duration = Duration::from_secs(2);

pub struct Settings {
    pub timeout: Option<f64>,
    pub style: Style,
    /// Whether the workspace stays the one that it starts in.
    pub is_pinned: bool,
}

struct Server {
    client: Arc<WorkspaceClient>,
    caller: Caller,
    /// Unique to this run, so that it is told of each new problem once.
    conversation: String,
    settings: Settings,
    whereabouts: Mutex<Whereabouts>,
    /// `None` until the host has been asked, and again once it says that they have changed.
    roots: tokio::sync::Mutex<Option<Vec<PathBuf>>>,
    /// The host may be asked nothing before this.
    initialized: Notify,
}

/// Serves until the host closes standard input.
pub async fn run(
    client: WorkspaceClient,
    caller: Caller,
    settings: Settings,
) -> anyhow::Result<()> {
    let client = Arc::new(client);
    let server = Arc::new(Server {
        whereabouts: Mutex::new(Whereabouts::new(client.root.clone(), client.home.clone())),
        client: client.clone(),
        caller,
        conversation: format!("mcp {} {:?}", std::process::id(), SystemTime::now()),
        settings,
        roots: Default::default(),
        initialized: Notify::new(),
    });

    let service = server.clone().serve(rmcp::transport::stdio()).await?;
    let peer = service.peer().clone();
    let mut closed = std::pin::pin!(service.waiting());
    tokio::select! {
        result = &mut closed => result?,
        () = server.warm_up(&peer) => closed.await?,
    };

    client.shutdown().await;
    Ok(())
}

impl Server {
    /// Starts the workspace's servers ahead of the first query.
    async fn warm_up(&self, peer: &Peer<RoleServer>) {
        if has_roots(peer) {
            self.initialized.notified().await;
        }
        let mut caller = self.caller.clone();
        let root = self.workspace_for(None, &mut caller, peer).await;
        if !is_project(&root) {
            return;
        }

        // The first query meets the same error, and reports it.
        if let Err(error) = self.client.call_at(&root, &Call::WarmUp, &caller).await {
            tracing::warn!("cannot warm up: {error}");
        }
    }

    /// Also gives the caller its further roots, and has the query's path lead to the same place.
    async fn workspace_for(
        &self,
        query: Option<&mut Query>,
        caller: &mut Caller,
        peer: &Peer<RoleServer>,
    ) -> PathBuf {
        if self.settings.is_pinned {
            return self.client.root.clone();
        }

        let mut roots = self.roots.lock().await;
        if roots.is_none() {
            let listed = roots_of_the_host(peer).await;
            if listed.is_none() {
                self.whereabouts.lock().tell_again();
            }
            *roots = Some(listed.unwrap_or_default());
        }
        self.whereabouts.lock().follow(roots.as_deref().unwrap_or_default(), query, caller)
    }
}

#[allow(deprecated, reason = "hosts go on using the revisions that have roots")]
fn has_roots(peer: &Peer<RoleServer>) -> bool {
    peer.peer_info().is_some_and(|info| info.capabilities.roots.is_some())
}

#[allow(deprecated, reason = "hosts go on using the revisions that have roots")]
async fn roots_of_the_host(peer: &Peer<RoleServer>) -> Option<Vec<PathBuf>> {
    if !has_roots(peer) {
        return Some(Vec::new());
    }
    let Ok(Ok(listed)) = tokio::time::timeout(ROOTS_TIMEOUT, peer.list_roots()).await else {
        tracing::warn!("the host did not list its roots");
        return None;
    };

    // Some hosts give a plain path.
    let paths = listed.roots.iter().map(|root| {
        asklsp_text::uri::to_path(&root.uri).map_or_else(|| PathBuf::from(&root.uri), Into::into)
    });
    Some(paths.filter(|path| path.is_absolute()).flat_map(|path| enclosing_root(&path)).collect())
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder().enable_tools().build();
        let implementation = Implementation::new("asklsp", env!("CARGO_PKG_VERSION"));
        ServerConfig::new(capabilities)
            .with_server_info(implementation)
            .with_instructions(tool::INSTRUCTIONS)
    }

    async fn on_initialized(&self, _: NotificationContext<RoleServer>) {
        self.initialized.notify_one();
    }

    async fn on_roots_list_changed(&self, _: NotificationContext<RoleServer>) {
        self.roots.lock().await.take();
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let mut meta = MetaObject::default();
        meta.insert("anthropic/alwaysLoad".into(), true.into());

        let annotations = ToolAnnotations::new().read_only(true).open_world(false);
        let tool = Tool::new(tool::NAME, tool::DESCRIPTION, tool::schema())
            .with_annotations(annotations)
            .with_meta(meta);

        Ok(ListToolsResult::with_all_items(vec![tool]))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        if request.name != tool::NAME {
            let message = format!("the only tool is `{}`", tool::NAME);
            return Err(ErrorData::invalid_params(message, None));
        }

        let arguments = request.arguments.unwrap_or_default().into();
        let queries = match tool::queries(&arguments) {
            Ok(queries) => queries,
            Err(refusal) => return Ok(tool_result(refusal).into()),
        };
        let style = self.settings.style.for_one_of(&queries);

        let mut replies = Vec::new();
        for query in queries {
            let reply = context.ct.run_until_cancelled(self.answer(query, style, &context)).await;
            replies.push(reply.ok_or_else(|| ErrorData::internal_error("cancelled", None))?);
        }
        Ok(tool_result(tool::Reply::joined(replies)).into())
    }
}

impl Server {
    async fn answer(
        &self,
        mut query: Query,
        style: Style,
        context: &RequestContext<RoleServer>,
    ) -> tool::Reply {
        query.timeout = self.settings.timeout;
        query.max_chars = Some(style.max_chars);

        let client_name = context.client_info().map(|info| info.name.clone()).unwrap_or_default();
        let conversation = Conversation {
            id: self.conversation.clone(),
            host: Host::of_mcp_client(&client_name).map(|host| host.name().into()),
        };
        let mut caller = Caller {
            name: format!("mcp ({client_name})"),
            progress: progress_reporter(context),
            ..self.caller.clone()
        };

        let root = self.workspace_for(Some(&mut query), &mut caller, &context.peer).await;
        let QueryReply { mut answer, new_problems } =
            self.client.query(&root, query, Some(conversation), &caller).await;
        answer.notes.extend(self.whereabouts.lock().news_of(&root));
        answer.to_tool_reply(new_problems.as_ref(), style)
    }
}

fn tool_result(reply: tool::Reply) -> CallToolResult {
    let content = vec![ContentBlock::text(reply.text)];
    if reply.is_error { CallToolResult::error(content) } else { CallToolResult::success(content) }
}

/// `None` if the host did not ask for progress.
fn progress_reporter(context: &RequestContext<RoleServer>) -> Option<Progress> {
    let token = context.meta.get_progress_token()?;
    let peer = context.peer.clone();
    // MCP wants a number that grows with each notification.
    let next_number = AtomicU32::new(1);

    Some(Arc::new(move |text| {
        let number = next_number.fetch_add(1, Ordering::Relaxed);
        let notification =
            ProgressNotificationParam::new(token.clone(), number.into()).with_message(text);

        let peer = peer.clone();
        tokio::spawn(async move {
            if let Err(error) = peer.notify_progress(notification).await {
                tracing::debug!("cannot report progress: {error}");
            }
        });
    }))
}
