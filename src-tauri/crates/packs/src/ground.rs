//! The `ground` pack, on Gemini's grounding with Google Search.

use std::time::Duration;

use pegboard_api::json::items;
use pegboard_api::{Error, ErrorCode, Result};
use reqwest::Method;
use reqwest::header::HeaderMap;
use serde::Serialize;
use serde_json::{Value, json};

use crate::service::{Service, batch, not_blank};
use crate::tool::tools;
use crate::{Context, Need, Pack, arguments};

const KEY: &str = "GEMINI_API_KEY";
const DEFAULT_MODEL: &str = "gemini-flash-latest";
const NO_QUOTA_HINT: &str = "The key may have no quota for searches: a free key has none on Gemini 3. \
The user can turn on billing, or set tools.ground.model to one with free searches, such as gemini-2.5-flash-lite.";
const GEMINI: Service = Service {
    title: "Gemini",
    base_url: "https://generativelanguage.googleapis.com",
    timeout: 120.0,
    key: Some((KEY, "x-goog-api-key")),
    pause,
};

pub fn pack() -> Pack {
    let tools = tools!["search" Reads Search, "search_batch" Reads SearchBatch];
    let needs = &[Need::Key { name: KEY, link: "https://aistudio.google.com/apikey" }];
    Pack {
        needs,
        service: Some(&GEMINI),
        ..Pack::new("ground", "Answers from Google Search through Gemini, with sources", tools).short("g")
    }
}

/// From a `google.rpc.RetryInfo`, such as `"37s"`.
fn pause(_: &HeaderMap, reply: &Value) -> Option<Duration> {
    let delay = items(&reply["error"]["details"]).iter().find_map(|detail| detail["retryDelay"].as_str())?;
    Duration::try_from_secs_f64(delay.strip_suffix('s')?.parse().ok()?).ok()
}

/// A rate limit names a wait. A 429 that names none, or a limit of 0, is likely to last.
fn explain_quota(mut error: Error) -> Error {
    let Some(details) = error.details.as_deref() else { return error };
    let is_limited = details["status"] == 429;
    let will_pass = details.get("retry_after").is_some() && !error.message.contains("limit: 0");
    if is_limited && !will_pass {
        error.hint = Some(NO_QUOTA_HINT.to_owned());
    }
    error
}

arguments! {
    /// Answer a question from a Google search, with sources.
    ///
    /// Returns: {answer, sources}, each source a {title, url}
    ///
    /// Example: `ground.search(query='latest stable Rust version')`
    struct Search {
        #[schemars(length(max = 100_000))]
        query: String,
        /// What the question is about
        #[serde(default)]
        #[schemars(length(max = 100_000))]
        context: String,
        #[serde(default)]
        focus: Focus,
    }

    #[derive(Clone, Copy, Default, Serialize)]
    #[serde(rename_all = "lowercase")]
    enum Focus { #[default] General, Code, Documentation, Troubleshooting }

    /// Answer several questions from Google searches.
    ///
    /// Returns: A dict from each query to {answer, sources}, or to {error, code}
    ///
    /// Example: `ground.search_batch(queries=['What is WASI?', 'What is WIT?'])`
    struct SearchBatch {
        #[schemars(length(min = 1, max = 50))]
        queries: Vec<String>,
        #[serde(default)]
        context: String,
        #[serde(default)]
        focus: Focus,
    }
}

impl Search {
    async fn call(self, context: &Context<'_>) -> Result<Value> {
        let emphasis = match self.focus {
            Focus::General => "",
            Focus::Code => "Prefer working code.",
            Focus::Documentation => "Prefer the official documentation.",
            Focus::Troubleshooting => "Look for causes and fixes.",
        };
        let background =
            if self.context.is_empty() { String::new() } else { format!("Context: {}", self.context) };
        let prompt =
            [not_blank(&self.query)?, &background, emphasis].into_iter().filter(|part| !part.is_empty());
        let body = json!({
            "contents": [{"role": "user", "parts": [{"text": Vec::from_iter(prompt).join("\n\n")}]}],
            "tools": [{"google_search": {}}],
        });
        let settings: pegboard_config::packs::web::Ground = context.settings.own()?;
        let model = settings.model.as_deref().unwrap_or(DEFAULT_MODEL).trim_start_matches("models/");
        let request = GEMINI.request(
            context,
            Method::POST,
            &["v1beta", "models", &format!("{model}:generateContent")],
        )?;
        let reply = GEMINI.json(context, request.json(&body)).await.map_err(explain_quota)?;
        let candidate = &reply["candidates"][0];
        let parts = items(&candidate["content"]["parts"]).iter().filter(|part| part["thought"] != true);
        let answer: String = parts.filter_map(|part| part["text"].as_str()).collect();
        if answer.is_empty() {
            let reason =
                reply["promptFeedback"]["blockReason"].as_str().or(candidate["finishReason"].as_str());
            let message = format!("Gemini gave no answer ({})", reason.unwrap_or("it did not say why"));
            return Err(Error::new(ErrorCode::ToolFailed, message).hint("Put the question another way."));
        }
        let pages = items(&candidate["groundingMetadata"]["groundingChunks"])
            .iter()
            .filter_map(|chunk| chunk.get("web"));
        Ok(
            json!({"answer": answer, "sources": Vec::from_iter(pages.map(|page| json!({"title": page["title"], "url": page["uri"]})))}),
        )
    }
}

impl SearchBatch {
    async fn call(self, context: &Context<'_>) -> Result<Value> {
        batch(self.queries, |query| {
            Search { query, context: self.context.clone(), focus: self.focus }.call(context)
        })
        .await
    }
}
