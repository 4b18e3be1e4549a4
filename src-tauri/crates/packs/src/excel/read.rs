//! Reading a workbook.

use std::path::Path;

use pegboard_api::Result;
use pegboard_tools::Output;
use pegboard_workbooks::WORKER;
use pegboard_workbooks::address::Cell;
use pegboard_workbooks::request::{Query, Request};
use serde_json::{Map, Value};

use super::workbook::{ask, first_cell};
use crate::{Context, arguments};

arguments! {
    /// Read a spreadsheet's cells (.xlsx, .xls, .xlsb, .ods). An empty cell is '', and a date is ISO text.
    /// A formula gives its stored result, or its own text ('=A1*2') if it has none that is current.
    ///
    /// Returns: A list of rows, each a list of values
    ///
    /// Example: `excel.read(filepath='sales.xlsx', start_cell='B3')`
    pub struct Read {
        filepath: String,
        /// Default: the active sheet
        sheet_name: Option<String>,
        #[serde(default = "first_cell")]
        start_cell: String,
        /// Default: the last row and column with a value
        end_cell: Option<String>,
    }

    /// A workbook's sheet names and size.
    ///
    /// Returns: {file, sheets, size}, and ranges if asked for
    ///
    /// Example: `excel.info(filepath='sales.xlsx', include_ranges=True)`
    pub struct Info {
        filepath: String,
        /// Add each sheet's used range
        #[serde(default)]
        include_ranges: bool,
    }

    /// A workbook's sheets, hidden ones too.
    ///
    /// Returns: A list of {name, state}
    ///
    /// Example: `excel.sheets(filepath='sales.xlsx')`
    pub struct Sheets {
        filepath: String,
    }

    /// The range that covers a worksheet's values and merged cells.
    ///
    /// Returns: A range such as 'A1:D7'
    ///
    /// Example: `excel.used_range(filepath='sales.xlsx')`
    pub struct UsedRange {
        filepath: String,
        /// Default: the active sheet
        sheet_name: Option<String>,
    }

    /// Find a worksheet's cells by their value.
    ///
    /// Returns: A list of {cell, value}, with each value as text
    ///
    /// Example: `excel.search(filepath='sales.xlsx', pattern='Total*')`
    pub struct Search {
        filepath: String,
        /// Matches a whole value in exact case, with * and ? as wildcards
        pattern: String,
        /// Default: the active sheet
        sheet_name: Option<String>,
        /// The pattern is a regular expression, which matches anywhere in a value
        #[serde(default)]
        regex: bool,
        #[serde(default)]
        first_only: bool,
    }

    /// A worksheet's formulas.
    ///
    /// Returns: A list of {cell, formula}
    ///
    /// Example: `excel.formulas(filepath='sales.xlsx')`
    pub struct Formulas {
        filepath: String,
        /// Default: the active sheet
        sheet_name: Option<String>,
    }

    /// A worksheet's hyperlinks.
    ///
    /// Returns: A list of {cell, target, display}
    ///
    /// Example: `excel.hyperlinks(filepath='sales.xlsx')`
    pub struct Hyperlinks {
        filepath: String,
        /// Default: the active sheet
        sheet_name: Option<String>,
    }

    /// A worksheet's merged cells.
    ///
    /// Returns: A list of ranges
    ///
    /// Example: `excel.merged_cells(filepath='sales.xlsx')`
    pub struct MergedCells {
        filepath: String,
        /// Default: the active sheet
        sheet_name: Option<String>,
    }

    /// A workbook's named ranges.
    ///
    /// Returns: A list of {name, value, destinations}, with sheet for a name that only one sheet has
    ///
    /// Example: `excel.named_ranges(filepath='sales.xlsx')`
    pub struct NamedRanges {
        filepath: String,
    }

    /// A worksheet's Excel tables.
    ///
    /// Returns: A list of {name, ref}
    ///
    /// Example: `excel.tables(filepath='sales.xlsx')`
    pub struct Tables {
        filepath: String,
        /// Default: the active sheet
        sheet_name: Option<String>,
    }

    /// An Excel table's range and headers.
    ///
    /// Returns: {name, ref, headers, row_count, has_totals}
    ///
    /// Example: `excel.table_info(filepath='sales.xlsx', table_name='Sales')`
    pub struct TableInfo {
        filepath: String,
        table_name: String,
        /// Default: whichever sheet has the table
        sheet_name: Option<String>,
    }

    /// An Excel table's rows, without its totals.
    ///
    /// Returns: A list of dicts by header, or one dict with row_index
    ///
    /// Example: `excel.table_data(filepath='sales.xlsx', table_name='Sales')`
    pub struct TableData {
        filepath: String,
        table_name: String,
        /// From 0, below the header
        row_index: Option<i64>,
        /// Default: whichever sheet has the table
        sheet_name: Option<String>,
    }
}

