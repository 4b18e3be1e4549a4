//! The `tavily` pack.

use crate::Pack;
use crate::tool::tools;

pub fn pack() -> Pack {
    let tools = tools![];
    Pack::new("tavily", "Search and read the web with Tavily", tools).short("tav")
}
