//! Calculates the formulas that have no stored result. One whose result is in doubt stays without.

use std::collections::{BTreeSet, HashMap, HashSet};

use calamine::{CellErrorType, Data, ExcelDateTime, ExcelDateTimeType};
use ironcalc_base::Model;
use ironcalc_base::cell::CellValue;
use ironcalc_base::types::{self, CellType};

use super::book::{Book, Cell, Position, Sheet};
use super::inputs::{Address, Inputs, Scope};

/// Doubt spreads along a chain of formulas in one pass if they refer backwards, as most do.
const MAX_PASSES: usize = 50;

struct Computed {
    sheet: usize,
    position: Position,
    inputs: Inputs,
    value: Option<Data>,
}

/// Gives the number of results that were filled in.
pub fn missing_results(book: &mut Book) -> usize {
    let has_work = book.sheets.iter().any(|sheet| sheet.cells.values().any(Cell::lacks_result));
    // IronCalc counts days from 1900.
    if !has_work || book.counts_from_1904 {
        return 0;
    }
    // After a failure the formulas still lack their results, which the caller reports.
    let Ok(results) = compute(book) else { return 0 };
    let mut count = 0;
    for Computed { sheet, position, value, .. } in results {
        if let Some((cell, value)) = book.sheets[sheet].cells.get_mut(&position).zip(value) {
            cell.value = value;
            count += 1;
        }
    }
    count
}

fn address(sheet: usize, (row, column): Position) -> Address {
    (sheet as u32, (column as i32).saturating_add(1), (row as i32).saturating_add(1))
}

fn compute(book: &Book) -> Result<Vec<Computed>, String> {
    let (mut model, scope) = empty_model(book)?;
    for (index, sheet) in book.sheets.iter().enumerate() {
        for (position, cell) in &sheet.cells {
            enter(&mut model, address(index, *position), cell)?;
        }
    }
    model.evaluate();

    let mut results = Vec::new();
    let mut doubtful = BTreeSet::new();
    for (index, sheet) in book.sheets.iter().enumerate() {
        for (&position, cell) in sheet.cells.iter().filter(|(_, cell)| cell.lacks_result()) {
            let covered = covered_cells(&model, address(index, position))?;
            // The file does not say here whether Excel would spill such a result or pick one value of it.
            let value = if covered.len() == 1 { result(&model, sheet, index, position)? } else { None };
            if value.is_none() {
                doubtful.extend(covered);
            }
            let inputs = scope.inputs(cell.formula.as_deref().unwrap_or_default(), index as u32);
            results.push(Computed { sheet: index, position, inputs, value });
        }
    }
    spread_doubt(&mut results, doubtful)?;
    Ok(results)
}

fn empty_model(book: &Book) -> Result<(Model<'static>, Scope), String> {
    let mut model = Model::new_empty("book", "en", "UTC", "en")?;
    let mut scope = Scope { sheets: HashMap::new(), names: HashSet::new() };
    for (index, sheet) in book.sheets.iter().enumerate() {
        match index {
            0 => model.rename_sheet_by_index(0, &sheet.name)?,
            _ => model.add_sheet(&sheet.name)?,
        }
        scope.sheets.insert(sheet.name.to_lowercase(), index as u32);
    }
    let mut times_defined = HashMap::<String, usize>::new();
    for (name, _) in &book.names {
        *times_defined.entry(name.to_lowercase()).or_default() += 1;
    }
    // calamine does not say which sheet a name belongs to, so a name that several sheets define is unusable.
    for (name, meaning) in book.names.iter().filter(|(name, _)| times_defined[&name.to_lowercase()] == 1) {
        let is_supported = matches!(scope.inputs(meaning, 0), Inputs::Areas(_));
        if is_supported && model.new_defined_name(name, None, meaning).is_ok() {
            scope.names.insert(name.to_lowercase());
        }
    }
    Ok((model, scope))
}

