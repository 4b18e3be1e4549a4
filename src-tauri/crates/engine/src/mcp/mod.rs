//! The MCP server that an AI client sees.

mod changes;
mod direct;
mod exchange;
mod handler;
mod own;
mod prompts;
mod seat;
mod typed;

use std::sync::Arc;

pub use direct::{listed, public_tool_name};
pub use exchange::Parked;
pub use handler::AgentServer;
pub use own::call as call_run;
pub use prompts::{definition_text, instructions, run_tool};
use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::{RoleServer, ServiceExt};
pub use seat::Seat;
use tokio::io::{AsyncRead, AsyncWrite};
pub use typed::tool_failure;

use crate::client::Membership;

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
    let transport =
        AsyncRwTransport::new_server(reader, writer).with_max_line_length(pegboard_ipc::MAX_REQUEST_BYTES);
    let transport = UntilEnd(transport, membership.client.gone.clone());
    if let Ok(service) = AgentServer::Bridge(Arc::new(membership)).serve(transport).await {
        service.waiting().await.ok();
    }
}
