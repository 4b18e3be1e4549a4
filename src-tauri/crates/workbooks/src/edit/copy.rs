//! Copies cells with their formats. References in their formulas move as they do in Excel.

use std::collections::BTreeMap;

use pegboard_api::Result;

use super::book::Book;
use super::sheet::clear_value;
use super::{cells, refusal};
use crate::address::{Area, Cell};
use crate::formula;

/// Each number is a place in `book.sheets`.
pub fn copy(book: &mut Book, (from, source): (usize, Area), (to, start): (usize, Cell)) -> Result<String> {
    source.check_size(cells::MAX_CELLS)?;
    let (rows, columns) = source.first.distance_to(start);
    let target = Area::between(start, source.last.moved(rows, columns)?);
    if let Some((cell, table, _)) = cells::headers_in(book, to, target).first() {
        return Err(cells::renames_column(*cell, table));
    }
    let sheet = &book.sheets[from];
    let mut arrays = sheet.formulas.iter().filter(|formula| formula.is_array || formula.is_data_table);
    if let Some(array) = arrays.find(|array| array.area.overlaps(source)) {
        return Err(refusal(format!("The array formula in {} cannot be copied", array.area)));
    }
    // All of the source is read first, since the target may overlap it.
    let mut originals = BTreeMap::new();
    for row in source.first.row..=source.last.row {
        let mut cells = sheet.cells(row)?;
        cells.retain(|column, _| source.contains(Cell { row, column: *column }));
        originals.extend(cells.into_iter().map(|(column, element)| (Cell { row, column }, element)));
    }
    cells::fill(book, to, target, |cell, element| {
        let Some(original) = originals.remove(&cell.moved(-rows, -columns)?) else {
            cells::clear(element);
            return Ok(());
        };
        *element = original.with_prefix_of(element);
        if let Some(formula) = element.child_mut("f") {
            formula.set_text(&formula::copied(&formula.text(), (rows, columns))?);
            clear_value(element);
        }
        Ok(())
    })?;
    Ok(format!("Copied {source} to {target}"))
}
