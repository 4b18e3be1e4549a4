//! The `webfetch` pack.

mod comments;
mod download;
mod extract;
mod language;

pub use extract::with_document;
use futures::StreamExt;
use pegboard_api::{Error, Result};
use pegboard_config::packs::web::Webfetch;
use serde::Serialize;
use serde_json::{Value, json};

use crate::batch::{self, Item, Labelled};
use crate::tool::{number, or_error, tools, yes};
use crate::{Context, Pack, arguments};

const DEFAULT_MAX_LENGTH: usize = 1_000_000;

pub fn pack() -> Pack {
    let tools = tools!["fetch" Reads Fetch, "fetch_batch" Reads FetchBatch];
    Pack::new("webfetch", "Fetch a web page's main content", tools).short("wf")
}

arguments! {
    /// Fetch a URL. Of a web page it keeps the main content, a PDF becomes Markdown, and other text comes as it is.
    ///
    /// Returns: Text; as json, {url, title, author, date, site, text}
    ///
    /// Example: `webfetch.fetch(url='https://example.com', include_links=True)`
    struct Fetch {
        #[schemars(length(max = 16_000))]
        url: String,
        #[serde(flatten)]
        options: Options,
        /// Add status_code, final_url and content_type. It counts only with output_format='json'
        #[serde(default)]
        include_metadata: bool,
    }

    /// Fetch several URLs at once.
    ///
    /// Returns: A dict from each URL or label to its content, or to {error, code}
    ///
    /// Example: `webfetch.fetch_batch(urls=['https://example.com', 'https://example.org'])`
    struct FetchBatch {
        #[schemars(length(max = 100))]
        urls: Vec<Item>,
        #[serde(flatten)]
        options: Options,
        /// Pages that are fetched at once
        #[serde(default = "number::<5>")]
        #[schemars(range(min = 1, max = 20))]
        max_workers: u64,
    }

    #[derive(Clone)]
    struct Options {
        #[serde(default)]
        output_format: Format,
        #[serde(default)]
        include_links: bool,
        #[serde(default)]
        include_images: bool,
        #[serde(default = "yes")]
        include_tables: bool,
        /// Characters at most; by default a million, and all with 0
        max_length: Option<usize>,
        /// Seconds; by default 30
        #[schemars(range(min = 0.001))]
        timeout: Option<f64>,
        /// Take a copy that is under 15 minutes old
        #[serde(default = "yes")]
        use_cache: bool,
        /// Add readers' comments after the content
        #[serde(default)]
        include_comments: bool,
        /// Keep the marks of headings, lists, quotes and emphasis
        #[serde(default = "yes")]
        include_formatting: bool,
        /// Keep only what is surely the article
        #[serde(default)]
        favor_precision: bool,
        /// Keep the whole page but its navigation and comments
        #[serde(default)]
        favor_recall: bool,
        /// Look for the article once, with no looser second try
        #[serde(default)]
        fast: bool,
        /// Such as en. A page that declares another language is refused; one that declares none is not
        #[schemars(length(min = 2, max = 35))]
        target_language: Option<String>,
    }

    #[derive(Clone, Copy, Default, PartialEq, Serialize)]
    #[serde(rename_all = "lowercase")]
    enum Format { #[default] Markdown, Text, Json, Html }
}

impl Options {
    fn check(&self) -> Result<()> {
        if self.favor_precision && self.favor_recall {
            return Err(Error::invalid("favor_precision and favor_recall exclude each other")
                .hint("Pass one of them."));
        }
        Ok(())
    }
}

async fn fetch(context: &Context<'_>, url: &str, options: &Options, include_metadata: bool) -> Result<Value> {
    let settings: Webfetch = context.settings.own()?;
    let limit = context.timeout(options.timeout, 30.0);
    let work = async {
        let page = download::get(context, url, settings.allow_private, options.use_cache).await?;
        Ok((extract::content(&page, options.clone()).await?, page))
    };
    let outcome: Result<_> =
        tokio::time::timeout(limit, work).await.map_err(|_| context.late("Fetching the page", limit))?;
    let (content, page) = outcome?;
    let extract::Content { title, author, date, site, language, mut text } = content;
    let language = language.as_ref().or(page.language.as_ref());
    if let (Some(declared), Some(wanted)) = (language, &options.target_language) {
        language::check(declared, wanted)?;
    }
    let most = options.max_length.or(settings.max_length).unwrap_or(DEFAULT_MAX_LENGTH);
    if let Some((end, _)) = text.char_indices().nth(most).filter(|_| most > 0) {
        text.replace_range(end.., &format!("\n... cut at {most} characters"));
    }
    if options.output_format != Format::Json {
        return Ok(text.into());
    }
    let url = page.url.as_str();
    let mut described =
        json!({"url": url, "title": title, "author": author, "date": date, "site": site, "text": text});
    if include_metadata {
        described["status_code"] = page.status.into();
        described["final_url"] = url.into();
        described["content_type"] = json!(page.content_type);
    }
    Ok(described)
}

impl Fetch {
    async fn call(self, context: &Context<'_>) -> Result<Value> {
        self.options.check()?;
        fetch(context, &self.url, &self.options, self.include_metadata).await
    }
}

impl FetchBatch {
    async fn call(self, context: &Context<'_>) -> Result<Value> {
        let Self { urls, options, max_workers } = self;
        options.check()?;
        let urls = batch::labelled(urls);
        batch::check_labels(&urls)?;
        let one = async |url: Labelled<String>| {
            let outcome = fetch(context, &url.value, &options, false).await;
            (url.label, or_error(outcome))
        };
        let fetches: Vec<_> = urls.into_iter().map(one).collect();
        let pages = futures::stream::iter(fetches).buffered(max_workers.max(1) as usize);
        Ok(Value::from_iter(pages.collect::<Vec<_>>().await))
    }
}
