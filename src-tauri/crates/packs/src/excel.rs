//! The `excel` pack.

use crate::Pack;
use crate::tool::tools;

pub fn pack() -> Pack {
    let tools = tools![];
    Pack::new("excel", "Read and edit spreadsheets", tools).short("xls")
}
