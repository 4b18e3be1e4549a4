//! Inserting and deleting rows and columns.

use pegboard_api::text::clip;
use pegboard_api::{Error, Result};
use pegboard_workbooks::address::{Axis, column_number};
use pegboard_workbooks::request::Edit;

use super::workbook::edit;
use crate::{Context, arguments};

arguments! {
    /// Insert empty rows in a worksheet. References to the cells that move follow them.
    ///
    /// Returns: A sentence that says what was done
    ///
    /// Example: `excel.insert_rows(filepath='sales.xlsx', row=2, count=3)`
    pub struct InsertRows {
        filepath: String,
        /// The first new row, from 1
        row: u32,
        #[serde(default = "one")]
        count: u32,
        /// Default: the active sheet
        sheet_name: Option<String>,
    }

    /// Insert empty columns in a worksheet. References to the cells that move follow them.
    ///
    /// Returns: A sentence that says what was done
    ///
    /// Example: `excel.insert_cols(filepath='sales.xlsx', col='B')`
    pub struct InsertCols {
        filepath: String,
        /// The first new column: letters, or a number from 1
        col: Column,
        #[serde(default = "one")]
        count: u32,
        /// Default: the active sheet
        sheet_name: Option<String>,
    }

    /// Delete a worksheet's rows. References follow the cells that move, and those to deleted cells become #REF!.
    ///
    /// Returns: A sentence that says what was done
    ///
    /// Example: `excel.delete_rows(filepath='sales.xlsx', row=2, count=3)`
    pub struct DeleteRows {
        filepath: String,
        /// From 1
        row: u32,
        #[serde(default = "one")]
        count: u32,
        /// Default: the active sheet
        sheet_name: Option<String>,
    }

    /// Delete a worksheet's columns. References follow the cells that move, and those to deleted cells become #REF!.
    ///
    /// Returns: A sentence that says what was done
    ///
    /// Example: `excel.delete_cols(filepath='sales.xlsx', col='B')`
    pub struct DeleteCols {
        filepath: String,
        /// Letters, or a number from 1
        col: Column,
        #[serde(default = "one")]
        count: u32,
        /// Default: the active sheet
        sheet_name: Option<String>,
    }

    #[serde(untagged)]
    enum Column { Number(u32), Letters(String) }
}

fn one() -> u32 {
    1
}

impl Column {
    fn number(&self) -> Result<u32> {
        match self {
            Self::Number(number) => Ok(*number),
            Self::Letters(letters) => column_number(letters).or(letters.parse().ok()).ok_or_else(|| {
                Error::invalid(format!("'{}' is not a column from A to XFD", clip(letters, 60)))
            }),
        }
    }
}

impl InsertRows {
    pub async fn call(self, context: &Context<'_>) -> Result<String> {
        let change = Edit::Insert { axis: Axis::Rows, at: self.row, count: self.count };
        edit(context, &self.filepath, self.sheet_name, change).await
    }
}

impl InsertCols {
    pub async fn call(self, context: &Context<'_>) -> Result<String> {
        let change = Edit::Insert { axis: Axis::Columns, at: self.col.number()?, count: self.count };
        edit(context, &self.filepath, self.sheet_name, change).await
    }
}

impl DeleteRows {
    pub async fn call(self, context: &Context<'_>) -> Result<String> {
        let change = Edit::Delete { axis: Axis::Rows, at: self.row, count: self.count };
        edit(context, &self.filepath, self.sheet_name, change).await
    }
}

impl DeleteCols {
    pub async fn call(self, context: &Context<'_>) -> Result<String> {
        let change = Edit::Delete { axis: Axis::Columns, at: self.col.number()?, count: self.count };
        edit(context, &self.filepath, self.sheet_name, change).await
    }
}
