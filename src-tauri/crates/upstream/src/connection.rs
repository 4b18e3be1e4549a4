//! One initialised MCP session, with the timeouts, cancellation and paging that rmcp leaves to us.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use pegboard_api::text::clip;
use pegboard_api::{Error, ErrorCode, Result, VERSION};
use rmcp::model::{
    self, CallToolRequest, CallToolRequestParams, ClientConfig, ClientRequest, CustomRequest, Implementation,
    ProtocolVersion, ServerResult,
};
use rmcp::service::{
    ClientInitializeError, NotificationContext, PeerRequestOptions, RequestHandle, RunningService,
};
use rmcp::transport::Transport;
use rmcp::{ClientHandler, Peer, RoleClient, ServiceError, ServiceExt};
use serde_json::{Map, Value, json};
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::progress::{OnProgress, ProgressRoute, Routed};
use crate::{ToolDefinition, ToolList};

const MAX_LISTED: usize = 100_000;

pub(crate) struct Connection {
    server: String,
    peer: Peer<RoleClient>,
    in_flight: TaskTracker,
    pub broken: CancellationToken,
    pub tools_changed: Arc<Notify>,
}

pub(crate) struct Listener(Arc<Notify>);

impl ClientHandler for Listener {
    fn get_info(&self) -> ClientConfig {
        ClientConfig::new(Default::default(), Implementation::new("pegboard", VERSION))
            .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE)
    }

    async fn on_tool_list_changed(&self, _: NotificationContext<RoleClient>) {
        self.0.notify_one();
    }
}

/// Tells the server when we stop waiting for its answer.
struct Outstanding(Option<RequestHandle<RoleClient>>);

impl Drop for Outstanding {
    fn drop(&mut self) {
        if let Some((handle, runtime)) = self.0.take().zip(tokio::runtime::Handle::try_current().ok()) {
            runtime.spawn(handle.cancel(Some("The caller stopped waiting".into())));
        }
    }
}

impl Connection {
    pub async fn open(
        server: &str,
        transport: impl Transport<RoleClient> + 'static,
    ) -> Result<(Arc<Self>, RunningService<RoleClient, Listener>), String> {
        let (tools_changed, broken) = (Arc::<Notify>::default(), CancellationToken::new());
        let service = Listener(tools_changed.clone())
            .serve(Routed::new(transport, broken.clone()))
            .await
            .map_err(|error| match error {
                ClientInitializeError::TransportError { error, .. } => crate::http::explain(&*error.error),
                other => format!("the handshake failed: {}", clip(&other.to_string(), 500)),
            })?;
        let connection = Self {
            server: server.into(),
            peer: service.peer().clone(),
            in_flight: TaskTracker::new(),
            broken,
            tools_changed,
        };
        Ok((Arc::new(connection), service))
    }

    pub fn is_broken(&self) -> bool {
        self.broken.is_cancelled()
    }

    pub async fn idle(&self) {
        self.in_flight.close();
        self.in_flight.wait().await;
    }

    pub async fn call_tool(
        &self,
        tool: &str,
        arguments: Map<String, Value>,
        timeout: Duration,
        on_progress: OnProgress,
    ) -> Result<Value> {
        let renewed = Arc::new(Notify::new());
        let mut request =
            CallToolRequest::new(CallToolRequestParams::new(tool.to_owned()).with_arguments(arguments));
        request.extensions.insert(ProgressRoute { on_progress, renewed: renewed.clone() });
        self.request(request.into(), timeout, &renewed).await.map_err(|error| self.explain(error))
    }

    pub async fn tools(&self, timeout: Duration) -> Result<ToolList> {
        let mut names = HashSet::new();
        let tools = self.list("tools", timeout).await?.into_iter().filter_map(ToolDefinition::from_listing);
        Ok(tools.filter(|tool| names.insert(tool.name.clone())).collect())
    }

    /// Follows any cursor, and stops at one that repeats.
    pub async fn list(&self, kind: &str, timeout: Duration) -> Result<Vec<Value>> {
        let (mut items, mut cursors, mut params) = (Vec::new(), HashSet::new(), json!({}));
        while items.len() < MAX_LISTED && cursors.len() < MAX_LISTED {
            let request =
                ClientRequest::CustomRequest(CustomRequest::new(format!("{kind}/list"), Some(params)));
            let mut page = match self.request(request, timeout, &Notify::new()).await {
                Ok(page) if page.is_object() => page,
                Ok(_) => break,
                Err(ServiceError::McpError(error))
                    if error.code == model::ErrorCode::METHOD_NOT_FOUND || !items.is_empty() =>
                {
                    break;
                }
                Err(error) => return Err(self.explain(error)),
            };
            if let Value::Array(listed) = page[kind].take() {
                items.extend(listed);
            }
            match page["nextCursor"].as_str() {
                Some(cursor) if cursors.insert(cursor.to_owned()) => params = json!({"cursor": cursor}),
                _ => break,
            }
        }
        Ok(items)
    }

    async fn request(
        &self,
        request: ClientRequest,
        timeout: Duration,
        renewed: &Notify,
    ) -> Result<Value, ServiceError> {
        let _in_flight = self.in_flight.token();
        let mut outstanding = Outstanding(None);
        let handle = outstanding
            .0
            .insert(self.peer.send_request_with_option(request, PeerRequestOptions::no_options()).await?);
        let answer = loop {
            tokio::select! {
                biased;
                answer = &mut handle.rx => break answer,
                () = renewed.notified() => {}
                () = tokio::time::sleep(timeout) => return Err(ServiceError::Timeout { timeout }),
            }
        };
        outstanding.0 = None;
        match answer.map_err(|_| ServiceError::TransportClosed)?? {
            ServerResult::CustomResult(result) => Ok(result.0),
            typed => serde_json::to_value(typed).map_err(|_| ServiceError::UnexpectedResponse),
        }
    }

    fn explain(&self, error: ServiceError) -> Error {
        let server = &self.server;
        let cause = match error {
            ServiceError::McpError(error) => {
                let code = if error.code == model::ErrorCode::INVALID_PARAMS {
                    ErrorCode::InvalidParameters
                } else {
                    ErrorCode::ToolFailed
                };
                return Error::new(code, error.message)
                    .details(json!({"rpc_code": error.code, "data": error.data}));
            }
            ServiceError::Timeout { timeout } => {
                return Error::new(
                    ErrorCode::Timeout,
                    format!(
                        "The server {server} did not answer within {} s, so the outcome is unknown",
                        timeout.as_secs_f64()
                    ),
                )
                .hint(format!("For slow tools, raise servers.{server}.timeout."));
            }
            ServiceError::TransportSend(error) => crate::http::explain(&*error.error),
            ServiceError::TransportClosed => "the connection closed".into(),
            other => return Error::new(ErrorCode::ToolFailed, other.to_string()),
        };
        self.broken.cancel();
        Error::unavailable(format!("The server {server} went away during the call ({cause}), so the outcome is unknown"))
            .hint("The call was not repeated: check what it did before you repeat a write. The next call reconnects.")
    }
}
