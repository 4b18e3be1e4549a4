//! Workbooks: a table for each sheet.

mod book;
mod compute;
mod inputs;
mod value;

use std::collections::BTreeSet;

use anydoc::Format;
use book::{Book, Cell, Position, Sheet};
use calamine::Data;
use pegboard_api::Result;

use crate::converted::{Converted, Request};
use crate::markdown::{self, escape, one_line};
use crate::refusal::too_large;

const MAX_TABLE_CELLS: usize = 20_000_000;
const MAX_NAMED_CELLS: usize = 10;

type Row<'a> = [(&'a Position, &'a Cell)];

pub fn convert(file: &[u8], format: Format, request: &Request) -> Result<Converted> {
    let mut book = book::read(file, format, request.compute_formulas)?;
    let mut warnings = Vec::from_iter(drop_stale_results(&mut book, request.compute_formulas));
    let computed_count = if request.compute_formulas { compute::missing_results(&mut book) } else { 0 };
    warnings.extend(name_missing_results(&book, request.compute_formulas));
    if computed_count > 0 {
        warnings.push(format!(
            "Pegboard calculated {computed_count} of the values. A spreadsheet program may give other results."
        ));
    }

    let mut blocks = Vec::from_iter(warnings.iter().map(|text| markdown::warning(&escape(text))));
    let mut row_count = 0;
    for sheet in &book.sheets {
        blocks.push(format!("## Sheet: {}", escape(&one_line(&sheet.name))));
        if sheet.is_hidden {
            blocks.push("(hidden sheet)".into());
        }
        blocks.extend(content(sheet)?);
        if request.include_formulas {
            blocks.extend(formulas(sheet));
        }
        row_count += sheet.cells.last_key_value().map_or(0, |((row, _), _)| u64::from(*row) + 1);
    }
    Ok(Converted {
        markdown: markdown::document(&blocks),
        counts: format!("{} sheets, {row_count} rows", book.sheets.len()),
        pages: book.sheets.len().to_string(),
        warnings,
    })
}

/// A library that cannot calculate stores no result, or 0, or keeps the old one. Gives a warning if old ones stay.
fn drop_stale_results(book: &mut Book, will_compute: bool) -> Option<String> {
    if !book.is_stale {
        return None;
    }
    let cells = book.sheets.iter_mut().flat_map(|sheet| sheet.cells.values_mut());
    let formulas = Vec::from_iter(cells.filter(|cell| cell.formula.is_some()));
    let is_placeholder = |value: &Data| match value {
        Data::DateTime(moment) => moment.as_f64() == 0.0,
        other => matches!(other, Data::Empty | Data::Int(0) | Data::Float(0.0)),
    };
    if !will_compute && !formulas.iter().all(|cell| is_placeholder(&cell.value)) {
        return Some(
            "The stored results of formulas may be out of date. \
             convert.excel(compute_formulas=True) calculates them."
                .into(),
        );
    }
    for cell in formulas {
        cell.value = Data::Empty;
    }
    None
}

fn name_missing_results(book: &Book, has_computed: bool) -> Option<String> {
    let mut named = Vec::new();
    let mut count = 0;
    for sheet in &book.sheets {
        for (position, _) in sheet.cells.iter().filter(|(_, cell)| cell.lacks_result()) {
            count += 1;
            if count <= MAX_NAMED_CELLS {
                named.push(format!("{}!{}", one_line(&sheet.name), value::address(*position)));
            }
        }
    }
    let mut cells = named.join(", ");
    if count > named.len() {
        cells.push_str(&format!(" and {} more", count - named.len()));
    }
    match (count, has_computed) {
        (0, _) => None,
        (_, true) => Some(format!(
            "No result could be calculated for {cells}. Open and save the file in a spreadsheet program."
        )),
        (_, false) => Some(format!(
            "No result is stored for {cells}. convert.excel(compute_formulas=True) calculates formulas."
        )),
    }
}

/// The titles above the header, and the table. Empty columns are left out, and a run of empty rows becomes one.
fn content(sheet: &Sheet) -> Result<Vec<String>> {
    if sheet.cells.is_empty() {
        return Ok(vec![if sheet.is_chart { "(chart)" } else { "(empty sheet)" }.into()]);
    }
    let cells = Vec::from_iter(&sheet.cells);
    let rows = Vec::from_iter(cells.chunk_by(|(left, _), (right, _)| left.0 == right.0));
    let (titles, rows) = rows.split_at(title_count(&rows));
    let columns = BTreeSet::from_iter(rows.iter().copied().flatten().map(|((_, column), _)| *column));
    if rows.len().saturating_mul(columns.len()) > MAX_TABLE_CELLS {
        return Err(too_large(format!("the table of sheet {} would have over 20,000,000 cells", sheet.name)));
    }

    let mut table = String::new();
    let mut next_row = None;
    for row in rows {
        let (number, _) = *row[0].0;
        if next_row.is_some_and(|next| number > next) {
            markdown::push_row(&mut table, columns.iter().map(|_| ""));
        }
        let texts = columns.iter().map(|column| sheet.cells.get(&(number, *column)).map(value::text));
        markdown::push_row(&mut table, texts.map(Option::unwrap_or_default));
        if next_row.is_none() {
            markdown::push_header_rule(&mut table, columns.len());
        }
        next_row = Some(number.saturating_add(1));
    }
    table.pop();
    let mut blocks = Vec::from_iter(titles.iter().map(|row| markdown::paragraph(&value::text(row[0].1))));
    blocks.push(table);
    Ok(blocks)
}

/// A title is alone in its row, above a row of several labels, and not to the right of the first of them.
fn title_count(rows: &[&Row<'_>]) -> usize {
    const MAX_TITLES: usize = 5;
    let count = rows.iter().take_while(|row| row.len() == 1).count();
    let Some(header) = rows.get(count).filter(|_| count <= MAX_TITLES) else { return 0 };
    let column_of = |row: &Row<'_>| row[0].0.1;
    let are_at_left = rows[..count].iter().all(|row| column_of(row) <= column_of(header));
    let is_set_apart = count > 0 && rows[count - 1][0].0.0 + 1 < header[0].0.0;
    let has_only_labels = header.iter().all(|(_, cell)| matches!(cell.value, Data::String(_)));
    if are_at_left && (is_set_apart || has_only_labels) { count } else { 0 }
}

fn formulas(sheet: &Sheet) -> Vec<String> {
    let mut lines = Vec::new();
    for (position, cell) in &sheet.cells {
        if let Some(formula) = &cell.formula {
            lines.push(format!("{}: ={formula}", value::address(*position)));
        }
    }
    if lines.is_empty() {
        return Vec::new();
    }
    vec!["**Formulas:**".into(), markdown::code_block("", &lines.join("\n"))]
}
