//! Calling a web service: its address, its errors and its rate limits.

use std::time::{Duration, Instant};

use pegboard_api::text::clip;
use pegboard_api::{Error, ErrorCode, Result};
use pegboard_system::http::{self, explain, no_redirects, parse_url, read_body, retry_after};
use reqwest::header::HeaderMap;
use reqwest::{Method, RequestBuilder, StatusCode};
use serde_json::{Value, json};

use crate::Context;

const MAX_REPLY_BYTES: usize = 64 << 20;
const MAX_RETRIES: usize = 2;
/// A longer wait is the caller's to decide on.
const LONGEST_WAIT: Duration = Duration::from_secs(10);

pub struct Service {
    pub title: &'static str,
    pub base_url: &'static str,
    pub timeout: f64,
    /// The name of its key, and the header that carries it.
    pub key: Option<(&'static str, &'static str)>,
    /// How long it says to wait, where that is not in `Retry-After`.
    pub pause: fn(&HeaderMap, &Value) -> Option<Duration>,
}

impl Service {
    /// `path` is added to the base URL's own.
    pub fn request(&self, context: &Context, method: Method, path: &[&str]) -> Result<RequestBuilder> {
        let misconfigured = |cause: String| {
            Error::new(ErrorCode::NotConfigured, format!("tools.{}.base_url: {cause}", context.pack))
        };
        let mut url =
            parse_url(context.settings.base_url().unwrap_or(self.base_url)).map_err(misconfigured)?;
        url.path_segments_mut().map(|mut segments| _ = segments.pop_if_empty().extend(path)).ok();
        let request = http::client(&url, no_redirects).map_err(misconfigured)?.request(method, url);
        Ok(match self.key {
            Some((name, header)) => request.header(header, context.key(name)?),
            None => request,
        })
    }

    pub async fn probe(&self, context: &Context<'_>) -> Result<u16> {
        let request = Self { key: None, ..*self }.request(context, Method::GET, &[])?;
        let response = request.timeout(context.timeout(None, 5.0).min(Duration::from_secs(5))).send().await;
        let unreachable =
            |error| Error::unavailable(format!("{} cannot be reached: {}", self.title, explain(&error)));
        Ok(response.map_err(unreachable)?.status().as_u16())
    }

    pub async fn send(
        &self,
        context: &Context<'_>,
        request: RequestBuilder,
    ) -> Result<(StatusCode, Vec<u8>)> {
        let (limit, began) = (context.timeout(None, self.timeout), Instant::now());
        let unreachable = |error: reqwest::Error| {
            Error::unavailable(format!("{} cannot be reached: {}", self.title, explain(&error)))
                .hint(format!("Check the network, the key and tools.{}.base_url.", context.pack))
        };
        let (client, request) = request.build_split();
        let request = request.map_err(unreachable)?;
        let attempts = async {
            let mut retries = 0;
            loop {
                let copy =
                    request.try_clone().ok_or_else(|| Error::internal("A request cannot be repeated"))?;
                let response = client.execute(copy).await.map_err(unreachable)?;
                let (status, headers) = (response.status(), response.headers().clone());
                let body = read_body(response, MAX_REPLY_BYTES).await?;
                if status.is_success() {
                    return Ok((status, body));
                }
                let reply = serde_json::from_slice(&body).unwrap_or_default();
                let pause = retry_after(&headers).or_else(|| (self.pause)(&headers, &reply));
                let pause = pause.filter(|_| matches!(status.as_u16(), 429 | 503));
                match pause.filter(|pause| {
                    retries < MAX_RETRIES && *pause <= LONGEST_WAIT && began.elapsed() + *pause < limit
                }) {
                    Some(pause) => tokio::time::sleep(pause).await,
                    None => return Err(self.failure(status, &body, &reply, pause)),
                }
                retries += 1;
            }
        };
        tokio::time::timeout(limit, attempts).await.map_err(|_| context.late(self.title, limit))?
    }

    pub async fn json(&self, context: &Context<'_>, request: RequestBuilder) -> Result<Value> {
        let (_, body) = self.send(context, request.header("accept", "application/json")).await?;
        serde_json::from_slice(&body).ok().filter(Value::is_object).ok_or_else(|| {
            let what = if body.is_empty() { "an empty reply" } else { "a reply that is not a JSON object" };
            Error::new(ErrorCode::ToolFailed, format!("{} sent {what}", self.title))
                .hint(format!("Try again, or check tools.{}.base_url.", context.pack))
        })
    }

    fn failure(&self, status: StatusCode, body: &[u8], reply: &Value, pause: Option<Duration>) -> Error {
        let (text, error) = (String::from_utf8_lossy(body), &reply["error"]);
        let said = [&error["message"], &error["detail"], error].into_iter().find_map(Value::as_str);
        let said = said.unwrap_or(if text.trim_start().starts_with('<') { "" } else { text.trim() });
        let message = format!("{} answered {status}: {}", self.title, clip(said, 500));
        let failed = |code| {
            Error::new(code, message.trim_end_matches([':', ' '])).details(json!({"status": status.as_u16()}))
        };
        // Brave refuses a key with 422, and Gemini with 400.
        let is_bad_key =
            ["SUBSCRIPTION_TOKEN_INVALID", "API_KEY_INVALID"].iter().any(|code| text.contains(code));
        match (status.as_u16(), pause) {
            (429, Some(pause)) => failed(ErrorCode::LimitExceeded)
                .details(json!({"status": 429, "retry_after": pause.as_secs_f64()}))
                .hint(format!("Its rate limit is reached. Try again in {} s.", pause.as_secs_f64().ceil())),
            (429, None) => {
                failed(ErrorCode::LimitExceeded).hint("Its rate limit is reached. Try again later.")
            }
            (code, _) if is_bad_key || matches!(code, 401 | 403) => failed(ErrorCode::NotAuthorized).hint(
                self.key.map_or("It refused the request or its key.".into(), |(name, _)| {
                    format!("The user has to check {name}.")
                }),
            ),
            (500.., _) => failed(ErrorCode::Unavailable).hint("Try again later."),
            _ => failed(ErrorCode::ToolFailed),
        }
    }
}

pub fn not_blank(query: &str) -> Result<&str> {
    Some(query.trim()).filter(|query| !query.is_empty()).ok_or_else(|| Error::invalid("The query is empty"))
}

/// One after another, since free plans allow one request a second. It fails only when every query does.
pub async fn batch<T: serde::Serialize, F: Future<Output = Result<T>>>(
    queries: Vec<String>,
    search: impl Fn(String) -> F,
) -> Result<Value> {
    let mut outcomes = Vec::new();
    for query in queries {
        match search(query.clone()).await {
            Err(error) if matches!(error.code, ErrorCode::NotConfigured | ErrorCode::NotAuthorized) => {
                return Err(error);
            }
            outcome => outcomes.push((query, outcome)),
        }
    }
    match outcomes.first() {
        Some((_, Err(error))) if outcomes.iter().all(|(_, outcome)| outcome.is_err()) => Err(error.clone()),
        _ => {
            Ok(outcomes.into_iter().map(|(query, outcome)| (query, crate::tool::or_error(outcome))).collect())
        }
    }
}
