//! Making a workbook, and changing its sheets and cells.

use std::collections::HashSet;

use pegboard_api::{Error, Result};
use pegboard_tools::built_in::Effect;
use pegboard_workbooks::address::{Area, Cell};
use pegboard_workbooks::request::{Edit, Meanings};
use serde_json::Value;

use super::workbook::{Draft, edit, first_cell};
use crate::{Context, arguments};

arguments! {
    /// Make an empty .xlsx workbook, and its folders.
    ///
    /// Returns: A sentence that says what was done
    ///
    /// Example: `excel.create(filepath='sales.xlsx', sheet_names=['Data', 'Notes'])`
    pub struct Create {
        filepath: String,
        #[serde(default = "first_sheet")]
        sheet_name: String,
        /// Several sheets, in place of sheet_name
        sheet_names: Option<Vec<String>>,
        /// Replace a file that is there
        #[serde(default)]
        overwrite: bool,
    }

    /// Append an empty worksheet to a workbook.
    ///
    /// Returns: A sentence that says what was done
    ///
    /// Example: `excel.add_sheet(filepath='sales.xlsx', sheet_name='Notes')`
    pub struct AddSheet {
        filepath: String,
        sheet_name: String,
    }

    /// Write values to a worksheet's cells, keeping their formats. Text stays text unless you ask otherwise.
    ///
    /// Returns: A sentence that says what was done
    ///
    /// Example: `excel.write(filepath='sales.xlsx', data=[['Ann', 3], ['Bo', 4]], start_cell='A2')`
    pub struct Write {
        filepath: String,
        /// A list of rows. '' empties a cell, and None leaves it as it is
        data: Vec<Vec<Value>>,
        /// Default: the active sheet
        sheet_name: Option<String>,
        #[serde(default = "first_cell")]
        start_cell: String,
        /// Make the workbook if there is none
        #[serde(default)]
        create_if_missing: bool,
        /// Store ISO text as a real date, as a date, datetime or time is anyway
        #[serde(default)]
        dates: bool,
        /// Store text that starts with = as a formula
        #[serde(default)]
        formulas: bool,
    }

    /// Put a formula in a worksheet's cell. It has no result until a spreadsheet program saves the workbook.
    ///
    /// Returns: A sentence that says what was done
    ///
    /// Example: `excel.formula(filepath='sales.xlsx', cell='C9', formula='=SUM(C2:C8)')`
    pub struct Formula {
        filepath: String,
        cell: String,
        /// With English function names, and commas between arguments
        formula: String,
        /// Default: the active sheet
        sheet_name: Option<String>,
    }

    /// Copy a worksheet's cells with their formats. Relative references in formulas move, as in Excel.
    ///
    /// Returns: A sentence that says what was done
    ///
    /// Example: `excel.copy_range(filepath='sales.xlsx', source_range='A1:B2', target_cell='E5')`
    pub struct CopyRange {
        filepath: String,
        source_range: String,
        /// The top left of the copy
        target_cell: String,
        /// Default: the active sheet
        sheet_name: Option<String>,
        /// Default: the same sheet
        target_sheet: Option<String>,
    }

    /// Make a worksheet's range into an Excel table.
    ///
    /// Returns: A sentence that says what was done
    ///
    /// Example: `excel.create_table(filepath='sales.xlsx', data_range='A1:C9', table_name='Sales')`
    pub struct CreateTable {
        filepath: String,
        /// Its first row holds the headers
        data_range: String,
        /// Default: Table1, or the next that is free
        table_name: Option<String>,
        /// Default: the active sheet
        sheet_name: Option<String>,
    }
}

fn first_sheet() -> String {
    "Sheet1".into()
}

impl Create {
    pub async fn call(self, context: &Context<'_>) -> Result<String> {
        let mut draft = Draft::begin(context, &self.filepath).await?;
        let replaces = draft.exists();
        if replaces && !self.overwrite {
            return Err(Error::invalid(format!("{} already exists", draft.place.shown))
                .hint("Pass overwrite=True to replace it with an empty workbook."));
        }
        if replaces {
            context.host.judge_as_change(Effect::Destroys).await?;
        }
        let sheets = self.sheet_names.filter(|names| !names.is_empty()).unwrap_or(vec![self.sheet_name]);
        draft.create(sheets, replaces).await?;
        draft.save().await?;
        Ok(format!("Created workbook: {}", self.filepath))
    }
}

impl AddSheet {
    pub async fn call(self, context: &Context<'_>) -> Result<String> {
        edit(context, &self.filepath, None, Edit::AddSheet { name: self.sheet_name }).await
    }
}

/// A sum would pass over a `Decimal` that was stored as its text.
fn turn_into_numbers(rows: &mut [Vec<Value>], decimals: &HashSet<String>) -> Result<()> {
    for value in rows.iter_mut().flatten() {
        let Some(text) = value.as_str().filter(|text| decimals.contains(*text)) else { continue };
        let number = text.parse::<serde_json::Number>().map_err(|_| {
            Error::invalid(format!("A cell cannot hold the number {text}"))
                .hint("Pass str(value) to store text.")
        })?;
        *value = number.into();
    }
    Ok(())
}

impl Write {
    pub async fn call(mut self, context: &Context<'_>) -> Result<String> {
        let start = Cell::parse(&self.start_cell)?;
        let decimals = context.decimals_among(self.data.iter().flatten())?;
        turn_into_numbers(&mut self.data, &decimals)?;
        let known_dates = context.host.dates_in_arguments();
        let meanings = Meanings { dates: self.dates, known_dates, formulas: self.formulas };
        let mut draft = Draft::begin(context, &self.filepath).await?;
        if self.create_if_missing && !draft.exists() {
            let sheet = self.sheet_name.clone().unwrap_or("Sheet".into());
            draft.create(vec![sheet], false).await?;
        } else {
            draft.load().await?;
        }
        let sentence = draft.edit(self.sheet_name, Edit::Write { start, rows: self.data, meanings }).await?;
        draft.save().await?;
        Ok(sentence)
    }
}

impl Formula {
    pub async fn call(self, context: &Context<'_>) -> Result<String> {
        let change = Edit::Formula { cell: Cell::parse(&self.cell)?, formula: self.formula };
        edit(context, &self.filepath, self.sheet_name, change).await
    }
}

impl CopyRange {
    pub async fn call(self, context: &Context<'_>) -> Result<String> {
        let source = Area::parse(&self.source_range)?;
        let target = Cell::parse(&self.target_cell)?;
        let change = Edit::Copy { source, target, target_sheet: self.target_sheet };
        edit(context, &self.filepath, self.sheet_name, change).await
    }
}

impl CreateTable {
    pub async fn call(self, context: &Context<'_>) -> Result<String> {
        let change = Edit::CreateTable { area: Area::parse(&self.data_range)?, name: self.table_name };
        edit(context, &self.filepath, self.sheet_name, change).await
    }
}