impl Read {
    pub async fn call(self, context: &Context<'_>) -> Result<Output> {
        let start = Cell::parse(&self.start_cell)?;
        let end = self.end_cell.as_deref().map(Cell::parse).transpose()?;
        ask(context, &self.filepath, self.sheet_name, Query::Cells { start, end }).await
    }
}

impl Info {
    pub async fn call(self, context: &Context<'_>) -> Result<Map<String, Value>> {
        let (place, file) = context.read_file(&self.filepath).await?;
        let request =
            Request::Read { sheet: None, query: Query::Info { include_ranges: self.include_ranges } };
        let mut info: Map<String, Value> =
            context.in_worker(WORKER, &request, &place.shown, &file).await?.value()?;
        let name = Path::new(&self.filepath).file_name().unwrap_or_default();
        info.shift_insert(0, "file".into(), name.to_string_lossy().into());
        info.shift_insert(2, "size".into(), format!("{} bytes", with_commas(file.len())).into());
        Ok(info)
    }
}

fn with_commas(number: usize) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", with_commas(number / 1000), number % 1000),
    }
}

impl Sheets {
    pub async fn call(self, context: &Context<'_>) -> Result<Output> {
        ask(context, &self.filepath, None, Query::Sheets).await
    }
}

impl Search {
    pub async fn call(self, context: &Context<'_>) -> Result<Output> {
        let query = Query::Search { pattern: self.pattern, regex: self.regex, first_only: self.first_only };
        ask(context, &self.filepath, self.sheet_name, query).await
    }
}

impl UsedRange {
    pub async fn call(self, context: &Context<'_>) -> Result<Output> {
        ask(context, &self.filepath, self.sheet_name, Query::UsedRange).await
    }
}

impl Formulas {
    pub async fn call(self, context: &Context<'_>) -> Result<Output> {
        ask(context, &self.filepath, self.sheet_name, Query::Formulas).await
    }
}

impl Hyperlinks {
    pub async fn call(self, context: &Context<'_>) -> Result<Output> {
        ask(context, &self.filepath, self.sheet_name, Query::Hyperlinks).await
    }
}

impl MergedCells {
    pub async fn call(self, context: &Context<'_>) -> Result<Output> {
        ask(context, &self.filepath, self.sheet_name, Query::MergedCells).await
    }
}

impl NamedRanges {
    pub async fn call(self, context: &Context<'_>) -> Result<Output> {
        ask(context, &self.filepath, None, Query::NamedRanges).await
    }
}

impl Tables {
    pub async fn call(self, context: &Context<'_>) -> Result<Output> {
        ask(context, &self.filepath, self.sheet_name, Query::Tables).await
    }
}

impl TableInfo {
    pub async fn call(self, context: &Context<'_>) -> Result<Output> {
        ask(context, &self.filepath, self.sheet_name, Query::TableInfo { name: self.table_name }).await
    }
}

impl TableData {
    pub async fn call(self, context: &Context<'_>) -> Result<Output> {
        let query = Query::TableData { name: self.table_name, row: self.row_index };
        ask(context, &self.filepath, self.sheet_name, query).await
    }
}
