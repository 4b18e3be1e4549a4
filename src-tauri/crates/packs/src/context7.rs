//! The `context7` pack.

use crate::Pack;
use crate::tool::tools;

pub fn pack() -> Pack {
    let tools = tools![];
    Pack::new("context7", "Look up a library's current documentation", tools).short("c7")
}
