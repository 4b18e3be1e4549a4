//! The `webfetch` pack.

mod download;
mod extract;

pub use extract::with_document;
use futures::StreamExt;
use pegboard_api::Result;
use serde::Serialize;
use serde_json::{Value, json};

use crate::tool::{or_error, tools, yes};
use crate::{Context, Pack, arguments};

const DEFAULT_MAX_LENGTH: usize = 1_000_000;

pub fn pack() -> Pack {
    let tools = tools!["fetch" Reads Fetch, "fetch_batch" Reads FetchBatch];
    Pack::new("webfetch", "Fetch a web page's main content", tools).short("wf")
}

arguments! {
    /// Fetch a URL. Of a web page it keeps the main content; other text comes as it is.
    ///
    /// Returns: Text; as json, {url, title, author, date, site, text}
    ///
    /// Example: `webfetch.fetch(url='https://example.com', include_links=True)`
    struct Fetch {
        #[schemars(length(max = 16_000))]
        url: String,
        #[serde(flatten)]
        options: Options,
    }

    /// Fetch several URLs at once.
    ///
    /// Returns: A dict from each URL to its content, or to {error, code}
    ///
    /// Example: `webfetch.fetch_batch(urls=['https://example.com', 'https://example.org'])`
    struct FetchBatch {
        #[schemars(length(max = 100))]
        urls: Vec<String>,
        #[serde(flatten)]
        options: Options,
    }

    #[derive(Clone, Copy)]
    struct Options {
        #[serde(default)]
        output_format: Format,
        #[serde(default)]
        include_links: bool,
        #[serde(default)]
        include_images: bool,
        #[serde(default = "yes")]
        include_tables: bool,
        /// Characters at most; by default a million
        max_length: Option<usize>,
        /// Seconds; by default 30
        #[schemars(range(min = 0.001))]
        timeout: Option<f64>,
        /// Take a copy that is under 15 minutes old
        #[serde(default = "yes")]
        use_cache: bool,
    }

    #[derive(Clone, Copy, Default, PartialEq, Serialize)]
    #[serde(rename_all = "lowercase")]
    enum Format { #[default] Markdown, Text, Json, Html }
}

async fn fetch(context: &Context<'_>, url: &str, options: Options) -> Result<Value> {
    let limit = context.timeout(options.timeout, 30.0);
    let work = async {
        let page = download::get(
            url,
            context.settings.own::<pegboard_config::packs::web::Webfetch>()?.allow_private,
            options.use_cache,
        )
        .await?;
        Ok((extract::content(&page, options).await?, page))
    };
    let outcome: Result<_> =
        tokio::time::timeout(limit, work).await.map_err(|_| context.late("Fetching the page", limit))?;
    let (mut content, page) = outcome?;
    let most = options
        .max_length
        .or(context.settings.own::<pegboard_config::packs::web::Webfetch>()?.max_length)
        .filter(|most| *most > 0)
        .unwrap_or(DEFAULT_MAX_LENGTH);
    if let Some((end, _)) = content.text.char_indices().nth(most) {
        content.text.replace_range(end.., &format!("\n... cut at {most} characters"));
    }
    let extract::Content { title, author, date, site, text } = content;
    Ok(match options.output_format {
        Format::Json => {
            json!({"url": page.url.as_str(), "title": title, "author": author, "date": date, "site": site, "text": text})
        }
        _ => text.into(),
    })
}

impl Fetch {
    async fn call(self, context: &Context<'_>) -> Result<Value> {
        fetch(context, &self.url, self.options).await
    }
}

impl FetchBatch {
    async fn call(self, context: &Context<'_>) -> Result<Value> {
        let one = async |url: String| (url.clone(), or_error(fetch(context, &url, self.options).await));
        let fetches: Vec<_> = self.urls.into_iter().map(one).collect();
        Ok(Value::from_iter(futures::stream::iter(fetches).buffered(5).collect::<Vec<_>>().await))
    }
}
