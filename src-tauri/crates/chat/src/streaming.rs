//! One request to a provider: sending it, waiting out rate limits, and reading its stream.

use std::io;
use std::time::Duration;

use futures::stream::BoxStream;
use futures::{StreamExt, TryStreamExt};
use pegboard_api::json::{items, text};
use pegboard_api::text::clip;
use pegboard_api::{ChatEnding, Error, ErrorCode, Result};
use pegboard_config::Protocol;
use pegboard_system::http::{explain, read_body, retry_after};
use pegboard_system::sse::Events;
use reqwest::Response;
use serde_json::{Value, json};
use tokio_util::codec::{FramedRead, LinesCodec};
use tokio_util::io::StreamReader;

use crate::draft::Draft;
use crate::fallback::Fallback;
use crate::protocol::{Request, wire};
use crate::{Provider, Sender};

const MAX_RETRIES: u32 = 2;
/// The providers' own SDKs try again after these.
const PASSING_STATUSES: [u16; 7] = [408, 429, 500, 502, 503, 504, 529];
const MAX_WAIT: Duration = Duration::from_secs(60);
const MAX_STREAM_BYTES: usize = 128 << 20;
const MAX_TEXT_BYTES: usize = 4 << 20;
const MAX_CALLS: usize = 128;
const MAX_ERROR_BYTES: usize = 1 << 20;
/// How providers say that a request is too long for the model.
const OVERFLOWS: [&str; 4] = ["context size", "context length", "context window", "prompt is too long"];
/// The window hears of new text this often.
const BEAT: Duration = Duration::from_millis(30);

pub struct Refusal {
    pub error: Error,
    is_passing: bool,
    wait: Option<Duration>,
}

/// What an error body or an event in a stream says has gone wrong.
fn complaint(body: &Value) -> Option<String> {
    let is_error = body["type"] == "error" || body["object"] == "error";
    let error = [&body["error"], &body["response"]["error"]]
        .into_iter()
        .find(|error| !error.is_null())
        .or(is_error.then_some(body))?;
    Some(clip(&text(error.get("message").unwrap_or(error)), 2000).into_owned())
}

fn frames(response: Response, protocol: Protocol) -> BoxStream<'static, io::Result<Vec<u8>>> {
    let kind = response.headers().get("content-type").and_then(|kind| kind.to_str().ok()).unwrap_or_default();
    if protocol == Protocol::Ollama {
        let reader = StreamReader::new(response.bytes_stream().map_err(io::Error::other));
        FramedRead::new(reader, LinesCodec::new_with_max_length(MAX_STREAM_BYTES))
            .map_ok(String::into_bytes)
            .map_err(io::Error::other)
            .boxed()
    } else if kind.starts_with("application/json") {
        futures::stream::once(read_body(response, MAX_STREAM_BYTES)).map_err(io::Error::other).boxed()
    } else {
        let next =
            |mut events: Events| async { Ok(events.next().await?.map(|event| (event.data.bytes, events))) };
        futures::stream::try_unfold(Events::of(response), next).boxed()
    }
}

/// Spares a refusal that this chat has had before. Gives the fallbacks that changed `body`.
fn apply_known_fallbacks(request: &Request<'_>, body: &mut Value) -> Vec<Fallback> {
    let mut applied = Vec::new();
    for &fallback in Fallback::of(request.provider.protocol) {
        if !fallback.is_lasting() || request.last_use_of(fallback).is_none() {
            continue;
        }
        let is_changed = fallback.apply(body);
        if is_changed {
            applied.push(fallback);
        }
    }
    applied
}

impl Provider {
    pub(crate) fn unreachable(&self, error: &reqwest::Error) -> Error {
        if error.is_timeout() && !error.is_connect() {
            return Error::new(ErrorCode::Timeout, format!("{} did not answer in time", self.name))
                .hint(format!("Try again; chat.timeout gives a reply {} s.", self.patience.as_secs_f64()));
        }
        let place =
            url::Url::parse(&self.base_url).map(|url| url.origin().ascii_serialization()).unwrap_or_default();
        Error::unavailable(format!("{} cannot be reached at {place}: {}", self.name, explain(error)))
            .hint("Check that it runs, and its address.")
    }

    pub(crate) async fn refusal(&self, response: Response) -> Refusal {
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        let bytes = read_body(response, MAX_ERROR_BYTES).await.unwrap_or_default();
        let body: Value = serde_json::from_slice(&bytes).unwrap_or_default();
        let body = body.get(0).unwrap_or(&body);
        let plain = Some(String::from_utf8_lossy(bytes.trim_ascii()))
            .filter(|text| !text.is_empty() && !text.starts_with('<'));
        let said = complaint(body)
            .or_else(|| Some(clip(&plain?, 500).into_owned()))
            .map(|said| format!(": {said}"))
            .unwrap_or_default();
        // Gemini names its wait in the body.
        let delay = |detail: &Value| {
            Duration::try_from_secs_f64(detail["retryDelay"].as_str()?.strip_suffix('s')?.parse().ok()?).ok()
        };
        let wait = retry_after(&headers).or_else(|| items(&body["error"]["details"]).iter().find_map(delay));
        let is_final = headers.get("x-should-retry").is_some_and(|advice| advice == "false")
            || body["error"]["code"] == "insufficient_quota";
        let (code, hint) = match status {
            300..400 => (
                ErrorCode::NotConfigured,
                "Its key follows no redirect: put the final address in base_url.".into(),
            ),
            401 | 403 if self.has_key => (ErrorCode::NotAuthorized, "Check its key.".into()),
            401 | 403 => (
                ErrorCode::NotAuthorized,
                format!("It was sent no key: set chat.providers.{}.api_key.", self.name),
            ),
            404 => (ErrorCode::NotFound, "Check the model's name, and the provider's base_url.".into()),
            408 => (ErrorCode::Timeout, "Try again later.".into()),
            400..500 if said.contains("does not support tools") => (
                ErrorCode::InvalidParameters,
                "Choose another model, or select no tools (--no-tools).".into(),
            ),
            400..500 if OVERFLOWS.iter().any(|words| said.contains(words)) => (
                ErrorCode::LimitExceeded,
                "Switch on summarize, select fewer tools, or start a new chat.".into(),
            ),
            429 if is_final => (ErrorCode::LimitExceeded, "Check the account's quota.".into()),
            429 => (
                ErrorCode::LimitExceeded,
                wait.map_or("Try again later.".into(), |wait| {
                    format!("Try again in {} s.", wait.as_secs().max(1))
                }),
            ),
            400..500 => {
                (ErrorCode::InvalidParameters, "Check the chat's model, parameters and tools.".into())
            }
            _ => (ErrorCode::Unavailable, "Try again later.".into()),
        };
        let error = Error::new(code, format!("{} answered {status}{said}", self.name)).hint(hint);
        let error = error.details(json!({"status": status}));
        Refusal { error, is_passing: !is_final && PASSING_STATUSES.contains(&status), wait }
    }

