//! Reads the filled cells of a workbook.

use std::collections::{BTreeMap, HashSet};
use std::io::Cursor;

use anydoc::Format;
use calamine::{Data, Ods, Reader, SheetType, SheetVisible, Xls, XlsError, Xlsx};
use ironcalc_base::formatter::lexer::is_likely_date_number_format;
use pegboard_api::{Error, Result};

use crate::package;
use crate::refusal::{damaged, encrypted, too_large};

const MAX_CELLS: usize = 5_000_000;

/// Row and column, from 0.
pub type Position = (u32, u32);

#[derive(Default)]
pub struct Book {
    pub sheets: Vec<Sheet>,
    /// Each defined name, with what it stands for.
    pub names: Vec<(String, String)>,
    pub counts_from_1904: bool,
    /// The program that wrote the file says that the stored results need calculating again.
    pub is_stale: bool,
}

#[derive(Default)]
pub struct Sheet {
    pub name: String,
    pub is_hidden: bool,
    pub is_chart: bool,
    pub cells: BTreeMap<Position, Cell>,
    /// The formulas that are formatted as a date or a time.
    pub date_formulas: HashSet<Position>,
    /// The formulas that are formatted as elapsed time.
    pub duration_formulas: HashSet<Position>,
}

#[derive(Default)]
pub struct Cell {
    pub value: Data,
    /// Without its `=`.
    pub formula: Option<Box<str>>,
}

impl Cell {
    pub fn lacks_result(&self) -> bool {
        self.formula.is_some() && self.value == Data::Empty
    }
}

pub fn read(file: &[u8], format: Format, with_formats: bool) -> Result<Book> {
    if format == Format::Ods {
        return read_ranges(Ods::new(Cursor::new(file)).map_err(damaged)?);
    }
    if package::is_zip(file) {
        return read_xlsx(file, with_formats);
    }
    match Xls::new(Cursor::new(file)) {
        Ok(workbook) => read_ranges(workbook),
        Err(XlsError::Password) => Err(encrypted()),
        Err(error) => Err(damaged(error)),
    }
}

fn empty_sheets(listed: &[calamine::Sheet]) -> Vec<Sheet> {
    let empty = |sheet: &calamine::Sheet| Sheet {
        name: sheet.name.clone(),
        is_hidden: sheet.visible != SheetVisible::Visible,
        is_chart: sheet.typ == SheetType::ChartSheet,
        ..Sheet::default()
    };
    listed.iter().filter(|sheet| sheet.typ != SheetType::Vba).map(empty).collect()
}

/// Cell by cell, since one stray cell far from the rest would make a whole range huge.
fn read_xlsx(file: &[u8], with_formats: bool) -> Result<Book> {
    let settings = package::text_of(&mut package::open(file)?, "xl/workbook.xml");
    if package::open(file)?.by_name("xl/workbook.bin").is_ok() {
        return Err(Error::invalid("It is an .xlsb workbook, which cannot be read").hint("Save it as .xlsx."));
    }
    let mut workbook = Xlsx::new(Cursor::new(file)).map_err(damaged)?;
    let mut sheets = empty_sheets(workbook.sheets_metadata());
    let mut cell_count = 0;
    for sheet in sheets.iter_mut().filter(|sheet| !sheet.is_chart) {
        let mut reader = workbook.worksheet_cells_reader(&sheet.name).map_err(damaged)?;
        while let Some(found) = reader.next_cell_with_formula().map_err(damaged)? {
            let cell = Cell { value: found.value.into(), formula: found.formula.map(Box::from) };
            if cell.value != Data::Empty || cell.formula.is_some() {
                sheet.cells.insert(found.pos, cell);
                cell_count += 1;
            }
            if cell_count > MAX_CELLS {
                return Err(too_large("it has over 5,000,000 filled cells"));
            }
        }
        drop(reader);
        if with_formats && sheet.cells.values().any(|cell| cell.formula.is_some()) {
            find_date_formulas(&mut workbook, sheet)?;
        }
    }
    Ok(Book {
        sheets,
        names: workbook.defined_names().to_vec(),
        counts_from_1904: workbook.has_1904_epoch(),
        is_stale: ["fullCalcOnLoad=\"1\"", "fullCalcOnLoad=\"true\""]
            .iter()
            .any(|flag| settings.contains(flag)),
    })
}

/// calamine tells a date by its format only where a value is stored.
fn find_date_formulas(workbook: &mut Xlsx<Cursor<&[u8]>>, sheet: &mut Sheet) -> Result<()> {
    let mut reader = workbook.worksheet_cells_reader(&sheet.name).map_err(damaged)?;
    while let Some((row, column, style)) = reader.next_style_id().map_err(damaged)? {
        let is_formula = sheet.cells.get(&(row, column)).is_some_and(|cell| cell.formula.is_some());
        let format = reader.styles().get(style).and_then(|style| style.number_format.as_ref());
        let Some(format) = format.filter(|_| is_formula) else { continue };
        let code = format.format_code.to_ascii_lowercase();
        if ["[h", "[m]", "[mm]", "[s"].iter().any(|elapsed| code.contains(elapsed)) {
            sheet.duration_formulas.insert((row, column));
        } else if is_likely_date_number_format(&code) || code.contains("h:m") || code.contains("m:s") {
            sheet.date_formulas.insert((row, column));
        }
    }
    Ok(())
}

fn read_ranges<'a, R: Reader<Cursor<&'a [u8]>>>(mut workbook: R) -> Result<Book>
where
    R::Error: std::fmt::Display,
{
    let mut sheets = empty_sheets(workbook.sheets_metadata());
    for sheet in sheets.iter_mut().filter(|sheet| !sheet.is_chart) {
        let values = workbook.worksheet_range(&sheet.name).map_err(damaged)?;
        let (top, left) = values.start().unwrap_or_default();
        for (row, column, value) in values.used_cells() {
            let cell = Cell { value: value.clone(), formula: None };
            sheet.cells.insert((top + row as u32, left + column as u32), cell);
        }
        let formulas = workbook.worksheet_formula(&sheet.name).map_err(damaged)?;
        let (top, left) = formulas.start().unwrap_or_default();
        for (row, column, formula) in formulas.used_cells() {
            // These formats always store a result, so none means empty text.
            let empty_text = || Cell { value: Data::String(String::new()), formula: None };
            let cell = sheet.cells.entry((top + row as u32, left + column as u32)).or_insert_with(empty_text);
            cell.formula = Some(formula.trim_start_matches("of:").trim_start_matches('=').into());
        }
    }
    Ok(Book { sheets, ..Book::default() })
}
