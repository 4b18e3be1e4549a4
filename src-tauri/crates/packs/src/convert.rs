//! The `convert` pack.

use crate::Pack;
use crate::tool::tools;

pub fn pack() -> Pack {
    let tools = tools![];
    Pack::new("convert", "Turn PDF, Word, PowerPoint and Excel files into Markdown", tools).short("cv")
}
