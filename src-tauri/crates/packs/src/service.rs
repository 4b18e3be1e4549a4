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
    /// The name of its key, and the header that carries it. In `authorization` it goes as a bearer token.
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
            Some((name, "authorization")) => request.bearer_auth(context.key(name)?),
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
        self.send_expecting(context, request, |status| status.is_success()).await
    }

    /// Any other status is an error. A time-out on `request` goes before the pack's, and covers all attempts.
    pub async fn send_expecting(
        &self,
        context: &Context<'_>,
        request: RequestBuilder,
        is_expected: fn(StatusCode) -> bool,
    ) -> Result<(StatusCode, Vec<u8>)> {
        let unreachable = |error: reqwest::Error| {
            Error::unavailable(format!("{} cannot be reached: {}", self.title, explain(&error)))
                .hint(format!("Check the network, the key and tools.{}.base_url.", context.pack))
        };
        let (client, request) = request.build_split();
        let mut request = request.map_err(unreachable)?;
        let own_limit = request.timeout_mut().take();
        let limit = own_limit.unwrap_or_else(|| context.timeout(None, self.timeout));
        let began = Instant::now();
        let attempts = async {
            let mut retries = 0;
            loop {
                let copy =
                    request.try_clone().ok_or_else(|| Error::internal("A request cannot be repeated"))?;
                let response = client.execute(copy).await.map_err(unreachable)?;
                let (status, headers) = (response.status(), response.headers().clone());
                let body = read_body(response, MAX_REPLY_BYTES).await?;
                if is_expected(status) {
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
        let Ok(outcome) = tokio::time::timeout(limit, attempts).await else {
            let mut error = context.late(self.title, limit);
            if own_limit.is_some() {
                error.hint = Some("Try again, or pass a longer timeout.".into());
            }
            return Err(error);
        };
        outcome
    }

    pub async fn json(&self, context: &Context<'_>, request: RequestBuilder) -> Result<Value> {
        let (_, body) = self.send(context, request.header("accept", "application/json")).await?;
        serde_json::from_slice(&body).ok().filter(Value::is_object).ok_or_else(|| {
            let what = if body.is_empty() { "an empty reply" } else { "a reply that is not a JSON object" };
            self.odd_reply(context, what)
        })
    }

    /// A list that the service always sends. Its absence must not pass for "nothing found".
    pub fn list<'a>(&self, context: &Context, reply: &'a Value, key: &str) -> Result<&'a [Value]> {
        let list = reply[key].as_array().map(Vec::as_slice);
        list.ok_or_else(|| self.odd_reply(context, &format!("a reply without `{key}`")))
    }

    pub fn odd_reply(&self, context: &Context, what: &str) -> Error {
        Error::new(ErrorCode::ToolFailed, format!("{} sent {what}", self.title))
            .hint(format!("Try again, or check tools.{}.base_url.", context.pack))
    }

    fn failure(&self, status: StatusCode, body: &[u8], reply: &Value, pause: Option<Duration>) -> Error {
        let (text, error) = (String::from_utf8_lossy(body), &reply["error"]);
        // Each service has its own place for the cause.
        let places =
            [&error["message"], &error["detail"], &reply["message"], &reply["detail"]["error"], error];
        let said = places.into_iter().find_map(Value::as_str);
        let said = said.unwrap_or(if text.trim_start().starts_with('<') { "" } else { text.trim() });
        let shown_status = format!("{} {}", status.as_u16(), status.canonical_reason().unwrap_or_default());
        let shown_status = shown_status.trim_end();
        let message = format!("{} answered {shown_status}: {}", self.title, clip(said, 500));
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
            // Tavily has these for the limits of a plan and of spending.
            (432 | 433, _) => failed(ErrorCode::LimitExceeded)
                .hint("Its credits are used up. The user has to raise the limit."),
            (500.., _) => failed(ErrorCode::Unavailable).hint("Try again later."),
            _ => failed(ErrorCode::ToolFailed),
        }
    }
}

pub fn not_blank(query: &str) -> Result<&str> {
    Some(query.trim()).filter(|query| !query.is_empty()).ok_or_else(|| Error::invalid("The query is empty"))
}