/// A stored result goes in as a plain value.
fn enter(model: &mut Model<'_>, (sheet, column, row): Address, cell: &Cell) -> Result<(), String> {
    match &cell.value {
        Data::Int(number) => model.update_cell_with_number(sheet, row, column, *number as f64),
        Data::Float(number) => model.update_cell_with_number(sheet, row, column, *number),
        Data::DateTime(moment) => model.update_cell_with_number(sheet, row, column, moment.as_f64()),
        Data::Bool(value) => model.update_cell_with_bool(sheet, row, column, *value),
        Data::String(text) => model.update_cell_with_text(sheet, row, column, text),
        Data::Error(error) => model.update_cell_with_formula(sheet, row, column, format!("={error}")),
        Data::DateTimeIso(_) | Data::DurationIso(_) => Err("A date has no serial number".into()),
        Data::Empty => {
            let formula = cell.formula.as_deref().unwrap_or_default();
            model.update_cell_with_formula(sheet, row, column, format!("={formula}"))
        }
    }
}

fn covered_cells(model: &Model<'_>, (sheet, column, row): Address) -> Result<Vec<Address>, String> {
    let (width, height) = match model.workbook.worksheet(sheet)?.cell(row, column).as_deref() {
        Some(types::Cell::ArrayFormula { r, .. }) => *r,
        _ => (1, 1),
    };
    let columns = column..column + width;
    Ok(columns.flat_map(|column| (row..row + height).map(move |row| (sheet, column, row))).collect())
}

fn result(
    model: &Model<'_>,
    sheet: &Sheet,
    index: usize,
    position: Position,
) -> Result<Option<Data>, String> {
    let (index, column, row) = address(index, position);
    let is_error = model.get_cell_type(index, row, column)? == CellType::ErrorValue;
    let moment = |days, kind| Some(Data::DateTime(ExcelDateTime::new(days, kind, false)));
    Ok(match model.get_cell_value_by_index(index, row, column)? {
        // Any other error may be IronCalc's and not the formula's.
        CellValue::String(text) if is_error => match text.as_str() {
            "#DIV/0!" => Some(Data::Error(CellErrorType::Div0)),
            "#N/A" => Some(Data::Error(CellErrorType::NA)),
            _ => None,
        },
        CellValue::String(text) if has_overlong_number(&text) => None,
        CellValue::String(text) => Some(Data::String(text)),
        CellValue::Boolean(value) => Some(Data::Bool(value)),
        CellValue::Number(days) if sheet.date_formulas.contains(&position) => {
            moment(days, ExcelDateTimeType::DateTime)
        }
        CellValue::Number(days) if sheet.duration_formulas.contains(&position) => {
            moment(days, ExcelDateTimeType::TimeDelta)
        }
        CellValue::Number(number) => Some(Data::Float(number)),
        CellValue::None => None,
    })
}

/// A spreadsheet program puts at most 15 digits of a fraction into text. IronCalc puts up to 17.
fn has_overlong_number(text: &str) -> bool {
    let numbers = text.split(|character: char| !character.is_ascii_digit() && character != '.');
    let digits = |number: &str| number.replace('.', "").trim_start_matches('0').len();
    numbers.filter(|number| number.trim_matches('.').contains('.')).any(|number| digits(number) > 15)
}

/// `IFERROR` or `COUNT` would turn a failure further up into a result that looks right.
fn spread_doubt(results: &mut [Computed], mut doubtful: BTreeSet<Address>) -> Result<(), String> {
    for _ in 0..MAX_PASSES {
        let count_before = doubtful.len();
        for result in results.iter_mut().filter(|result| result.value.is_some()) {
            if result.inputs.rest_on(&doubtful) {
                result.value = None;
                doubtful.insert(address(result.sheet, result.position));
            }
        }
        if doubtful.len() == count_before {
            return Ok(());
        }
    }
    Err("The formulas in doubt cannot be told from the rest".into())
}
