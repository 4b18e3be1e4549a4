//! The `excel` pack. The work on a workbook is done in a worker, by the `workbooks` crate.

mod addresses;
mod change;
mod lines;
mod read;
mod workbook;

use crate::Pack;
use crate::tool::tools;

pub fn pack() -> Pack {
    let tools = tools![
        "read" Reads read::Read,
        "info" Reads read::Info,
        "sheets" Reads read::Sheets,
        "used_range" Reads read::UsedRange,
        "search" Reads read::Search,
        "formulas" Reads read::Formulas,
        "hyperlinks" Reads read::Hyperlinks,
        "merged_cells" Reads read::MergedCells,
        "named_ranges" Reads read::NamedRanges,
        "tables" Reads read::Tables,
        "table_info" Reads read::TableInfo,
        "table_data" Reads read::TableData,
        "cell_range" Reads addresses::CellRange,
        "cell_shift" Reads addresses::CellShift,
        "create" Changes change::Create,
        "add_sheet" Changes change::AddSheet,
        "write" Changes change::Write,
        "formula" Changes change::Formula,
        "copy_range" Changes change::CopyRange,
        "create_table" Changes change::CreateTable,
        "insert_rows" Changes lines::InsertRows,
        "insert_cols" Changes lines::InsertCols,
        "delete_rows" Destroys lines::DeleteRows,
        "delete_cols" Destroys lines::DeleteCols,
    ];
    Pack::new("excel", "Read and edit spreadsheets", tools).short("xls")
}
