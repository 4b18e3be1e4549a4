//! The `ground` pack, on Gemini's grounding with Google Search.

use std::time::Duration;

use pegboard_api::json::items;
use pegboard_api::{Error, ErrorCode, Result};
use reqwest::Method;
use reqwest::header::HeaderMap;
use serde::Serialize;
use serde_json::{Value, json};

use crate::batch::{self, Item};
use crate::report::{Layout, NO_SOURCES, OutputFormat, links, sources_section};
use crate::service::{Service, not_blank};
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
    let tools = tools![
        "search" Reads Search,
        "search_batch" Reads SearchBatch,
        "dev" Reads Dev,
        "docs" Reads Docs,
        "reddit" Reads Reddit,
    ];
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
    /// Returns: {answer, sources}, each source a {title, url}; with output_format, text
    ///
    /// Example: `ground.search(query='latest stable Rust version')`
    struct Search {
        #[schemars(length(max = 100_000))]
        query: String,
        #[serde(flatten)]
        options: Options,
    }

    /// Answer several questions from Google searches.
    ///
    /// Returns: A dict from each query or label to {answer, sources}, or to {error, code}; with output_format, text
    ///
    /// Example: `ground.search_batch(queries=['What is WASI?', 'What is WIT?'])`
    struct SearchBatch {
        #[schemars(length(min = 1, max = 50))]
        queries: Vec<Item>,
        #[serde(flatten)]
        options: Options,
    }

    #[derive(Clone)]
    struct Options {
        /// What the question is about
        #[serde(default)]
        #[schemars(length(max = 100_000))]
        context: String,
        #[serde(default)]
        focus: Focus,
        /// The Gemini model for this call
        #[schemars(length(max = 200))]
        model: Option<String>,
        /// Seconds for one answer; by default 120
        #[schemars(range(min = 0.001))]
        timeout: Option<f64>,
        #[serde(flatten)]
        layout: Layout,
    }

    #[derive(Clone, Copy, Default, Serialize)]
    #[serde(rename_all = "lowercase")]
    enum Focus { #[default] General, Code, Documentation, Troubleshooting }

    /// Answer a programming question through Gemini, from developers' sites.
    ///
    /// Returns: Text: the answer and its sources
    ///
    /// Example: `ground.dev(query='cancel a task', language='Rust', framework='Tokio')`
    struct Dev {
        #[schemars(length(max = 100_000))]
        query: String,
        #[serde(default)]
        #[schemars(length(max = 200))]
        language: String,
        #[serde(default)]
        #[schemars(length(max = 200))]
        framework: String,
        #[serde(flatten)]
        options: TextOptions,
    }

    /// Answer a question through Gemini, from a technology's official manual.
    ///
    /// Returns: Text: the answer and its sources
    ///
    /// Example: `ground.docs(query='partial indexes', technology='SQLite')`
    struct Docs {
        #[schemars(length(max = 100_000))]
        query: String,
        #[serde(default)]
        #[schemars(length(max = 200))]
        technology: String,
        #[serde(flatten)]
        options: TextOptions,
    }

    /// Answer a question through Gemini, from discussions on Reddit.
    ///
    /// Returns: Text: the answer and its sources
    ///
    /// Example: `ground.reddit(query='quiet switches', subreddit='MechanicalKeyboards')`
    struct Reddit {
        #[schemars(length(max = 100_000))]
        query: String,
        #[serde(default)]
        #[schemars(length(max = 200))]
        subreddit: String,
        #[serde(flatten)]
        options: TextOptions,
    }

    struct TextOptions {
        /// Seconds; by default 120
        #[schemars(range(min = 0.001))]
        timeout: Option<f64>,
        /// Links at most in the list of sources
        max_sources: Option<usize>,
        #[serde(default)]
        output_format: OutputFormat,
    }
}

#[derive(Serialize)]
struct Answer {
    answer: String,
    sources: Vec<Value>,
}

impl Answer {
    fn read(reply: &Value) -> Result<Self> {
        let candidate = &reply["candidates"][0];
        let parts = items(&candidate["content"]["parts"]).iter().filter(|part| part["thought"] != true);
        let answer: String = parts.filter_map(|part| part["text"].as_str()).collect();
        if answer.is_empty() {
            let reason =
                reply["promptFeedback"]["blockReason"].as_str().or(candidate["finishReason"].as_str());
            let message = format!("Gemini gave no answer ({})", reason.unwrap_or("it did not say why"));
            return Err(Error::new(ErrorCode::ToolFailed, message).hint("Put the question another way."));
        }
        let chunks = items(&candidate["groundingMetadata"]["groundingChunks"]);
        let pages = chunks.iter().filter_map(|chunk| chunk.get("web"));
        let sources = pages.map(|page| json!({"title": page["title"], "url": page["uri"]})).collect();
        Ok(Self { answer, sources })
    }

