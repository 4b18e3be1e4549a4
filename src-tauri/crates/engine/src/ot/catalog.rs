//! The catalog, workflows and the audit log.

use pegboard_api::{AuditFilter, Result};
use serde_json::{Map, Value, json};

use super::{Builtin, Effect, arguments};
use crate::registry::Output;
use crate::run::Run;

arguments! {
    /// Give every source, tool, workflow and profile, and the view that this client has. It is large: filter it in code.
    pub struct Catalog {}

    /// Give a tool's parameters, body, auth and safety, and whether this client may call it.
    pub struct Schema {
        /// An id such as `tickets:listTickets`, or a Python name
        name: String,
    }

    /// Say when to use a tool, and whether this client may.
    pub struct Explain {
        /// An id, or a Python name
        name: String,
    }

    /// Run a service's Arazzo workflow. Each step is a call like any other.
    pub struct Workflow {
        /// Its workflowId, or `service:workflowId`
        name: String,
        #[serde(default)]
        inputs: Map<String, Value>,
    }

    /// Give the latest decisions on calls, oldest first.
    pub struct Audit {
        /// A part of the tool's id or name
        tool: Option<String>,
        /// allowed, approved or denied
        decision: Option<String>,
        /// By default 100
        limit: Option<u32>,
    }
}

impl Builtin for Catalog {
    const NAME: &str = "catalog";
    const RETURNS: &str =
        "{catalog: {sources, services, tools, workflows, effectiveViews, ...}, view: {name, mode, tools}}";
    const EXAMPLE: &str = "ot.catalog()['catalog']['workflows']";

    async fn call(self, run: &Run) -> Result<Output> {
        Ok(run.catalog().await.into())
    }
}

impl Builtin for Schema {
    const NAME: &str = "schema";
    const RETURNS: &str = "{id, serviceId, operationId, method, path, pathParams, flags, requestBody, auth, safety, allowed, ...}";
    const EXAMPLE: &str = "ot.schema(name='file:read')";

    async fn call(self, run: &Run) -> Result<Output> {
        Ok(run.tool_schema(&self.name).await?.into())
    }
}

impl Builtin for Explain {
    const NAME: &str = "explain";
    const RETURNS: &str = "{toolId, allowed}, and guidance, summary and operationId where there is guidance";
    const EXAMPLE: &str = "ot.explain(name='file:read')";

    async fn call(self, run: &Run) -> Result<Output> {
        Ok(run.explain_tool(&self.name).await?.into())
    }
}

impl Builtin for Workflow {
    const NAME: &str = "workflow";
    const RETURNS: &str = "{workflowId, outputs, steps}";
    const EXAMPLE: &str = "ot.workflow(name='triage', inputs={'status': 'open'})";
    const EFFECT: Effect = Effect::Changes;

    async fn call(self, run: &Run) -> Result<Output> {
        Ok(run.workflow(&self.name, self.inputs).await?.into())
    }
}

impl Builtin for Audit {
    const NAME: &str = "audit";
    const RETURNS: &str =
        "A list of {time, client, profile, toolId, tool, decision, reason, status, statusCode, latencyMs}";
    const EXAMPLE: &str = "ot.audit(decision='denied', limit=10)";

    async fn call(self, run: &Run) -> Result<Output> {
        let Self { tool, decision, limit } = self;
        Ok(json!(run.audit_events(AuditFilter { tool, decision, limit, ..AuditFilter::default() })?).into())
    }
}
