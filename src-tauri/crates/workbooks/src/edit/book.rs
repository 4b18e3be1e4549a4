//! A workbook, opened for an edit.

use pegboard_api::{Error, Result};

use super::sheet::Sheet;
use crate::outline::{Outline, Table, find_sheet, no_cells};
use crate::package::{MAIN_NAMESPACE, Package};
use crate::read::Source;

/// What comes after `calcPr` in a workbook.
const AFTER_CALCULATION: &[&str] = &[
    "oleSize",
    "customWorkbookViews",
    "pivotCaches",
    "smartTagPr",
    "smartTagTypes",
    "webPublishing",
    "fileRecoveryPr",
    "webPublishObjects",
    "extLst",
];

pub struct Book<'a> {
    pub package: Package<'a>,
    pub outline: Outline,
    /// The sheets of cells, in the order of their tabs.
    pub sheets: Vec<Sheet>,
    /// As they were before the edit.
    pub tables: Vec<Table>,
}

impl<'a> Book<'a> {
    pub fn open(file: &'a [u8]) -> Result<Self> {
        let unsupported =
            |why: &str| Error::invalid(why).hint("Save a copy as an ordinary .xlsx, and edit that.");
        let Some(outline) = Source::open(file)?.outline else {
            return Err(unsupported("An .xls, .xlsb or .ods workbook can be read, but not edited"));
        };
        let namespace = outline.root.get(outline.root.prefix().unwrap_or("xmlns"));
        if namespace.as_deref() != Some(MAIN_NAMESPACE) {
            return Err(unsupported("A Strict Open XML workbook can be read, but not edited"));
        }
        let mut package = Package::open(file)?;
        if package.linked("", "origin")?.is_some() {
            return Err(unsupported("An edit would break its digital signature"));
        }
        if package.linked(&outline.part, "revisionHeaders")?.is_some() {
            return Err(unsupported("An edit would break its history of tracked changes"));
        }
        let mut sheets = Vec::new();
        for tab in outline.tabs.iter().filter(|tab| tab.has_cells()) {
            sheets.push(Sheet::read(tab, package.xml(&tab.part)?)?);
        }
        let tables = outline.tables(&mut package)?;
        Ok(Self { package, outline, sheets, tables })
    }

    /// The place in `sheets` of the sheet that was asked for, or else of the active one.
    pub fn find(&self, wanted: Option<&str>) -> Result<usize> {
        let index = find_sheet(&self.outline.sheet_names(), wanted.or(self.outline.active()))?;
        let name = &self.outline.tabs[index].name;
        self.sheets.iter().position(|sheet| sheet.name == *name).ok_or_else(|| no_cells(name))
    }

    pub fn tables_on(&self, sheet: usize) -> impl Iterator<Item = &Table> {
        self.tables.iter().filter(move |table| table.sheet == self.sheets[sheet].name)
    }

    /// Has the next program that opens the workbook calculate its formulas.
    pub fn ask_for_calculation(&mut self) -> Result<()> {
        self.outline.root.ensure("calcPr", AFTER_CALCULATION)?.set("fullCalcOnLoad", 1);
        self.package.put(&self.outline.part, &self.outline.root);
        // This part lists the cells with formulas. Excel rebuilds a missing one, and calls a wrong one damaged.
        if let Some(chain) = self.package.linked(&self.outline.part, "calcChain")? {
            self.package.remove(&self.outline.part, &chain)?;
        }
        Ok(())
    }

    pub fn save(mut self) -> Result<Vec<u8>> {
        for sheet in self.sheets.into_iter().filter(|sheet| sheet.is_changed) {
            let part = sheet.part.clone();
            self.package.put(&part, &sheet.into_xml());
        }
        self.package.save()
    }
}