    fn into_text(self, format: OutputFormat, max_sources: Option<usize>) -> String {
        match (format, links(&self.sources, max_sources)) {
            (OutputFormat::Full, Some(links)) => format!("{}\n\n{}", self.answer, sources_section(&links)),
            (OutputFormat::Full | OutputFormat::TextOnly, _) => self.answer,
            (OutputFormat::SourcesOnly, Some(links)) => format!("{links}\n"),
            (OutputFormat::SourcesOnly, None) => NO_SOURCES.into(),
        }
    }
}

/// A paragraph of a prompt, which is empty where the caller gave no value.
fn named(name: &str, value: &str) -> String {
    if value.is_empty() { String::new() } else { format!("{name}: {value}") }
}

/// The query, then each of `guidance` that is not empty.
fn prompt(query: &str, guidance: &[&str]) -> Result<String> {
    let mut paragraphs = vec![not_blank(query)?];
    paragraphs.extend(guidance.iter().filter(|paragraph| !paragraph.is_empty()));
    Ok(paragraphs.join("\n\n"))
}

async fn ask(
    context: &Context<'_>,
    prompt: &str,
    model: Option<&str>,
    timeout: Option<f64>,
) -> Result<Answer> {
    let settings: pegboard_config::packs::web::Ground = context.settings.own()?;
    let model = model.filter(|model| !model.is_empty()).or(settings.model.as_deref());
    let model = model.unwrap_or(DEFAULT_MODEL).trim_start_matches("models/");
    let body = json!({
        "contents": [{"role": "user", "parts": [{"text": prompt}]}],
        "tools": [{"google_search": {}}],
    });
    let endpoint = format!("{model}:generateContent");
    let mut request = GEMINI.request(context, Method::POST, &["v1beta", "models", &endpoint])?.json(&body);
    if timeout.is_some() {
        request = request.timeout(context.timeout(timeout, GEMINI.timeout));
    }
    let reply = GEMINI.json(context, request).await.map_err(explain_quota)?;
    Answer::read(&reply)
}

async fn ask_for_text(context: &Context<'_>, prompt: &str, options: TextOptions) -> Result<String> {
    let answer = ask(context, prompt, None, options.timeout).await?;
    Ok(answer.into_text(options.output_format, options.max_sources))
}

impl Search {
    async fn call(self, context: &Context<'_>) -> Result<Value> {
        let Options { context: background, focus, model, timeout, layout } = self.options;
        let emphasis = match focus {
            Focus::General => "",
            Focus::Code => "Prefer working code.",
            Focus::Documentation => "Prefer the official documentation.",
            Focus::Troubleshooting => "Look for causes and fixes.",
        };
        let prompt = prompt(&self.query, &[&named("Context", &background), emphasis])?;
        let answer = ask(context, &prompt, model.as_deref(), timeout).await?;
        Ok(match layout.format() {
            Some(format) => answer.into_text(format, layout.max_sources).into(),
            None => json!(answer),
        })
    }
}

impl SearchBatch {
    async fn call(self, context: &Context<'_>) -> Result<Value> {
        let Self { queries, options } = self;
        let search = |query| Search { query, options: options.clone() }.call(context);
        batch::search_each(queries, options.layout, search).await
    }
}

impl Dev {
    async fn call(self, context: &Context<'_>) -> Result<String> {
        let language = named("Language", &self.language);
        let framework = named("Framework", &self.framework);
        let emphasis = "Prefer GitHub, Stack Overflow and the official documentation, and show working code.";
        let prompt = prompt(&self.query, &[&language, &framework, emphasis])?;
        ask_for_text(context, &prompt, self.options).await
    }
}

impl Docs {
    async fn call(self, context: &Context<'_>) -> Result<String> {
        let technology = named("Technology", &self.technology);
        let prompt = prompt(&self.query, &[&technology, "Answer from the official documentation."])?;
        ask_for_text(context, &prompt, self.options).await
    }
}

impl Reddit {
    async fn call(self, context: &Context<'_>) -> Result<String> {
        let site = match self.subreddit.trim().trim_start_matches('/').trim_start_matches("r/") {
            "" => "reddit.com".into(),
            subreddit => format!("reddit.com/r/{subreddit}"),
        };
        let prompt = prompt(&self.query, &[&format!("Answer from the discussions on {site}.")])?;
        ask_for_text(context, &prompt, self.options).await
    }
}