    /// Gives the response, and the fallbacks that it took to get one.
    async fn send(&self, request: &Request<'_>, host: &impl Sender) -> Result<(Response, Vec<Fallback>)> {
        let (path, mut body) = (wire(self.protocol).request)(request);
        host.mask(&mut body);
        let mut fallbacks = apply_known_fallbacks(request, &mut body);
        loop {
            let refusal = match self.post(&path, &body, host).await {
                Ok(response) => return Ok((response, fallbacks)),
                Err(refusal) => refusal,
            };
            match Fallback::apply_next(self.protocol, &refusal, &mut body) {
                Some(fallback) => fallbacks.push(fallback),
                None => return Err(refusal),
            }
        }
    }

    async fn post(&self, path: &str, body: &Value, host: &impl Sender) -> Result<Response> {
        let mut retries = 0;
        loop {
            let sent = self.client.post(format!("{}/{path}", self.base_url)).json(body).send().await;
            let response = sent.map_err(|error| self.unreachable(&error))?;
            if response.status().is_success() {
                return Ok(response);
            }
            let Refusal { error, is_passing, wait } = self.refusal(response).await;
            let wait = wait.unwrap_or(Duration::from_secs(1 << retries));
            if !is_passing || retries == MAX_RETRIES || wait > MAX_WAIT {
                return Err(error);
            }
            retries += 1;
            host.set_status(Some(format!(
                "{} is busy. Trying again in {} s",
                self.name,
                wait.as_secs().max(1)
            )));
            tokio::time::sleep(wait).await;
            host.set_status(None);
        }
    }

    /// `draft` keeps what has come, also after an error or when this is dropped.
    pub(crate) async fn stream(
        &self,
        request: &Request<'_>,
        draft: &mut Draft,
        host: &impl Sender,
        is_shown: bool,
    ) -> Result<()> {
        let (response, fallbacks) = self.send(request, host).await?;
        draft.fallbacks = fallbacks;
        let mut frames = frames(response, self.protocol);
        let broken = |cause: &str| {
            Error::unavailable(format!("{} broke off its reply: {cause}", self.name)).hint("Try again.")
        };
        let (mut beat, mut shown, mut received) = (tokio::time::interval(BEAT), (0, 0), 0);
        beat.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
        let mut show = |Draft { message, .. }: &Draft| {
            let (thoughts, text) = (&message.thoughts[shown.0..], &message.text[shown.1..]);
            if is_shown {
                host.streamed(thoughts, text);
            }
            shown = (message.thoughts.len(), message.text.len());
        };
        loop {
            let frame = tokio::select! {
                frame = frames.try_next() => frame,
                _ = beat.tick() => {
                    show(draft);
                    continue;
                }
            };
            let frame = match frame {
                Ok(Some(frame)) => frame,
                Err(error) if draft.ending.is_none() => return Err(broken(&explain(&error))),
                _ => break,
            };
            received += frame.len();
            match frame.trim_ascii() {
                b"" => {}
                b"[DONE]" => {
                    draft.ending.get_or_insert(ChatEnding::Complete);
                    break;
                }
                json => {
                    let event = serde_json::from_slice(json)
                        .map_err(|error| broken(&format!("it sent what is not JSON ({error})")))?;
                    complaint(&event).map_or(Ok(()), |said| Err(broken(&said)))?;
                    (wire(self.protocol).read)(&event, draft);
                }
            }
            let message = &draft.message;
            if received > MAX_STREAM_BYTES
                || message.text.len() + message.thoughts.len() > MAX_TEXT_BYTES
                || message.calls.len() > MAX_CALLS
            {
                let limits = format!(
                    "{} MB of text, {MAX_CALLS} calls or {} MB in all",
                    MAX_TEXT_BYTES >> 20,
                    MAX_STREAM_BYTES >> 20
                );
                return Err(Error::limit(format!("The reply is over the limit of {limits}"))
                    .hint("Set a limit of tokens for the chat."));
            }
        }
        show(draft);
        match (draft.ending, received) {
            (Some(_), _) => Ok(()),
            (None, 0) => Err(Error::unavailable(format!("{} answered with no stream", self.name))
                .hint("Check its base_url and protocol.")),
            (None, _) => Err(broken("the stream ended early")),
        }
    }
}
