//! The `ot_timer` pack.

use crate::Pack;
use crate::tool::tools;

pub fn pack() -> Pack {
    let tools = tools![];
    Pack::new("ot_timer", "Time steps across runs", tools)
}
