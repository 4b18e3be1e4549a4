//! Questions about a workbook's tables.

use std::collections::HashSet;

use pegboard_api::text::clip;
use pegboard_api::{Error, Result};
use serde_json::{Value, json};

use super::grid::{Grid, MAX_CELLS};
use super::source::Source;
use crate::address::Axis;
use crate::outline::{Table, same_name};
use crate::xml::damaged;

pub fn list(source: &Source, sheet: &str) -> Result<Value> {
    let on_sheet = source.tables()?.into_iter().filter(|table| table.sheet == sheet);
    Ok(on_sheet.map(|table| json!({"name": table.name, "ref": table.area.to_string()})).collect())
}

/// A table's name is unique in its workbook, so the sheet need not be given.
pub fn find(source: &Source, sheet: Option<&str>, name: &str) -> Result<Table> {
    let mut tables = source.tables()?;
    if sheet.is_some() {
        let sheet = source.sheet(sheet)?;
        tables.retain(|table| table.sheet == sheet);
    }
    let names = Vec::from_iter(tables.iter().map(|table| table.name.as_str())).join(", ");
    tables.into_iter().find(|table| same_name(&table.name, name)).ok_or_else(|| {
        let available = if names.is_empty() { "none" } else { &names };
        Error::not_found(format!("Table '{}' not found. Available: {available}", clip(name, 60)))
    })
}

pub fn info(table: &Table) -> Value {
    json!({
        "name": table.name,
        "ref": table.area.to_string(),
        "headers": table.headers,
        "row_count": row_count(table),
        "has_totals": table.has_totals,
    })
}

pub fn data(source: &mut Source, table: &Table, row_index: Option<i64>) -> Result<String> {
    let width = table.area.length(Axis::Columns) as usize;
    if table.headers.len() != width || HashSet::<&String>::from_iter(&table.headers).len() != width {
        return Err(damaged(format!("the table {} does not have one name for each column", table.name)));
    }
    let Some(index) = row_index else {
        let Some(body) = table.body() else { return Ok("[]".into()) };
        body.check_size(MAX_CELLS)?;
        return Grid::read(source, &table.sheet, body)?.list(body, Some(&table.headers));
    };
    let count = i64::from(row_count(table));
    let Some(body) = table.body().filter(|_| (0..count).contains(&index)) else {
        return Err(Error::invalid(format!("Row index {index} out of range (0-{})", count - 1)));
    };
    let row = body.first.row + index as u32;
    let area = body.with_span(Axis::Rows, (row, row));
    let mut json = Vec::new();
    Grid::read(source, &table.sheet, area)?.write_rows(area, Some(&table.headers), &mut json)?;
    String::from_utf8(json).map_err(Error::internal)
}

fn row_count(table: &Table) -> u32 {
    table.body().map_or(0, |body| body.length(Axis::Rows))
}
