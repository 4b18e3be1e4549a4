//! New workbooks and new sheets.

use pegboard_api::text::clip;
use pegboard_api::{Error, Result};

use crate::outline::{Outline, same_name};
use crate::package::{LINK_NAMESPACE, MAIN_NAMESPACE, Package, bare_workbook};
use crate::xml::{Element, damaged};

const MAX_NEW_SHEETS: usize = 255;

pub fn create(names: &[String]) -> Result<Vec<u8>> {
    if !(1..=MAX_NEW_SHEETS).contains(&names.len()) {
        return Err(Error::invalid(format!("A new workbook has 1 to {MAX_NEW_SHEETS} sheets")));
    }
    let bare = bare_workbook()?;
    let mut package = Package::open(&bare)?;
    let mut outline = Outline::read(&mut package)?;
    for name in names {
        add(&mut package, &mut outline, name)?;
    }
    package.save()
}

pub fn add(package: &mut Package, outline: &mut Outline, name: &str) -> Result<String> {
    let list = outline.root.child_mut("sheets").ok_or_else(|| damaged("it lists no sheets"))?;
    check_name(name, &Vec::from_iter(list.elements().map(|sheet| sheet.string("name"))))?;
    let empty =
        format!(r#"<worksheet xmlns="{MAIN_NAMESPACE}"><dimension ref="A1"/><sheetData/></worksheet>"#);
    let link = package.add(&outline.part, "worksheet", "xl/worksheets/sheet", &Element::parse(&empty)?)?;
    let last_id = list.elements().filter_map(|sheet| sheet.number("sheetId")).max().unwrap_or(0);
    let entry = list.make("sheet").with("name", name).with("sheetId", u64::from(last_id) + 1);
    list.push(entry.with("xmlns:r", LINK_NAMESPACE).with("r:id", link));
    package.put(&outline.part, &outline.root);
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
