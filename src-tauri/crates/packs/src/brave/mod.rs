//! The `brave` pack, on the Brave Search API.

mod hits;

use std::time::Duration;

use pegboard_api::json::items;
use pegboard_api::{Error, Result};
use reqwest::Method;
use reqwest::header::HeaderMap;
use serde::Serialize;
use serde_json::{Value, json};

use self::hits::Kind;
use crate::batch::{self, Item};
use crate::report::Layout;
use crate::service::{Service, not_blank};
use crate::tool::{number, tools};
use crate::{Context, Need, Pack, arguments};

const KEY: &str = "BRAVE_API_KEY";
const MAX_QUERY_CHARACTERS: usize = 600;
const MAX_QUERY_WORDS: usize = 75;
const BRAVE: Service = Service {
    title: "Brave Search",
    base_url: "https://api.search.brave.com/res/v1",
    timeout: 60.0,
    key: Some((KEY, "x-subscription-token")),
    pause,
};

pub fn pack() -> Pack {
    let tools = tools![
        "search" Reads Search,
        "news" Reads News,
        "image" Reads Image,
        "video" Reads Video,
        "search_batch" Reads SearchBatch,
    ];
    let needs = &[Need::Key { name: KEY, link: "https://api-dashboard.search.brave.com/" }];
    Pack {
        needs,
        service: Some(&BRAVE),
        ..Pack::new("brave", "Search the web, news, images and videos with Brave", tools).short("br")
    }
}

/// Both headers list the second's window, then the month's. The wait is that of the last one that is used up.
fn pause(headers: &HeaderMap, _: &Value) -> Option<Duration> {
    let numbers = |name| {
        let list = headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
        Vec::from_iter(list.split(',').filter_map(|number| number.trim().parse::<u64>().ok()))
    };
    let (limits, remaining) = (numbers("x-ratelimit-limit"), numbers("x-ratelimit-remaining"));
    // A limit of 0 means that there is none.
    let spent = (0..remaining.len()).rfind(|at| remaining[*at] == 0 && limits.get(*at) != Some(&0));
    numbers("x-ratelimit-reset").get(spent.unwrap_or(0)).copied().map(Duration::from_secs)
}

