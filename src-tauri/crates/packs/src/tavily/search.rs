//! Searching with Tavily.

use pegboard_api::Result;
use serde::Serialize;
use serde_json::{Value, json};

use super::api::{Depth, TAVILY, post};
use crate::batch::{self, Item};
use crate::report::{NO_SOURCES, OutputFormat, entry, field, links, sources_section};
use crate::service::not_blank;
use crate::tool::number;
use crate::{Context, arguments};

const NEWS_DAYS: u64 = 3;

arguments! {
    /// Search the web with Tavily, which also writes a short answer.
    ///
    /// Returns: Text: the answer, the results and their sources
    ///
    /// Example: `tavily.search(query='rust 2024 edition', max_results=3)`
    pub struct Search {
        #[schemars(length(max = 10_000))]
        query: String,
        #[serde(default = "number::<5>")]
        #[schemars(range(min = 1, max = 20))]
        max_results: u64,
        #[serde(flatten)]
        options: Options,
        /// How far back news goes. It counts only with topic='news' and no time_range
        #[serde(default = "number::<NEWS_DAYS>")]
        #[schemars(range(min = 1, max = 30))]
        days: u64,
        #[schemars(length(max = 300))]
        include_domains: Option<Vec<String>>,
        #[schemars(length(max = 150))]
        exclude_domains: Option<Vec<String>>,
    }

    /// Search the web with Tavily for several queries. News goes back 3 days, unless time_range is given.
    ///
    /// Returns: Text, with a part under `=== label ===` for each query
    ///
    /// Example: `tavily.search_batch(queries=['gold price', ('silver price', 'Silver')])`
    pub struct SearchBatch {
        #[schemars(length(min = 1, max = 50))]
        queries: Vec<Item>,
        #[serde(default = "number::<2>")]
        #[schemars(range(min = 1, max = 20))]
        max_results: u64,
        #[serde(flatten)]
        options: Options,
    }

    #[derive(Clone, Copy)]
    struct Options {
        /// Advanced costs two credits
        #[serde(default)]
        search_depth: Depth,
        #[serde(default)]
        topic: Topic,
        #[serde(default)]
        output_format: OutputFormat,
        /// Drop the results whose relevance, from 0 to 1, is lower
        min_score: Option<f64>,
        /// Links at most in the list of sources
        max_sources: Option<usize>,
        time_range: Option<TimeRange>,
    }

    #[derive(Clone, Copy, Default, PartialEq, Serialize)]
    #[serde(rename_all = "lowercase")]
    enum Topic { #[default] General, News, Finance }

    #[derive(Clone, Copy, Serialize)]
    #[serde(rename_all = "lowercase")]
    enum TimeRange { Day, Week, Month, Year }
}

impl Search {
    pub async fn call(self, context: &Context<'_>) -> Result<String> {
        let reply = post(context, "search", &self.body()?).await?;
        let mut hits = TAVILY.list(context, &reply, "results")?.to_vec();
        if let Some(least) = self.options.min_score {
            hits.retain(|hit| hit["score"].as_f64().unwrap_or_default() >= least);
        }
        let answer = field(&reply["answer"]);
        let sources = links(&hits, self.options.max_sources);
        Ok(match self.options.output_format {
            OutputFormat::TextOnly if answer.is_empty() => "No answer available.".into(),
            OutputFormat::TextOnly => answer.into(),
            OutputFormat::SourcesOnly => sources.unwrap_or_else(|| NO_SOURCES.into()),
            OutputFormat::Full => full_text(answer, &hits, sources, &reply["usage"]["credits"]),
        })
    }

    fn body(&self) -> Result<Value> {
        let mut body = json!({
            "query": not_blank(&self.query)?,
            "max_results": self.max_results,
            "search_depth": self.options.search_depth,
            "topic": self.options.topic,
            "include_answer": true,
            "include_usage": true,
        });
        match self.options.time_range {
            Some(range) => body["time_range"] = json!(range),
            None if self.options.topic == Topic::News => body["days"] = self.days.into(),
            None => {}
        }
        if let Some(domains) = &self.include_domains {
            body["include_domains"] = json!(domains);
        }
        if let Some(domains) = &self.exclude_domains {
            body["exclude_domains"] = json!(domains);
        }
        Ok(body)
    }
}

fn full_text(answer: &str, hits: &[Value], sources: Option<String>, credits: &Value) -> String {
    let mut parts = Vec::new();
    if !answer.is_empty() {
        parts.push(format!("{answer}\n"));
    }
    if hits.is_empty() {
        return parts.concat() + "No results found.";
    }
    for (hit, number) in hits.iter().zip(1..) {
        parts.push(entry(number, field(&hit["title"]), &[field(&hit["url"]), field(&hit["content"])]));
    }
    parts.extend(sources.as_deref().map(sources_section));
    if credits.is_number() {
        parts.push(format!("[Credits: {credits}]"));
    }
    parts.join("\n")
}

impl SearchBatch {
    pub async fn call(self, context: &Context<'_>) -> Result<String> {
        let Self { queries, max_results, options } = self;
        let search = |query| {
            Search {
                query,
                max_results,
                options,
                days: NEWS_DAYS,
                include_domains: None,
                exclude_domains: None,
            }
            .call(context)
        };
        let outcomes = batch::in_turn(batch::labelled(queries), search).await?;
        Ok(batch::as_text(outcomes))
    }
}
