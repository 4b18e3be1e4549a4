//! Delivers progress from inside the transport. rmcp hands each notification to a task of its own, where it can
//! overtake an earlier one or arrive after the result.

use std::collections::HashMap;
use std::sync::Arc;

use rmcp::RoleClient;
use rmcp::model::{
    ClientJsonRpcMessage, ClientNotification, GetExtensions, GetMeta, JsonRpcMessage, ProgressToken,
    RequestId, ServerJsonRpcMessage, ServerNotification,
};
use rmcp::transport::Transport;
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

pub struct Progress {
    pub progress: f64,
    pub total: Option<f64>,
    pub message: Option<String>,
}

pub type OnProgress = Arc<dyn Fn(Progress) + Send + Sync>;

/// Rides on a request as an extension.
#[derive(Clone)]
pub(crate) struct ProgressRoute {
    pub on_progress: OnProgress,
    /// Restarts the call's timeout.
    pub renewed: Arc<Notify>,
}

pub(crate) struct Routed<T> {
    inner: T,
    routes: HashMap<RequestId, (ProgressToken, ProgressRoute)>,
    closed: CancellationToken,
}

impl<T> Routed<T> {
    pub fn new(inner: T, closed: CancellationToken) -> Self {
        Self { inner, routes: HashMap::new(), closed }
    }

    fn forget(&mut self, request: Option<&RequestId>) {
        request.map(|request| self.routes.remove(request));
    }
}

impl<T: Transport<RoleClient>> Transport<RoleClient> for Routed<T> {
    type Error = T::Error;

    fn send(
        &mut self,
        message: ClientJsonRpcMessage,
    ) -> impl Future<Output = Result<(), T::Error>> + Send + 'static {
        match &message {
            JsonRpcMessage::Request(sent) => {
                let route = sent.request.extensions().get::<ProgressRoute>().cloned();
                self.routes.extend(route.and_then(|route| {
                    Some((sent.id.clone(), (sent.request.get_meta().get_progress_token()?, route)))
                }));
            }
            JsonRpcMessage::Notification(sent) => {
                if let ClientNotification::CancelledNotification(cancelled) = &sent.notification {
                    self.forget(cancelled.params.request_id.as_ref());
                }
            }
            _ => {}
        }
        self.inner.send(message)
    }

    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        let message = self.inner.receive().await;
        match &message {
            Some(JsonRpcMessage::Response(response)) => self.forget(Some(&response.id)),
            Some(JsonRpcMessage::Error(error)) => self.forget(error.id.as_ref()),
            Some(JsonRpcMessage::Notification(received)) => {
                if let ServerNotification::ProgressNotification(notification) = &received.notification
                    && let Some((_, route)) =
                        self.routes.values().find(|(token, _)| *token == notification.params.progress_token)
                {
                    let step = &notification.params;
                    route.renewed.notify_one();
                    (route.on_progress)(Progress {
                        progress: step.progress,
                        total: step.total,
                        message: step.message.clone(),
                    });
                }
            }
            Some(JsonRpcMessage::Request(_)) => {}
            None => self.closed.cancel(),
        }
        message
    }

    fn close(&mut self) -> impl Future<Output = Result<(), T::Error>> + Send {
        self.inner.close()
    }
}
