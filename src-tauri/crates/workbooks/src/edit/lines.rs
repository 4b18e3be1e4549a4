//! Inserts and deletes rows and columns, and takes along every part of the workbook that names cells.

use std::collections::{BTreeSet, HashSet};

use pegboard_api::Result;

use super::book::Book;
use super::mover::Mover;
use super::refusal;
use super::sheet::{Cells, Sheet};
use super::shift::Shift;
use super::stale::{self, Change};
use super::write::counted;
use crate::address::{Axis, column_letters};
use crate::outline::{Table, same_name};
use crate::package::Package;

/// The kinds of part that may name cells, in ways that `Mover` knows.
const MOVED_PARTS: &[&str] = &[
    "chart",
    "chartEx",
    "chartUserShapes",
    "comments",
    "ctrlProp",
    "drawing",
    "pivotTable",
    "table",
    "threadedComment",
    "vmlDrawing",
];
/// The kinds of part that a sheet may link to, and that name no cells.
const FIXED_PARTS: &[&str] = &[
    "control",
    "customProperty",
    "hyperlink",
    "image",
    "oleObject",
    "package",
    "printerSettings",
    "slicer",
    "timeline",
];

pub fn apply(book: &mut Book, index: usize, shift: Shift) -> Result<String> {
    if let Some(tab) = book.outline.tabs.iter().find(|tab| tab.kind.to_lowercase().ends_with("macrosheet")) {
        return Err(refusal(format!("The references on the macro sheet '{}' cannot be moved", tab.name)));
    }
    for table in book.tables_on(index) {
        check_table(table, shift)?;
    }
    check_formulas(&book.sheets[index], shift)?;
    stale::forget_results(book, index, Change::Lines(shift))?;

    let target = book.sheets[index].name.clone();
    let order = book.outline.sheet_names();
    let mover_on =
        |sheet: &str| Mover { shift, target: &target, order: &order, is_on_target: sheet == target };
    for sheet in &mut book.sheets {
        let mover = mover_on(&sheet.name);
        move_formulas(sheet, &mover)?;
        let before = sheet.root.clone();
        mover.visit(&mut sheet.root)?;
        sheet.is_changed |= sheet.root != before;
    }
    move_cells(&mut book.sheets[index], shift)?;
    let mut seen = HashSet::new();
    for tab in book.outline.tabs.iter().filter(|tab| !tab.part.is_empty()) {
        move_parts(&mut book.package, &tab.part, &mover_on(&tab.name), &mut seen)?;
    }
    move_pivot_sources(book, &mover_on(""))?;
    if let Some(names) = book.outline.root.child_mut("definedNames") {
        for definition in names.elements_mut() {
            definition.set_text(&mover_on("").name(&definition.string("name"), &definition.text())?);
        }
    }
    book.ask_for_calculation()?;
    Ok(sentence(shift))
}

fn sentence(shift: Shift) -> String {
    let noun = shift.axis.noun();
    let amount = counted(shift.count as usize, noun);
    let place = if shift.axis == Axis::Rows { shift.at.to_string() } else { column_letters(shift.at) };
    match shift.inserts {
        true => format!("Inserted {amount} at {noun} {place}"),
        false => format!("Deleted {amount} starting at {noun} {place}"),
    }
}

fn check_table(table: &Table, shift: Shift) -> Result<()> {
    let is_lost = |row: u32| shift.line(row).is_none();
    let loss = match shift.axis {
        _ if shift.area(table.area).is_none() => "remove",
        Axis::Columns if shift.cuts(table.area) => "change the columns of",
        Axis::Rows if table.has_header && is_lost(table.area.first.row) => "remove the header of",
        Axis::Rows if table.has_totals && is_lost(table.area.last.row) => "remove the totals of",
        Axis::Rows if table.body().is_some_and(|body| shift.area(body).is_none()) => "remove every row of",
        _ => return Ok(()),
    };
    Err(refusal(format!("That would {loss} the table {} in {}", table.name, table.area)))
}

