//! `asklsp mcp`. All that knows `rmcp` is here.

use std::{
    path::Path,
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering},
    },
    time::SystemTime,
};

use asklsp_engine::{Caller, Conversation, Progress, Style, tool};
use asklsp_hosts::Host;
use rmcp::{
    ErrorData, RoleServer, ServerHandler, ServiceExt,
    model::{
        CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
        ListToolsResult, MetaObject, PaginatedRequestParams, ProgressNotificationParam,
        ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
    },
    service::RequestContext,
};

use crate::{
    call::Call,
    client::{QueryReply, WorkspaceClient},
};

struct Server {
    client: Arc<WorkspaceClient>,
    caller: Caller,
    /// Unique to this run, so that it is told of each new problem once.
    conversation: String,
    timeout: Option<f64>,
    style: Style,
}

/// Serves until the host closes standard input.
pub async fn run(
    client: WorkspaceClient,
    timeout: Option<f64>,
    style: Style,
) -> anyhow::Result<()> {
    let client = Arc::new(client);
    let caller = Caller::named("mcp");
    let server = Server {
        client: client.clone(),
        caller: caller.clone(),
        conversation: format!("mcp {} {:?}", std::process::id(), SystemTime::now()),
        timeout,
        style,
    };

    let service = server.serve(rmcp::transport::stdio()).await?;
    let mut closed = std::pin::pin!(service.waiting());
    tokio::select! {
        result = &mut closed => result?,
        () = warm_up(&client, &caller) => closed.await?,
    };

    client.shutdown().await;
    Ok(())
}

/// Starts the workspace's servers ahead of the first query.
async fn warm_up(client: &WorkspaceClient, caller: &Caller) {
    if !is_project(&client.root) {
        return;
    }

    // The first query meets the same error, and reports it.
    if let Err(error) = client.call(&Call::WarmUp, caller).await {
        tracing::warn!("cannot warm up: {error}");
    }
}

/// Some hosts start in the home folder or at the top of the disk.
fn is_project(root: &Path) -> bool {
    root.parent().is_some() && std::env::home_dir().as_deref() != Some(root)
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder().enable_tools().build();
        let implementation = Implementation::new("asklsp", env!("CARGO_PKG_VERSION"));
        ServerConfig::new(capabilities).with_server_info(implementation)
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
        let mut query = match tool::query(&arguments) {
            Ok(query) => query,
            Err(refusal) => return Ok(tool_result(refusal).into()),
        };
        query.timeout = self.timeout;

        let client_name = context.client_info().map(|info| info.name.clone()).unwrap_or_default();
        let conversation = Conversation {
            id: self.conversation.clone(),
            host: Host::of_mcp_client(&client_name).map(|host| host.name().into()),
        };
        let caller = Caller {
            name: format!("mcp ({client_name})"),
            progress: progress_reporter(&context),
            ..self.caller.clone()
        };

        let reply = self.client.query(query, Some(conversation), &caller);
        match context.ct.run_until_cancelled(reply).await {
            Some(QueryReply { answer, new_problems }) => {
                Ok(tool_result(answer.to_tool_reply(new_problems.as_ref(), self.style)).into())
            }
            None => Err(ErrorData::internal_error("cancelled", None)),
        }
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
