//! The `tavily` pack.

mod api;
mod extract;
mod research;
mod search;

use crate::tool::tools;
use crate::{Need, Pack};

pub fn pack() -> Pack {
    let tools = tools![
        "search" Reads search::Search,
        "search_batch" Reads search::SearchBatch,
        "extract" Reads extract::Extract,
        "extract_batch" Reads extract::ExtractBatch,
        "research" Reads research::Research,
    ];
    let needs = &[Need::Key { name: api::KEY, link: "https://app.tavily.com/" }];
    Pack {
        needs,
        service: Some(&api::TAVILY),
        ..Pack::new("tavily", "Search and read the web with Tavily", tools).short("tav")
    }
}