fn check_formulas(sheet: &Sheet, shift: Shift) -> Result<()> {
    for formula in &sheet.formulas {
        if formula.is_data_table {
            return Err(refusal(format!("The what-if table in {} cannot be moved", formula.area)));
        }
        if shift.cuts(formula.area) && shift.area(formula.area).is_some() {
            return Err(refusal(format!("That would split the array formula in {}", formula.area)));
        }
    }
    Ok(())
}

fn move_formulas(sheet: &mut Sheet, mover: &Mover) -> Result<()> {
    for row in BTreeSet::from_iter(sheet.formulas.iter().map(|formula| formula.area.first.row)) {
        let before = sheet.cells(row)?;
        let mut cells = before.clone();
        for formula in cells.values_mut().filter_map(|cell| cell.child_mut("f")) {
            mover.visit(formula)?;
        }
        if cells != before {
            sheet.set_cells(row, cells);
        }
    }
    Ok(())
}

fn move_cells(sheet: &mut Sheet, shift: Shift) -> Result<()> {
    let check_loss = |lost: &Cells| match shift.inserts && lost.values().any(|cell| !cell.children.is_empty())
    {
        true => Err(refusal("That would push cells off the sheet")),
        false => Ok(()),
    };
    sheet.is_changed = true;
    let mut numbers = Vec::from_iter(sheet.rows.keys().copied());
    if shift.axis == Axis::Columns {
        for row in numbers {
            let (kept, lost): (Cells, Cells) =
                sheet.cells(row)?.into_iter().partition(|(column, _)| shift.line(*column).is_some());
            check_loss(&lost)?;
            let moved = kept.into_iter().filter_map(|(column, cell)| Some((shift.line(column)?, cell)));
            sheet.set_cells(row, moved.collect());
        }
        return Ok(());
    }
    numbers.retain(|row| *row >= shift.at);
    // Each row must find its new place vacated.
    if shift.inserts {
        numbers.reverse();
    }
    for row in numbers {
        let cells = sheet.cells(row)?;
        match sheet.rows.remove(&row).zip(shift.line(row)) {
            Some((element, new_row)) => {
                sheet.rows.insert(new_row, element);
                sheet.set_cells(new_row, cells);
            }
            None => check_loss(&cells)?,
        }
    }
    Ok(())
}

/// A part that two others link to must move only once, so `seen` has those that did.
fn move_parts(package: &mut Package, sheet: &str, mover: &Mover, seen: &mut HashSet<String>) -> Result<()> {
    let mut links = package.links(sheet)?;
    let is_known = |kind: &str| MOVED_PARTS.contains(&kind) || FIXED_PARTS.contains(&kind);
    if let Some(unknown) = links.iter().find(|link| mover.is_on_target && !is_known(&link.kind)) {
        return Err(refusal(format!(
            "The sheet has a {} ({}), which cannot be moved",
            unknown.kind, unknown.part
        )));
    }
    while let Some(link) = links.pop() {
        if !MOVED_PARTS.contains(&link.kind.as_str()) || !seen.insert(link.part.clone()) {
            continue;
        }
        let before = package.xml(&link.part)?;
        let mut root = before.clone();
        mover.visit(&mut root)?;
        if root != before {
            package.put(&link.part, &root);
        }
        links.extend(package.links(&link.part)?);
    }
    Ok(())
}

fn move_pivot_sources(book: &mut Book, mover: &Mover) -> Result<()> {
    for link in
        book.package.links(&book.outline.part)?.iter().filter(|link| link.kind == "pivotCacheDefinition")
    {
        let mut root = book.package.xml(&link.part)?;
        let Some(origin) = root.child_mut("cacheSource") else { continue };
        if origin.child("consolidation").is_some() {
            return Err(refusal("The ranges that a pivot table consolidates cannot be moved"));
        }
        let Some(source) = origin.child_mut("worksheetSource") else { continue };
        // A source with an id is in another workbook.
        if same_name(&source.string("sheet"), mover.target) && source.get("id").is_none() {
            mover.pivot_source(source)?;
            book.package.put(&link.part, &root);
        }
    }
    Ok(())
}
