//! Puts new content into a block of cells, unless that would break something on the sheet.

use pegboard_api::Result;

use super::book::Book;
use super::refusal;
use super::sheet::clear_value;
use super::stale::{self, Change};
use crate::address::{Area, Axis, Cell};
use crate::outline::Table;
use crate::xml::Element;

pub const MAX_CELLS: u64 = 2_000_000;

/// Calls `fill` with each cell of `area`, and with its element, which it may change.
pub fn fill(
    book: &mut Book,
    index: usize,
    area: Area,
    mut fill: impl FnMut(Cell, &mut Element) -> Result<()>,
) -> Result<()> {
    area.check_size(MAX_CELLS)?;
    check_arrays(book, index, area)?;
    stale::forget_results(book, index, Change::Cells(area))?;
    let sheet = &mut book.sheets[index];
    let merges = Vec::from_iter(sheet.merges()?.into_iter().filter(|merge| merge.overlaps(area)));
    for row in area.first.row..=area.last.row {
        let line = area.with_span(Axis::Rows, (row, row));
        let merges_here = Vec::from_iter(merges.iter().filter(|merge| merge.overlaps(line)));
        let mut cells = sheet.cells(row)?;
        for column in area.first.column..=area.last.column {
            let cell = Cell { row, column };
            let before = cells.get(&column).cloned().unwrap_or_else(|| sheet.new_cell(cell));
            let mut element = before.clone();
            fill(cell, &mut element)?;
            if element == before {
                continue;
            }
            let hiding = merges_here.iter().find(|merge| merge.contains(cell) && merge.first != cell);
            if let Some(merge) = hiding.filter(|_| !element.children.is_empty()) {
                return Err(refusal(format!(
                    "{cell} is in the merged cells {merge}, which show only {}",
                    merge.first
                )));
            }
            cells.insert(column, element);
        }
        sheet.set_cells(row, cells);
    }
    sheet.grow_to(area);
    book.ask_for_calculation()
}

/// Keeps only the cell's format.
pub fn clear(cell: &mut Element) {
    clear_value(cell);
    cell.children.clear();
    cell.unset("cm");
}

pub fn push_text(cell: &mut Element, name: &str, text: &str) {
    let mut child = cell.make(name);
    child.set_text(text);
    cell.push(child);
}

/// The header cells in `area`, each with its table and its text. Excel calls a file damaged if they differ from the table's.
pub fn headers_in<'a>(book: &'a Book, index: usize, area: Area) -> Vec<(Cell, &'a Table, &'a str)> {
    let mut found = Vec::new();
    for table in book.tables_on(index).filter(|table| table.has_header) {
        for (column, header) in (table.area.first.column..).zip(&table.headers) {
            let cell = Cell { row: table.area.first.row, column };
            if area.contains(cell) {
                found.push((cell, table, header.as_str()));
            }
        }
    }
    found
}

pub fn renames_column(cell: Cell, table: &Table) -> pegboard_api::Error {
    refusal(format!("{cell} is a header of the table {}, whose columns cannot be renamed", table.name))
}

fn check_arrays(book: &Book, index: usize, area: Area) -> Result<()> {
    let mut filled = book.sheets[index].formulas.iter().map(|formula| formula.area);
    match filled.find(|array| array.overlaps(area) && area.joined(*array) != area) {
        Some(array) => Err(refusal(format!("{area} holds only a part of the array formula in {array}"))),
        None => Ok(()),
    }
}
