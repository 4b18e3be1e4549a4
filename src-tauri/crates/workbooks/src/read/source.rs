//! A workbook of any format, opened for reading.

use std::collections::HashMap;
use std::io::Cursor;
use std::ops::ControlFlow;

use calamine::{
    Data, DataRef, Dimensions, Ods, Reader, SheetType, SheetVisible, Sheets, Xls, Xlsb, Xlsx,
    XlsxFormulaMetadata,
};
use pegboard_api::{Error, Result};

use super::value::Content;
use crate::address::{Area, Cell};
use crate::dates::Epoch;
use crate::formula::copied;
use crate::outline::{Outline, Table, find_sheet, no_cells};
use crate::package::{Package, encrypted};
use crate::xml::damaged;

/// How an .xls file starts, and an encrypted .xlsx.
const COMPOUND_FILE: &[u8] = b"\xD0\xCF\x11\xE0";

pub struct Source<'a> {
    pub sheets: Sheets<Cursor<&'a [u8]>>,
    /// Only an .xlsx has this.
    pub outline: Option<Outline>,
    file: &'a [u8],
}

impl<'a> Source<'a> {
    /// The content tells the format, whatever the file's name says.
    pub fn open(file: &'a [u8]) -> Result<Self> {
        let bytes = Cursor::new(file);
        if file.starts_with(COMPOUND_FILE) {
            if let Err(calamine::XlsxError::Password) = Xlsx::new(bytes.clone()) {
                return Err(encrypted());
            }
            return Ok(Self {
                sheets: Sheets::Xls(Xls::new(bytes).map_err(unreadable)?),
                outline: None,
                file,
            });
        }
        if !file.starts_with(b"PK") {
            return Err(not_a_workbook());
        }
        let mut package = Package::open(file)?;
        let mut outline = None;
        let sheets = if package.has("xl/workbook.bin") {
            Sheets::Xlsb(Xlsb::new(bytes).map_err(unreadable)?)
        } else if package.has("META-INF/manifest.xml") {
            // Newer versions of LibreOffice encrypt the whole document as one part.
            if package.has("encrypted-package") {
                return Err(encrypted());
            }
            Sheets::Ods(Ods::new(bytes).map_err(unreadable)?)
        } else {
            let found = Outline::read(&mut package)?;
            if found.root.name() != "workbook" {
                return Err(not_a_workbook());
            }
            outline = Some(found);
            Sheets::Xlsx(Xlsx::new(bytes).map_err(unreadable)?)
        };
        Ok(Self { sheets, outline, file })
    }

    /// The name, as the workbook spells it, of the sheet that was asked for or else of the active one.
    pub fn sheet(&self, wanted: Option<&str>) -> Result<String> {
        let all = self.sheets.sheets_metadata();
        let first_shown =
            all.iter().find(|it| it.typ == SheetType::WorkSheet && it.visible == SheetVisible::Visible);
        let active = self.outline.as_ref().and_then(Outline::active);
        let wanted = wanted.or(active).or(first_shown.map(|sheet| sheet.name.as_str()));
        let found = &all[find_sheet(&self.sheets.sheet_names(), wanted)?];
        if found.typ == SheetType::WorkSheet { Ok(found.name.clone()) } else { Err(no_cells(&found.name)) }
    }

    /// Visits the cells that hold something, row by row, until `visit` breaks off.
    pub fn scan(
        &mut self,
        sheet: &str,
        mut visit: impl FnMut(Cell, Content) -> ControlFlow<()>,
    ) -> Result<()> {
        let epoch = self.epoch();
        let mut visit_filled = |position, content: Option<Content>| match content {
            Some(content) => visit(cell_at(position), content).is_break(),
            None => false,
        };
        let Sheets::Xlsx(workbook) = &mut self.sheets else {
            let range = self.sheets.worksheet_range(sheet).map_err(unreadable)?;
            let (top, left) = range.start().unwrap_or_default();
            for (row, column, data) in range.used_cells() {
                if visit_filled((top + row as u32, left + column as u32), Content::of(&borrow(data), epoch)) {
                    break;
                }
            }
            return Ok(());
        };
        let has_placeholders = self.outline.as_ref().is_some_and(Outline::has_placeholder_results);
        let mut cells = workbook.worksheet_cells_reader(sheet).map_err(unreadable)?;
        while let Some(cell) = cells.next_cell_with_formula().map_err(unreadable)? {
            let is_placeholder = has_placeholders && cell.value == DataRef::Float(0.0);
            let content = match &cell.formula {
                Some(formula) if is_placeholder || cell.value == DataRef::Empty => {
                    Some(Content::Uncalculated(formula))
                }
                _ => Content::of(&cell.value, epoch),
            };
            if visit_filled(cell.pos, content) {
                break;
            }
        }
        Ok(())
    }

