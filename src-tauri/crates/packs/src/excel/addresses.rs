//! Arithmetic on addresses, which needs no file.

use pegboard_api::{Error, Result};
use pegboard_workbooks::address::Area;

use crate::{Context, arguments};

arguments! {
    /// Grow a spreadsheet address into a larger range.
    ///
    /// Returns: A range such as 'A1:F6'
    ///
    /// Example: `excel.cell_range(cell='A1', right=5, down=5)`
    pub struct CellRange {
        /// A cell or a range
        cell: String,
        #[serde(default)]
        right: i32,
        #[serde(default)]
        down: i32,
        #[serde(default)]
        left: i32,
        #[serde(default)]
        up: i32,
    }

    /// Offset a spreadsheet address by rows and columns.
    ///
    /// Returns: An address such as 'A3'
    ///
    /// Example: `excel.cell_shift(cell='B2', rows=1, cols=-1)`
    pub struct CellShift {
        /// A cell or a range
        cell: String,
        /// Negative is up
        #[serde(default)]
        rows: i32,
        /// Negative is left
        #[serde(default)]
        cols: i32,
    }
}

impl CellRange {
    pub async fn call(self, _: &Context<'_>) -> Result<String> {
        let area = Area::parse(&self.cell)?;
        let first = area.first.moved(-i64::from(self.up), -i64::from(self.left))?;
        let last = area.last.moved(self.down.into(), self.right.into())?;
        if last.row < first.row || last.column < first.column {
            return Err(Error::invalid(format!("Nothing is left of {area} after shrinking it by that much")));
        }
        Ok(Area { first, last }.to_string())
    }
}

impl CellShift {
    pub async fn call(self, _: &Context<'_>) -> Result<String> {
        let area = Area::parse(&self.cell)?;
        let first = area.first.moved(self.rows.into(), self.cols.into())?;
        let last = area.last.moved(self.rows.into(), self.cols.into())?;
        Ok(Area { first, last }.to_string())
    }
}
