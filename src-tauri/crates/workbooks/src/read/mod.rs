//! Answers questions about a workbook, as JSON text.

mod grid;
mod search;
mod source;
mod tables;
mod value;

use std::collections::HashMap;
use std::ops::ControlFlow;

use calamine::{Reader, SheetType, SheetVisible};
use grid::{Grid, MAX_CELLS};
use pegboard_api::{Error, Result};
use serde_json::{Map, Value, json};
pub use source::Source;
use source::only_in_xlsx;
pub use value::{Content, MAX_EXACT_INTEGER};

use crate::address::{Area, Cell};
use crate::formula::{self, Kind};
use crate::request::Query;

pub fn answer(file: &[u8], wanted: Option<&str>, query: Query) -> Result<String> {
    let source = &mut Source::open(file)?;
    // A question about the whole workbook needs no sheet, so a missing one is not an error yet.
    let sheet = source.sheet(wanted);
    let value = match query {
        Query::Cells { start, end } => return cells(source, &sheet?, start, end),
        Query::Search { pattern, regex, first_only } => {
            return search::search(source, &sheet?, &search::compile(&pattern, regex)?, first_only);
        }
        Query::TableData { name, row } => {
            let table = tables::find(source, wanted, &name)?;
            return tables::data(source, &table, row);
        }
        Query::TableInfo { name } => tables::info(&tables::find(source, wanted, &name)?),
        Query::Tables => tables::list(source, &sheet?)?,
        Query::Info { include_ranges } => info(source, include_ranges)?,
        Query::Sheets => sheets(source),
        Query::NamedRanges => named_ranges(source),
        Query::UsedRange => used_range(source, &sheet?)?.into(),
        Query::Hyperlinks => hyperlinks(source, &sheet?)?,
        Query::MergedCells => {
            let merges = source.merges(&sheet?)?.ok_or_else(|| only_in_xlsx("Merged cells"))?;
            merges.iter().map(Area::to_string).collect()
        }
        Query::Formulas => {
            let describe = |(cell, text): (Cell, String)| json!({"cell": cell.to_string(), "formula": format!("={text}")});
            source.formulas(&sheet?)?.into_iter().map(describe).collect()
        }
    };
    Ok(value.to_string())
}

fn cells(source: &mut Source, sheet: &str, start: Cell, end: Option<Cell>) -> Result<String> {
    let is_before_start = |cell: Cell| cell.row < start.row || cell.column < start.column;
    if let Some(end) = end {
        if is_before_start(end) {
            return Err(Error::invalid(format!("end_cell {end} is above or left of start_cell {start}")));
        }
        let area = Area::between(start, end);
        area.check_size(MAX_CELLS)
            .map_err(|error| error.hint("Leave end_cell out to read to the data's end."))?;
        return Grid::read(source, sheet, area)?.list(area, None);
    }
    let grid = Grid::read(source, sheet, Area::between(start, Area::SHEET.last))?;
    match grid.used {
        Some(used) if !is_before_start(used.last) => grid.list(Area::between(start, used.last), None),
        _ => Ok("[]".into()),
    }
}

fn used_range(source: &mut Source, sheet: &str) -> Result<String> {
    let mut used = source.merges(sheet)?.into_iter().flatten().reduce(Area::joined);
    source.scan(sheet, |cell, _| {
        used = Some(used.unwrap_or(Area::of(cell)).joined(Area::of(cell)));
        ControlFlow::Continue(())
    })?;
    Ok(used.map_or_else(|| "A1:A1".into(), |used| format!("{}:{}", used.first, used.last)))
}

fn info(source: &mut Source, include_ranges: bool) -> Result<Value> {
    let mut info = json!({"sheets": source.sheets.sheet_names()});
    if include_ranges {
        let mut ranges = Map::new();
        let all = source.sheets.sheets_metadata().to_vec();
        for sheet in all.into_iter().filter(|sheet| sheet.typ == SheetType::WorkSheet) {
            let range = used_range(source, &sheet.name)?;
            ranges.insert(sheet.name, range.into());
        }
        info["ranges"] = ranges.into();
    }
    Ok(info)
}

fn sheets(source: &Source) -> Value {
    let described = source.sheets.sheets_metadata().iter().map(|sheet| {
        let state = match sheet.visible {
            SheetVisible::Visible => "visible",
            SheetVisible::Hidden => "hidden",
            SheetVisible::VeryHidden => "veryHidden",
        };
        json!({"name": sheet.name, "state": state})
    });
    described.collect()
}

/// Print areas and filters are stored as names too, and are left out.
fn named_ranges(source: &Source) -> Value {
    let Some(outline) = &source.outline else {
        return source.sheets.defined_names().iter().map(|(name, value)| named_range(name, value)).collect();
    };
    let mut names = Vec::new();
    for definition in outline.root.items("definedNames").filter(|it| !it.string("name").starts_with("_xl")) {
        let mut described = named_range(&definition.string("name"), &definition.text());
        if let Some(tab) =
            definition.number("localSheetId").and_then(|index| outline.tabs.get(index as usize))
        {
            described["sheet"] = tab.name.as_str().into();
        }
        names.push(described);
    }
    names.into()
}

fn named_range(name: &str, value: &str) -> Value {
    let pieces = Vec::from_iter(formula::tokens(value).filter(|token| token.text != ","));
    let is_ranges = pieces.iter().all(|token| matches!(token.kind, Kind::Reference { .. }));
    let destinations = Vec::from_iter(pieces.iter().filter(|_| is_ranges).map(|token| token.text));
    json!({"name": name, "value": value, "destinations": destinations})
}

fn hyperlinks(source: &mut Source, sheet: &str) -> Result<Value> {
    let mut links = source.hyperlinks(sheet)?;
    links.sort_by_key(|(area, _)| area.first);
    let mut shown: HashMap<_, _> = links.iter().map(|(area, _)| (area.first, String::new())).collect();
    source.scan(sheet, |cell, content| {
        if let Some(text) = shown.get_mut(&cell) {
            *text = content.text().into();
        }
        ControlFlow::Continue(())
    })?;
    let described = links
        .iter()
        .map(|(area, target)| json!({"cell": area.to_string(), "target": target, "display": shown.get(&area.first)}));
    Ok(described.collect())
}
