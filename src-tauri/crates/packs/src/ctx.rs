//! The `ot_context` pack.

use crate::Pack;
use crate::tool::tools;

pub fn pack() -> Pack {
    let tools = tools![];
    Pack::new("ot_context", "Store large text, and read it in parts", tools).short("ctx")
}
