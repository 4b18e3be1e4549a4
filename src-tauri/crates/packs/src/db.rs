//! The `db` pack.

use crate::Pack;
use crate::tool::tools;

pub fn pack() -> Pack {
    let tools = tools![];
    Pack::new("db", "Query SQLite, PostgreSQL and MySQL", tools)
}
