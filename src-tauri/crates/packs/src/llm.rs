//! The `ot_llm` pack.

use crate::Pack;
use crate::tool::tools;

pub fn pack() -> Pack {
    let tools = tools![];
    Pack::new("ot_llm", "Have another model rework text or a file", tools).short("llm")
}
