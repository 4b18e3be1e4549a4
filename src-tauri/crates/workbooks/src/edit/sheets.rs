//! New workbooks and new sheets.

use pegboard_api::text::clip;
use pegboard_api::{Error, Result};

use super::book::Book;
use crate::outline::same_name;
use crate::package::{LINK_NAMESPACE, MAIN_NAMESPACE};
use crate::xml::{Element, damaged};

const MAX_NEW_SHEETS: usize = 255;

pub fn create(names: &[String]) -> Result<Vec<u8>> {
    if !(1..=MAX_NEW_SHEETS).contains(&names.len()) {
        return Err(Error::invalid(format!("A new workbook has 1 to {MAX_NEW_SHEETS} sheets")));
    }
    let mut workbook = umya_spreadsheet::new_file_empty_worksheet();
    for (index, name) in names.iter().enumerate() {
        check_name(name, &names[..index])?;
        workbook.new_sheet(name).map_err(|error| Error::invalid(error.to_string()))?;
    }
    workbook.set_active_sheet(0);
    let mut file = Vec::new();
    umya_spreadsheet::writer::xlsx::write_writer(&workbook, &mut file).map_err(Error::internal)?;
    Ok(file)
}

pub fn add(book: &mut Book, name: &str) -> Result<String> {
    check_name(name, &book.outline.sheet_names())?;
    let empty = Element::parse(&format!(r#"<worksheet xmlns="{MAIN_NAMESPACE}"><sheetData/></worksheet>"#))?;
    let link = book.package.add(&book.outline.part, "worksheet", "xl/worksheets/sheet", &empty)?;
    let list = book.outline.root.child_mut("sheets").ok_or_else(|| damaged("it lists no sheets"))?;
    let last_id = list.elements().filter_map(|sheet| sheet.number("sheetId")).max().unwrap_or(0);
    let entry = list.make("sheet").with("name", name).with("sheetId", u64::from(last_id) + 1);
    list.push(entry.with("xmlns:r", LINK_NAMESPACE).with("r:id", link));
    book.keep_outline();
    Ok(format!("Created sheet: {name}"))
}

fn check_name(name: &str, taken: &[String]) -> Result<()> {
    let is_valid = (1..=31).contains(&name.encode_utf16().count())
        && !name.contains(|letter: char| letter.is_control() || "[]:*?/\\\u{fffe}\u{ffff}".contains(letter))
        && name.trim_matches('\'') == name;
    if !is_valid {
        return Err(Error::invalid(format!("'{}' cannot name a sheet", clip(name, 60)))
            .hint("A name has 1 to 31 characters, none of [ ] : * ? / \\, and no ' at either end."));
    }
    if taken.iter().any(|other| same_name(other, name)) {
        return Err(Error::invalid(format!("Sheet '{name}' already exists")));
    }
    Ok(())
}
