//! Reading pages through Tavily.

use pegboard_api::{Error, ErrorCode, Result};
use serde::Serialize;
use serde_json::json;

use super::api::{Depth, TAVILY, post};
use crate::batch::{self, Labelled};
use crate::report::field;
use crate::{Context, arguments};

const MAX_URLS: usize = 20;

arguments! {
    /// Have Tavily read web pages.
    ///
    /// Returns: Text: each URL with its content, then the URLs that failed
    ///
    /// Example: `tavily.extract(urls=['https://example.com'])`
    pub struct Extract {
        /// Up to 20
        urls: Vec<String>,
        #[serde(flatten)]
        options: Options,
    }

    /// Have Tavily read several sets of web pages.
    ///
    /// Returns: Text, with a part under `=== label ===` for each set
    ///
    /// Example: `tavily.extract_batch(url_sets=[['https://example.com'], (['https://example.org'], 'Org')])`
    pub struct ExtractBatch {
        /// Each is a list of up to 20 URLs, or a pair of such a list and a label
        #[schemars(length(min = 1, max = 50))]
        url_sets: Vec<UrlSet>,
        #[serde(flatten)]
        options: Options,
    }

    #[serde(untagged)]
    enum UrlSet { Plain(Vec<String>), Labelled(Vec<String>, String) }

    #[derive(Clone, Copy)]
    struct Options {
        #[serde(default)]
        format: Format,
        /// Advanced also gets tables and embedded content, for twice the credits
        #[serde(default)]
        extract_depth: Depth,
    }

    #[derive(Clone, Copy, Default, Serialize)]
    #[serde(rename_all = "lowercase")]
    enum Format { #[default] Markdown, Text }
}

fn check_count(urls: &[String]) -> Result<()> {
    match urls.len() {
        0 => Err(Error::invalid("A list of URLs is empty")),
        1..=MAX_URLS => Ok(()),
        _ => Err(Error::limit(format!("Tavily reads up to {MAX_URLS} URLs at once"))
            .hint("Split them into sets for tavily.extract_batch.")),
    }
}

impl Extract {
    pub async fn call(self, context: &Context<'_>) -> Result<String> {
        check_count(&self.urls)?;
        let Options { format, extract_depth } = self.options;
        let body = json!({"urls": self.urls, "format": format, "extract_depth": extract_depth});
        let reply = post(context, "extract", &body).await?;
        let pages = TAVILY.list(context, &reply, "results")?;
        let mut failures = Vec::new();
        for failure in pegboard_api::json::items(&reply["failed_results"]) {
            failures.push(format!("\n  - {}: {}", field(&failure["url"]), field(&failure["error"])));
        }
        if pages.is_empty() {
            let message = format!("Tavily could read none of the pages{}", failures.concat());
            return Err(
                Error::new(ErrorCode::ToolFailed, message).hint("Check the URLs, or try webfetch.fetch.")
            );
        }
        let mut parts = Vec::new();
        for (page, number) in pages.iter().zip(1..) {
            parts.push(format!("{number}. {}\n{}\n", field(&page["url"]), field(&page["raw_content"])));
        }
        if !failures.is_empty() {
            parts.push(format!("Failed ({}):{}", failures.len(), failures.concat()));
        }
        Ok(parts.join("\n"))
    }
}

impl UrlSet {
    /// A set without a label goes by its first URL.
    fn labelled(self) -> Result<Labelled<Vec<String>>> {
        let (urls, label) = match self {
            Self::Plain(urls) => (urls, String::new()),
            Self::Labelled(urls, label) => (urls, label),
        };
        check_count(&urls)?;
        let label = if label.is_empty() { urls[0].clone() } else { label };
        Ok(Labelled { label, value: urls })
    }
}

impl ExtractBatch {
    pub async fn call(self, context: &Context<'_>) -> Result<String> {
        let Self { url_sets, options } = self;
        let sets = url_sets.into_iter().map(UrlSet::labelled).collect::<Result<Vec<_>>>()?;
        let outcomes = batch::in_turn(sets, |urls| Extract { urls, options }.call(context)).await?;
        Ok(batch::as_text(outcomes))
    }
}
