//! `asklsp mcp`. All that knows `rmcp` is here.

mod tool;

use std::{
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering::Relaxed},
    },
    time::SystemTime,
};

use asklsp_engine::{Caller, Listener, Progress, Status, Style};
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

use crate::{call::Call, link::Link};

struct Server {
    link: Arc<Link>,
    caller: Caller,
    conversation: String,
    timeout: Option<f64>,
    style: Style,
}

pub async fn run(link: Link, timeout: Option<f64>, style: Style) -> anyhow::Result<()> {
    let (link, caller) = (Arc::new(link), Caller::named("mcp"));
    let conversation = format!("mcp {} {:?}", std::process::id(), SystemTime::now());
    let server =
        Server { link: link.clone(), caller: caller.clone(), conversation, timeout, style };
    let running = server.serve(rmcp::transport::stdio()).await?;
    // Some hosts start in the home folder, which is no project.
    let is_project =
        link.root.parent().is_some() && std::env::home_dir().as_ref() != Some(&link.root);
    let warm_up = async {
        if is_project {
            _ = link.call(&Call::WarmUp, &caller).await;
        }
        std::future::pending().await
    };
    tokio::select! {
        ended = running.waiting() => drop(ended?),
        () = warm_up => {}
    }
    link.close().await;
    Ok(())
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("asklsp", env!("CARGO_PKG_VERSION")))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let mut meta = MetaObject::default();
        meta.insert("anthropic/alwaysLoad".into(), true.into());
        let annotations = ToolAnnotations::new().read_only(true).open_world(false);
        let tool = Tool::new(tool::NAME, tool::DESCRIPTION, tool::schema());
        Ok(ListToolsResult::with_all_items(vec![
            tool.with_annotations(annotations).with_meta(meta),
        ]))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        if request.name != tool::NAME {
            return Err(ErrorData::invalid_params(
                format!("the only tool is `{}`", tool::NAME),
                None,
            ));
        }
        let mut query = match tool::query(&request.arguments.unwrap_or_default()) {
            Ok(query) => query,
            Err(message) => {
                return Ok(CallToolResult::error(vec![ContentBlock::text(message)]).into());
            }
        };
        query.timeout = self.timeout;
        let client = context.client_info().map(|info| info.name.clone()).unwrap_or_default();
        let host = Host::of_mcp_client(&client).map(|host| host.name().into());
        let listener = Listener { conversation: self.conversation.clone(), host };
        let caller = Caller {
            name: format!("mcp ({client})"),
            progress: progress(&context),
            ..self.caller.clone()
        };
        let Some((answer, news)) =
            context.ct.run_until_cancelled(self.link.ask(query, Some(listener), &caller)).await
        else {
            return Err(ErrorData::internal_error("cancelled", None));
        };
        let news = news.map(|news| format!("\n{}", news.to_news())).unwrap_or_default();
        let max_chars = self.style.max_chars.saturating_sub(news.chars().count());
        let content =
            vec![ContentBlock::text(answer.to_text(Style { max_chars, ..self.style }) + &news)];
        let result = if answer.status == Status::Error {
            CallToolResult::error(content)
        } else {
            CallToolResult::success(content)
        };
        Ok(result.into())
    }
}

fn progress(context: &RequestContext<RoleServer>) -> Option<Progress> {
    let (token, peer, reports) =
        (context.meta.get_progress_token()?, context.peer.clone(), AtomicU32::new(1));
    Some(Arc::new(move |text| {
        let report =
            ProgressNotificationParam::new(token.clone(), reports.fetch_add(1, Relaxed).into());
        let peer = peer.clone();
        tokio::spawn(async move { peer.notify_progress(report.with_message(text)).await });
    }))
}