macro_rules! query {
    ($(#[$doc:meta])* $name:ident, $most:literal) => {
        arguments! {
            $(#[$doc])*
            #[derive(Serialize)]
            struct $name {
                /// Up to 600 characters and 75 words
                #[serde(rename(serialize = "q"))]
                #[schemars(rename = "query")]
                query: String,
                #[serde(default = "number::<10>")]
                #[schemars(range(min = 1, max = $most))]
                count: u64,
                /// Pages of `count` results to skip
                #[schemars(range(max = 9))]
                offset: Option<u8>,
                /// Two letters, such as US
                country: Option<String>,
                /// Such as en
                search_lang: Option<String>,
                safesearch: Option<Safety>,
                /// pd, pw, pm or py for the past day, week, month or year; or 2024-01-01to2024-06-30
                freshness: Option<String>,
                #[serde(flatten, skip_serializing)]
                #[schemars(!skip_serializing)]
                layout: Layout,
            }
        }
    };
}

query! {
    /// Search the web with Brave.
    ///
    /// Returns: A list of {title, url, description, age}; with output_format, text
    ///
    /// Example: `brave.search(query='rust async traits', count=5)`
    Search, 20
}

query! {
    /// Search the news with Brave.
    ///
    /// Returns: A list of {title, url, description, age}; with output_format, text, newest first. Only sources_only lists sources
    ///
    /// Example: `brave.news(query='semiconductors', freshness='pw')`
    News, 50
}

query! {
    /// Search for videos with Brave.
    ///
    /// Returns: A list of {title, url, description, age, duration, thumbnail}; with output_format, text. Only sources_only lists sources
    ///
    /// Example: `brave.video(query='sourdough')`
    Video, 50
}

arguments! {
    #[derive(Clone, Copy, Serialize)]
    #[serde(rename_all = "lowercase")]
    enum Safety { Off, Moderate, Strict }

    /// Search for images with Brave.
    ///
    /// Returns: A list of {title, url, image, thumbnail}; url is the page that shows the image. With output_format, text. Only sources_only lists sources
    ///
    /// Example: `brave.image(query='red panda')`
    struct Image {
        query: String,
        #[serde(default = "number::<10>")]
        #[schemars(range(min = 1, max = 200))]
        count: u64,
        country: Option<String>,
        search_lang: Option<String>,
        /// Brave has no moderate level for images, so that is strict
        safesearch: Option<Safety>,
        #[serde(flatten)]
        layout: Layout,
    }

    /// Search the web with Brave for several queries.
    ///
    /// Returns: A dict from each query or label to its results, or to {error, code}; with output_format, text
    ///
    /// Example: `brave.search_batch(queries=['gold price', 'silver price'], count=2)`
    struct SearchBatch {
        #[schemars(length(min = 1, max = 50))]
        queries: Vec<Item>,
        #[serde(default = "number::<10>")]
        #[schemars(range(min = 1, max = 20))]
        count: u64,
        /// Two letters, such as US
        country: Option<String>,
        /// Such as en
        search_lang: Option<String>,
        safesearch: Option<Safety>,
        /// pd, pw, pm or py for the past day, week, month or year; or 2024-01-01to2024-06-30
        freshness: Option<String>,
        #[serde(flatten)]
        layout: Layout,
    }
}

async fn find(context: &Context<'_>, kind: Kind, mut parameters: Value) -> Result<Vec<Value>> {
    let query = not_blank(parameters["q"].as_str().unwrap_or_default())?;
    if query.chars().count() > MAX_QUERY_CHARACTERS || query.split_whitespace().count() > MAX_QUERY_WORDS {
        let limits = format!("{MAX_QUERY_CHARACTERS} characters and {MAX_QUERY_WORDS} words");
        return Err(Error::limit(format!("Brave takes a query of up to {limits}")).hint("Shorten it."));
    }
    if kind == Kind::Web {
        parameters["text_decorations"] = false.into();
    }
    if let Some(given) = parameters.as_object_mut() {
        given.retain(|_, value| !value.is_null() && *value != "");
    }
    let endpoint = match kind {
        Kind::Web => "web",
        Kind::News => "news",
        Kind::Images => "images",
        Kind::Videos => "videos",
    };
    let request = BRAVE.request(context, Method::GET, &[endpoint, "search"])?;
    let reply = BRAVE.json(context, request.query(&parameters)).await?;
    let results = if kind == Kind::Web { &reply["web"]["results"] } else { &reply["results"] };
    Ok(items(results).to_vec())
}

async fn search(context: &Context<'_>, kind: Kind, parameters: Value, layout: Layout) -> Result<Value> {
    let found = find(context, kind, parameters).await?;
    Ok(match layout.format() {
        Some(format) => hits::as_text(kind, found, format, layout.max_sources).into(),
        None => found.iter().map(|hit| hits::as_data(kind, hit)).collect(),
    })
}

impl Search {
    async fn call(self, context: &Context<'_>) -> Result<Value> {
        search(context, Kind::Web, json!(self), self.layout).await
    }
}

impl News {
    async fn call(self, context: &Context<'_>) -> Result<Value> {
        search(context, Kind::News, json!(self), self.layout).await
    }
}

impl Video {
    async fn call(self, context: &Context<'_>) -> Result<Value> {
        search(context, Kind::Videos, json!(self), self.layout).await
    }
}

impl Image {
    async fn call(self, context: &Context<'_>) -> Result<Value> {
        let safesearch =
            self.safesearch.map(|level| if matches!(level, Safety::Off) { level } else { Safety::Strict });
        let Self { query, count, country, search_lang, layout, .. } = self;
        let parameters = json!({"q": query, "count": count, "country": country, "search_lang": search_lang, "safesearch": safesearch});
        search(context, Kind::Images, parameters, layout).await
    }
}

impl SearchBatch {
    async fn call(self, context: &Context<'_>) -> Result<Value> {
        let Self { queries, count, country, search_lang, safesearch, freshness, layout } = self;
        let search = |query| {
            let country = country.clone();
            let search_lang = search_lang.clone();
            let freshness = freshness.clone();
            Search { query, count, offset: None, country, search_lang, safesearch, freshness, layout }
                .call(context)
        };
        batch::search_each(queries, layout, search).await
    }
}
