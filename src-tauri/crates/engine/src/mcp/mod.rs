//! The MCP server that an AI client sees: one tool, and resources that describe the others.

mod prompts;

use std::sync::Arc;

use pegboard_api::{Error, VERSION};
use pegboard_upstream::Progress;
pub use prompts::definition_text;
use rmcp::model::*;
use rmcp::service::RequestContext;
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::{Peer, RoleServer, ServerHandler, ServiceExt};
use serde_json::{Value, json};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::mpsc;

use crate::client::Membership;
use crate::run::Run;
use crate::{Engine, ot};

/// Progress that a client does not read in time is dropped.
const PROGRESS_BACKLOG: usize = 256;

struct AgentServer(Membership);

/// Cancels the client's runs as soon as its input ends, which rmcp would wait out.
struct UntilEnd<T>(T, tokio_util::sync::CancellationToken);

impl<T: rmcp::transport::Transport<RoleServer>> rmcp::transport::Transport<RoleServer> for UntilEnd<T> {
    type Error = T::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = Result<(), T::Error>> + Send + 'static {
        self.0.send(message)
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        let message = self.1.run_until_cancelled(self.0.receive()).await.flatten();
        message.or_else(|| {
            self.1.cancel();
            None
        })
    }

    fn close(&mut self) -> impl Future<Output = Result<(), T::Error>> + Send {
        self.0.close()
    }
}

pub async fn serve(
    membership: Membership,
    reader: impl AsyncRead + Send + Unpin + 'static,
    writer: impl AsyncWrite + Send + Unpin + 'static,
) {
    let (engine, client) = (membership.engine.clone(), membership.client.clone());
    let transport =
        AsyncRwTransport::new_server(reader, writer).with_max_line_length(pegboard_ipc::MAX_REQUEST_BYTES);
    let Ok(service) = AgentServer(membership).serve(UntilEnd(transport, client.gone.clone())).await else {
        return;
    };
    let peer = service.peer().clone();
    // A client without a session hears of changes only through a subscription.
    let has_session =
        peer.peer_info().inspect(|info| engine.rename(&client, &info.client_info.name)).is_some();
    tokio::select! {
        _ = service.waiting() => {}
        () = announce_changes(&engine, &client, &peer), if has_session => {}
    }
}

async fn announce_changes(engine: &Engine, client: &crate::client::Client, peer: &Peer<RoleServer>) {
    let (mut events, mut known) = (engine.events.subscribe(), prompts::run_description(engine, client));
    loop {
        events.recv().await.ok();
        let current = prompts::run_description(engine, client);
        if std::mem::replace(&mut known, current) != known {
            peer.notify_tool_list_changed().await.ok();
        }
    }
}

/// MCP progress must only grow, and each call of a run counts from its own start.
fn next_progress(token: &ProgressToken, last: &mut Option<f64>, step: Progress) -> ProgressNotificationParam {
    let restarted = last.filter(|last| step.progress <= *last);
    let mut notification = ProgressNotificationParam::new(
        token.clone(),
        *last.insert(restarted.map_or(step.progress, |last| last + 1.0)),
    );
    (notification.total, notification.message) = (step.total.filter(|_| restarted.is_none()), step.message);
    notification
}

impl ServerHandler for AgentServer {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder()
            .enable_tools()
            .enable_tool_list_changed()
            .enable_resources()
            .build();
        let instructions = prompts::instructions(&self.0.engine, &self.0.client);
        ServerConfig::new(capabilities)
            .with_server_info(Implementation::new("pegboard", VERSION))
            .with_instructions(instructions)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let description = prompts::run_description(&self.0.engine, &self.0.client);
        Ok(ListToolsResult::with_all_items(vec![Tool::new(
            "run",
            description,
            object(prompts::run_schema()),
        )]))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        if request.name != "run" {
            return Err(ErrorData::invalid_params(
                "The only tool is `run`. Call others from its Python, as pack.tool(key=value).",
                None,
            ));
        }
        let Some(command) =
            request.arguments.as_ref().and_then(|arguments| arguments.get("command")?.as_str())
        else {
            return Ok(CallToolResult::error(vec![ContentBlock::text(
                "`run` needs `command`, a string of Python such as ot.help()",
            )])
            .into());
        };
        context.client_info().inspect(|info| self.0.engine.rename(&self.0.client, &info.name));
        let (sender, mut steps) = mpsc::channel(PROGRESS_BACKLOG);
        let run = Run::new(&self.0, Arc::new(move |_, step| drop(sender.try_send(step))));
        let execute = async move {
            let finished = run.execute(command, &context.ct).await;
            run.reply_to_agent(command, finished)
        };
        let (token, mut last) = (context.meta.get_progress_token(), None);
        let mut execute = std::pin::pin!(execute);
        let mut relay = async |step| {
            if let Some(token) = &token {
                context.peer.notify_progress(next_progress(token, &mut last, step)).await.ok();
            }
        };
        let reply = loop {
            tokio::select! {
                biased;
                reply = &mut execute => break reply,
                Some(step) = steps.recv() => relay(step).await,
            }
        };
        while let Ok(step) = steps.try_recv() {
            relay(step).await;
        }

        let text = (!reply.text.is_empty() || reply.media.is_empty()).then(|| ContentBlock::text(reply.text));
        let media = reply.media.into_iter().map(|media| match media.mime_type.starts_with("audio/") {
            true => ContentBlock::audio(media.data, media.mime_type),
            false => ContentBlock::image(media.data, media.mime_type),
        });
        let content = text.into_iter().chain(media).collect();
        Ok(if reply.is_error { CallToolResult::error(content) } else { CallToolResult::success(content) }
            .into())
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, ErrorData> {
        let tools = Resource::new("ot://tools", "tools")
            .with_description("Every tool, with its signature")
            .with_mime_type("application/json");
        Ok(ListResourcesResult::with_all_items(vec![tools]))
    }

    async fn list_resource_templates(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourceTemplatesResult, ErrorData> {
        let tool = ResourceTemplate::new("ot://tool/{name}", "tool")
            .with_description("One tool in full")
            .with_mime_type("application/json");
        Ok(ListResourceTemplatesResult::with_all_items(vec![tool]))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let run = Run::new(&self.0, Arc::new(|_, _| {}));
        let described = match request.uri.strip_prefix("ot://tool/") {
            Some(name) => {
                ot::describe_tool(
                    &run,
                    &percent_encoding::percent_decode_str(name).decode_utf8_lossy(),
                    ot::Info::Full,
                )
                .await
            }
            None if request.uri == "ot://tools" => {
                let entry = |tool: Arc<crate::registry::Tool>| json!({"name": tool.name, "description": tool.summary(), "signature": tool.signature()});
                Ok(Value::from_iter(ot::visible_tools(&run, "").await.into_iter().map(entry)))
            }
            None => Err(Error::not_found("The resources are ot://tools and ot://tool/{name}")),
        };
        let redacted = |text: String| self.0.engine.redactor.text(&text).into_owned();
        let text = described
            .map_err(|error| ErrorData::resource_not_found(redacted(error.to_string()), None))?
            .to_string();
        Ok(ReadResourceResult::new(vec![
            ResourceContents::text(redacted(text), request.uri).with_mime_type("application/json"),
        ])
        .into())
    }
}
