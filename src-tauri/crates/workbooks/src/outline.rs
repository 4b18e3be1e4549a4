//! What an .xlsx workbook says about itself: its sheets, names and tables.

use pegboard_api::text::clip;
use pegboard_api::{Error, Result};

use crate::address::{Area, Axis};
use crate::dates::Epoch;
use crate::package::Package;
use crate::xml::{Element, damaged, decode_text};

pub struct Outline {
    /// Usually `xl/workbook.xml`.
    pub part: String,
    pub root: Element,
    pub tabs: Vec<Tab>,
}

/// A sheet of cells, or one that is a chart.
pub struct Tab {
    pub name: String,
    pub part: String,
    pub kind: String,
}

pub struct Table {
    pub name: String,
    pub id: u32,
    pub sheet: String,
    pub area: Area,
    pub headers: Vec<String>,
    pub has_header: bool,
    pub has_totals: bool,
}

impl Outline {
    pub fn read(package: &mut Package) -> Result<Self> {
        let part = package.linked("", "officeDocument")?.ok_or_else(|| damaged("it has no workbook"))?.part;
        let root = package.xml(&part)?;
        let links = package.links(&part)?;
        let mut tabs = Vec::new();
        for sheet in root.items("sheets") {
            let id = sheet.string("id");
            // Old macro modules are listed as sheets, without a part.
            let link = links.iter().find(|link| link.id == id);
            let (part, kind) = link.map(|link| (link.part.clone(), link.kind.clone())).unwrap_or_default();
            tabs.push(Tab { name: sheet.string("name"), part, kind });
        }
        Ok(Self { part, root, tabs })
    }

    pub fn sheet_names(&self) -> Vec<String> {
        self.tabs.iter().map(|tab| tab.name.clone()).collect()
    }

    /// The sheet that the workbook opens at, or its first with cells if that one is a chart.
    pub fn active(&self) -> Option<&str> {
        let index = self.root.items("bookViews").next().and_then(|view| view.number("activeTab"));
        let mut candidates = self.tabs.get(index.unwrap_or(0) as usize).into_iter().chain(&self.tabs);
        candidates.find(|tab| tab.has_cells()).map(|tab| tab.name.as_str())
    }

    pub fn epoch(&self) -> Epoch {
        Epoch { is_1904: self.root.child("workbookPr").is_some_and(|settings| settings.is_on("date1904")) }
    }

    /// XlsxWriter stores 0 as every formula's result, and asks in this way for them to be calculated.
    pub fn has_placeholder_results(&self) -> bool {
        let settings = self.root.child("calcPr");
        settings.is_some_and(|it| it.is_on("fullCalcOnLoad") && it.number("calcId") == Some(124_519))
    }

    pub fn tables(&self, package: &mut Package) -> Result<Vec<Table>> {
        let mut tables = Vec::new();
        for tab in self.tabs.iter().filter(|tab| tab.has_cells()) {
            for link in package.links(&tab.part)?.iter().filter(|link| link.kind == "table") {
                tables.push(Table::read(&package.xml(&link.part)?, &tab.name)?);
            }
        }
        Ok(tables)
    }
}

impl Tab {
    pub fn has_cells(&self) -> bool {
        self.kind == "worksheet"
    }
}

impl Table {
    pub fn read(root: &Element, sheet: &str) -> Result<Self> {
        Ok(Self {
            name: root.get("displayName").or(root.get("name")).unwrap_or_default().into(),
            id: root.number("id").unwrap_or(0),
            sheet: sheet.into(),
            area: Area::parse(&root.string("ref"))?,
            headers: root.items("tableColumns").map(|column| decode_text(&column.string("name"))).collect(),
            has_header: root.number("headerRowCount") != Some(0),
            has_totals: root.number("totalsRowCount").unwrap_or(0) > 0,
        })
    }

    /// The cells between the header and the totals, if there are any.
    pub fn body(&self) -> Option<Area> {
        let first = self.area.first.row + u32::from(self.has_header);
        let last = self.area.last.row - u32::from(self.has_totals);
        (first <= last).then(|| self.area.with_span(Axis::Rows, (first, last)))
    }
}

/// Excel ignores case in the names of sheets, tables and ranges.
pub fn same_name(one: &str, other: &str) -> bool {
    one == other || one.to_lowercase() == other.to_lowercase()
}

/// The place in `names` of the sheet that was asked for.
pub fn find_sheet(names: &[String], wanted: Option<&str>) -> Result<usize> {
    let wanted = wanted.ok_or_else(|| Error::invalid("It has no sheet of cells"))?;
    names.iter().position(|name| same_name(name, wanted)).ok_or_else(|| {
        Error::not_found(format!("Sheet '{}' not found. Available: {}", clip(wanted, 60), names.join(", ")))
    })
}

pub fn no_cells(sheet: &str) -> Error {
    Error::invalid(format!("'{sheet}' is a chart or a macro, not a sheet of cells"))
}
