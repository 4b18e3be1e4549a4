//! Makes a range into a table.

use std::collections::HashSet;
use std::ops::ControlFlow;

use pegboard_api::text::clip;
use pegboard_api::{Error, Result};
use regex::Regex;

use super::book::Book;
use super::refusal;
use crate::address::{Area, Axis, Cell};
use crate::formula::{Reference, stored_area};
use crate::outline::same_name;
use crate::package::{LINK_NAMESPACE, MAIN_NAMESPACE, first_free};
use crate::read::{Content, Source};
use crate::xml::{Element, encode_text};

pub fn create(
    book: &mut Book,
    file: &[u8],
    index: usize,
    area: Area,
    name: Option<String>,
) -> Result<String> {
    let name =
        name.unwrap_or_else(|| first_free(|number| format!("Table{number}"), |name| is_taken(book, name)));
    check_name(book, &name)?;
    check_room(book, index, area)?;
    let headers = headers(file, &book.sheets[index].name, area)?;

    let id = book.tables.iter().map(|table| u64::from(table.id)).max().unwrap_or(0) + 1;
    let empty = Element::parse(&format!(r#"<table xmlns="{MAIN_NAMESPACE}"/>"#))?;
    let mut table = empty.with("id", id).with("name", &name).with("displayName", &name).with("ref", area);
    table.push(table.make("autoFilter").with("ref", area));
    let mut columns = table.make("tableColumns").with("count", headers.len());
    for (id, header) in (1..).zip(&headers) {
        // XML would turn a line break or a tab in an attribute into a space.
        let encoded = encode_text(header).replace('\n', "_x000a_").replace('\t', "_x0009_");
        columns.push(table.make("tableColumn").with("id", id).with("name", encoded));
    }
    table.push(columns);
    table.push(table.make("tableStyleInfo").with("name", "TableStyleMedium2").with("showRowStripes", 1));

    let sheet = &mut book.sheets[index];
    let link = book.package.add(&sheet.part, "table", "xl/tables/table", &table)?;
    let list = sheet.root.ensure("tableParts", &["extLst"])?;
    list.push_counted(list.make("tablePart").with("xmlns:r", LINK_NAMESPACE).with("r:id", link));
    sheet.is_changed = true;
    Ok(format!("Created table '{name}' from {area}"))
}

fn is_taken(book: &Book, name: &str) -> bool {
    book.tables.iter().any(|table| same_name(&table.name, name))
        || book.outline.root.items("definedNames").any(|other| same_name(&other.string("name"), name))
}

fn check_name(book: &Book, name: &str) -> Result<()> {
    let word = Regex::new(r"^[\p{L}_][\w.]*$").map_err(Error::internal)?;
    let r1c1_address = Regex::new(r"^(?i)(R\d*)?(C\d*)?$").map_err(Error::internal)?;
    if name.len() > 255
        || !word.is_match(name)
        || r1c1_address.is_match(name)
        || Reference::cell(name).is_some()
    {
        return Err(Error::invalid(format!("'{}' cannot name a table", clip(name, 60))).hint(
            "A name has letters, digits and _, starts with a letter, and is not an address such as T1.",
        ));
    }
    if is_taken(book, name) {
        return Err(Error::invalid(format!("A table or a range with the name {name} already exists")));
    }
    Ok(())
}

fn check_room(book: &Book, index: usize, area: Area) -> Result<()> {
    if area.length(Axis::Rows) < 2 {
        return Err(Error::invalid("A table needs a header row and at least one row below it"));
    }
    let sheet = &book.sheets[index];
    let header_row = area.with_span(Axis::Rows, (area.first.row, area.first.row));
    let mut obstacles = Vec::from_iter(book.tables_on(index).map(|table| (table.area, "the table")));
    obstacles.extend(sheet.merges()?.into_iter().map(|merge| (merge, "the merged cells")));
    if let Some(filter) = sheet.root.child("autoFilter") {
        obstacles.push((stored_area(&filter.string("ref"))?, "the filter"));
    }
    let unfit =
        sheet.formulas.iter().filter(|it| it.area.first != it.area.last || it.area.overlaps(header_row));
    obstacles.extend(unfit.map(|formula| (formula.area, "the formula")));
    match obstacles.iter().find(|(other, _)| other.overlaps(area)) {
        Some((other, what)) => Err(refusal(format!("A table in {area} cannot hold {what} in {other}"))),
        None => Ok(()),
    }
}

fn headers(file: &[u8], sheet: &str, area: Area) -> Result<Vec<String>> {
    let mut headers = vec![String::new(); area.length(Axis::Columns) as usize];
    Source::open(file)?.scan(sheet, |cell, content| {
        if cell.row > area.first.row {
            return ControlFlow::Break(());
        }
        if let (true, Content::Text(text)) = (area.contains(cell), content) {
            headers[(cell.column - area.first.column) as usize] = text.into();
        }
        ControlFlow::Continue(())
    })?;
    let mut seen = HashSet::new();
    for (column, header) in (area.first.column..).zip(&headers) {
        if header.is_empty() || header.chars().count() > 255 || !seen.insert(header.to_lowercase()) {
            let cell = Cell { row: area.first.row, column };
            return Err(Error::invalid(format!("{cell} cannot be a table's header"))
                .hint("Each header is a different text of up to 255 characters. Write them first."));
        }
    }
    Ok(headers)
}
