//! The `web` pack, on DuckDuckGo's page for browsers without JavaScript.

use pegboard_api::{Error, ErrorCode, Result};
use reqwest::Method;
use serde_json::{Value, json};
use url::Url;

use crate::service::{Service, not_blank};
use crate::tool::{number, tools};
use crate::webfetch::with_document;
use crate::{Context, Pack, arguments};

const DUCKDUCKGO: Service = Service {
    title: "DuckDuckGo",
    base_url: "https://html.duckduckgo.com",
    timeout: 30.0,
    key: None,
    pause: |_, _| None,
};

pub fn pack() -> Pack {
    Pack {
        service: Some(&DUCKDUCKGO),
        ..Pack::new("web", "Search the web with no key, through DuckDuckGo", tools!["search" Reads Search])
    }
}

arguments! {
    /// Search the web. It needs no key, and reads the first page of results.
    ///
    /// Returns: A list of {title, url, description}
    ///
    /// Example: `web.search(query='tauri tray icon', count=5)`
    struct Search {
        #[schemars(length(max = 499))]
        query: String,
        /// Results at most
        #[serde(default = "number::<10>")]
        #[schemars(range(min = 1))]
        count: u64,
    }
}

/// A result's link may lead through DuckDuckGo, with the real address in `uddg`. So do advertisements, without it.
fn destination(link: &str) -> Option<String> {
    let url = Url::parse("https://duckduckgo.com").ok()?.join(link).ok()?;
    match url.query_pairs().find(|(key, _)| key == "uddg") {
        _ if url.host_str() != Some("duckduckgo.com") => Some(url.to_string()),
        Some((_, target)) if !target.starts_with("https://duckduckgo.com/y.js") => Some(target.into_owned()),
        _ => None,
    }
}

impl Search {
    async fn call(self, context: &Context<'_>) -> Result<Vec<Value>> {
        let request =
            DUCKDUCKGO.request(context, Method::POST, &["html", ""])?.form(&[("q", not_blank(&self.query)?)]);
        let (status, page) = DUCKDUCKGO.send(context, request).await?;
        if page.is_empty() && status != 202 {
            return Err(
                Error::new(ErrorCode::ToolFailed, "DuckDuckGo sent an empty reply").hint("Try again.")
            );
        }
        with_document(String::from_utf8_lossy(&page).into_owned(), move |document| {
            if status == 202 || document.select("#challenge-form").exists() {
                return Err(Error::limit("DuckDuckGo's rate limit is reached: it asks whether this is a robot")
                    .hint("Try again in a few minutes, or use brave.search."));
            }
            if !document.select("#links, .result, .no-results").exists() {
                return Err(Error::new(ErrorCode::ToolFailed, "DuckDuckGo's reply is no page of results")
                    .hint("Check the network, or use brave.search."));
            }
            let words = |text: &str| Vec::from_iter(text.split_whitespace()).join(" ");
            let hit = |result: dom_query::Selection| {
                let (link, description) = (result.select("a.result__a"), result.select(".result__snippet").text());
                Some(json!({"title": words(&link.text()), "url": destination(&link.attr("href")?)?, "description": words(&description)}))
            };
            Ok(document.select(".result:not(.result--ad)").iter().filter_map(hit).take(self.count as usize).collect())
        })
        .await
    }
}
