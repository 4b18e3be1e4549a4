//! What Tavily's endpoints share.

use pegboard_api::Result;
use reqwest::Method;
use serde::Serialize;
use serde_json::Value;

use crate::service::Service;
use crate::{Context, arguments};

pub const KEY: &str = "TAVILY_API_KEY";
pub const TAVILY: Service = Service {
    title: "Tavily",
    base_url: "https://api.tavily.com",
    timeout: 60.0,
    key: Some((KEY, "authorization")),
    pause: |_, _| None,
};

arguments! {
    #[derive(Clone, Copy, Default, Serialize)]
    #[serde(rename_all = "lowercase")]
    pub enum Depth { #[default] Basic, Advanced }
}

pub async fn post(context: &Context<'_>, endpoint: &str, body: &Value) -> Result<Value> {
    let request = TAVILY.request(context, Method::POST, &[endpoint])?;
    TAVILY.json(context, request.json(body)).await
}
