//! What the `excel` pack asks of the worker.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::address::{Area, Axis, Cell};

/// No `sheet` means the active one.
#[derive(Serialize, Deserialize)]
pub enum Request {
    Read { sheet: Option<String>, query: Query },
    Edit { sheet: Option<String>, edit: Edit },
    Create { sheets: Vec<String> },
}

#[derive(Serialize, Deserialize)]
pub enum Query {
    Cells { start: Cell, end: Option<Cell> },
    Search { pattern: String, regex: bool, first_only: bool },
    Info { include_ranges: bool },
    Sheets,
    UsedRange,
    Formulas,
    Hyperlinks,
    MergedCells,
    NamedRanges,
    Tables,
    TableInfo { name: String },
    TableData { name: String, row: Option<i64> },
}

#[derive(Serialize, Deserialize)]
pub enum Edit {
    AddSheet { name: String },
    Write { start: Cell, rows: Vec<Vec<Value>>, meanings: Meanings },
    Formula { cell: Cell, formula: String },
    Copy { source: Area, target: Cell, target_sheet: Option<String> },
    CreateTable { area: Area, name: Option<String> },
    Insert { axis: Axis, at: u32, count: u32 },
    Delete { axis: Axis, at: u32, count: u32 },
}

/// What a text may be stored as, other than text.
#[derive(Serialize, Deserialize)]
pub struct Meanings {
    pub dates: bool,
    /// These are dates in any case, since that is what the script passed.
    pub known_dates: std::collections::HashSet<String>,
    pub formulas: bool,
}