    /// Each without its `=`.
    pub fn formulas(&mut self, sheet: &str) -> Result<Vec<(Cell, String)>> {
        if let Sheets::Xlsx(workbook) = &mut self.sheets {
            return xlsx_formulas(workbook, sheet);
        }
        let mut found = Vec::new();
        let range = self.sheets.worksheet_formula(sheet).map_err(unreadable)?;
        let (top, left) = range.start().unwrap_or_default();
        for (row, column, formula) in range.used_cells() {
            let plain = formula.strip_prefix("of:=").unwrap_or(formula);
            found.push((cell_at((top + row as u32, left + column as u32)), plain.into()));
        }
        Ok(found)
    }

    /// None for an .ods, of which calamine does not tell them.
    pub fn merges(&mut self, sheet: &str) -> Result<Option<Vec<Area>>> {
        let merges = match &mut self.sheets {
            Sheets::Xlsx(workbook) => workbook.merge_cells_by_sheet_name(sheet).map_err(unreadable)?,
            Sheets::Xlsb(workbook) => workbook.merge_cells_by_sheet_name(sheet).map_err(unreadable)?,
            Sheets::Xls(workbook) => workbook.merge_cells_by_sheet_name(sheet).map_err(unreadable)?,
            Sheets::Ods(_) => return Ok(None),
        };
        Ok(Some(merges.into_iter().map(area_of).collect()))
    }

    /// Each link's cells and target. A target inside the workbook follows a `#`.
    pub fn hyperlinks(&mut self, sheet: &str) -> Result<Vec<(Area, String)>> {
        let Sheets::Xlsx(workbook) = &mut self.sheets else { return Err(only_in_xlsx("Hyperlinks")) };
        let links = workbook.hyperlinks_by_sheet_name(sheet).map_err(unreadable)?;
        let described = links.into_iter().map(|link| {
            let fragment = link.location.map(|location| format!("#{location}")).unwrap_or_default();
            (area_of(link.range), link.target.unwrap_or_default() + &fragment)
        });
        Ok(described.collect())
    }

    pub fn tables(&self) -> Result<Vec<Table>> {
        self.outline.as_ref().ok_or_else(|| only_in_xlsx("Tables"))?.tables(&mut Package::open(self.file)?)
    }

    fn epoch(&self) -> Epoch {
        let is_1904 = match &self.sheets {
            Sheets::Xlsx(workbook) => workbook.has_1904_epoch(),
            Sheets::Xlsb(workbook) => workbook.has_1904_epoch(),
            Sheets::Xls(workbook) => workbook.has_1904_epoch(),
            Sheets::Ods(_) => false,
        };
        Epoch { is_1904 }
    }
}

/// calamine counts a shared formula from the corner of its range, but it is written for the cell that holds it.
fn xlsx_formulas(workbook: &mut Xlsx<Cursor<&[u8]>>, sheet: &str) -> Result<Vec<(Cell, String)>> {
    let mut found = Vec::new();
    let mut shared = HashMap::new();
    let mut cells = workbook.worksheet_cells_reader(sheet).map_err(unreadable)?;
    while let Some(record) = cells.next_cell_with_formula_metadata().map_err(unreadable)? {
        let cell = cell_at(record.pos);
        match record.formula {
            Some(XlsxFormulaMetadata::Normal { formula }) => found.push((cell, formula)),
            Some(XlsxFormulaMetadata::Shared { shared_index, formula, .. }) => {
                shared.insert(shared_index, (cell, formula.clone()));
                found.push((cell, formula));
            }
            Some(XlsxFormulaMetadata::SharedDerived { shared_index }) => {
                let lost = || damaged(format!("{cell} has lost its formula"));
                let (holder, formula) = shared.get(&shared_index).ok_or_else(lost)?;
                found.push((cell, copied(formula, holder.distance_to(cell))?));
            }
            _ => {}
        }
    }
    Ok(found)
}

pub fn only_in_xlsx(what: &str) -> Error {
    Error::invalid(format!("{what} cannot be read from this format")).hint("Save it as .xlsx.")
}

fn not_a_workbook() -> Error {
    Error::invalid("It is not an .xlsx, .xls, .xlsb or .ods workbook")
        .hint("If it is CSV or other text, use file.read.")
}

fn unreadable(error: impl Into<calamine::Error>) -> Error {
    match error.into() {
        calamine::Error::Xls(calamine::XlsError::Password)
        | calamine::Error::Ods(calamine::OdsError::Password) => encrypted(),
        other => damaged(other),
    }
}

/// calamine counts from 0.
fn cell_at((row, column): (u32, u32)) -> Cell {
    Cell { row: row.saturating_add(1), column: column.saturating_add(1) }
}

fn area_of(range: Dimensions) -> Area {
    Area::between(cell_at(range.start), cell_at(range.end))
}

fn borrow(data: &Data) -> DataRef<'_> {
    match data {
        Data::Int(number) => DataRef::Int(*number),
        Data::Float(number) => DataRef::Float(*number),
        Data::String(text) => DataRef::SharedString(text),
        Data::Bool(truth) => DataRef::Bool(*truth),
        Data::DateTime(moment) => DataRef::DateTime(*moment),
        Data::DateTimeIso(text) => DataRef::DateTimeIso(text.clone()),
        Data::DurationIso(text) => DataRef::DurationIso(text.clone()),
        Data::Error(error) => DataRef::Error(error.clone()),
        Data::Empty => DataRef::Empty,
    }
}
