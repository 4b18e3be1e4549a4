//! Removes the stored results that an edit makes stale. Nothing here calculates, so they stay away until
//! a spreadsheet program saves the workbook. In doubt, a result counts as stale.

use std::collections::{BTreeMap, HashMap};

use pegboard_api::Result;

use super::book::Book;
use super::sheet::{Sheet, clear_value};
use super::shift::Shift;
use crate::address::{Area, Axis, Cell};
use crate::formula::{self, Kind, Scope};

/// Past this many comparisons of ranges, every result counts as stale. That keeps the time linear.
const MAX_COMPARISONS: usize = 50_000_000;
/// What these read cannot be told from their text.
const READS_ANYTHING: &[&str] = &["INDIRECT", "OFFSET", "CELL", "_XLFN.FORMULATEXT", "_XLFN.ANCHORARRAY"];
/// These stretch one range to the size of another.
const READS_BEYOND: &[&str] = &["SUMIF", "AVERAGEIF", "LOOKUP"];
const READS_POSITION: &[&str] = &["ROW", "COLUMN"];

#[derive(Clone, Copy)]
pub enum Change {
    Cells(Area),
    Lines(Shift),
}

/// What can go stale. Each number is a place in `Book::sheets`, and then in that sheet's formulas.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Reader {
    Formula(usize, usize),
    /// A named range or a table, in upper case.
    Name(String),
}

/// Who reads what. An entry is taken out once it has gone stale.
#[derive(Default)]
struct Readers {
    of_cell: HashMap<(usize, Cell), Vec<Reader>>,
    of_range: HashMap<(usize, Area), Vec<Reader>>,
    of_name: HashMap<String, Vec<Reader>>,
    stale: Vec<Reader>,
    comparisons: usize,
}

/// Runs before the edit, which is on the sheet `edited`.
pub fn forget_results(book: &mut Book, edited: usize, change: Change) -> Result<()> {
    let mut readers = Readers::of(book, change);
    match change {
        Change::Cells(area) => readers.area_changed(edited, area),
        Change::Lines(shift) if shift.inserts => {
            // A new first row also moves what is in a whole column.
            readers.ranges_changed(edited, |area| {
                shift.cuts(area) || area.length(shift.axis) == shift.axis.last()
            });
        }
        Change::Lines(shift) => readers.area_changed(edited, shift.band()),
    }
    let mut is_stale = Vec::from_iter(book.sheets.iter().map(|sheet| vec![false; sheet.formulas.len()]));
    while let Some(reader) = readers.stale.pop() {
        if readers.comparisons > MAX_COMPARISONS {
            is_stale.iter_mut().for_each(|flags| flags.fill(true));
            break;
        }
        match reader {
            Reader::Name(name) => readers.stale.extend(readers.of_name.remove(&name).unwrap_or_default()),
            Reader::Formula(sheet, index) if !is_stale[sheet][index] => {
                is_stale[sheet][index] = true;
                readers.area_changed(sheet, book.sheets[sheet].formulas[index].area);
            }
            Reader::Formula(..) => {}
        }
    }
    for (sheet, flags) in book.sheets.iter_mut().zip(is_stale) {
        clear_results(sheet, &flags)?;
    }
    Ok(())
}

impl Readers {
    fn of(book: &Book, change: Change) -> Self {
        let mut readers = Self::default();
        let places =
            HashMap::from_iter(book.sheets.iter().enumerate().map(|(at, it)| (it.name.to_lowercase(), at)));
        for (sheet, contents) in book.sheets.iter().enumerate() {
            for (index, formula) in contents.formulas.iter().enumerate() {
                readers.add_formula(&Reader::Formula(sheet, index), &formula.text, &places, change);
                if formula.is_data_table {
                    readers.stale.push(Reader::Formula(sheet, index));
                }
            }
            for table in book.tables_on(sheet) {
                readers.add(Reader::Name(table.name.to_uppercase()), sheet, table.area);
            }
        }
        for definition in book.outline.root.items("definedNames") {
            let name = Reader::Name(definition.string("name").to_uppercase());
            readers.add_formula(&name, &definition.text(), &places, change);
        }
        readers
    }

    /// `places` has each sheet's place by its name in lower case.
    fn add_formula(&mut self, reader: &Reader, text: &str, places: &HashMap<String, usize>, change: Change) {
        let mut reads_anything = false;
        let mut reads_beyond = false;
        let mut follows_name = false;
        for token in formula::tokens(text) {
            match token.kind {
                Kind::Word => {
                    let word = token.text.to_uppercase();
                    reads_anything |= READS_ANYTHING.contains(&word.as_str());
                    reads_anything |=
                        matches!(change, Change::Lines(_)) && READS_POSITION.contains(&word.as_str());
                    reads_beyond |= READS_BEYOND.contains(&word.as_str());
                    self.of_name.entry(word).or_default().push(reader.clone());
                }
                Kind::Reference { prefix, reference } => {
                    let area = if reads_beyond { Area::SHEET } else { reference.area() };
                    let is_relative =
                        reference.is_relative(Axis::Rows) || reference.is_relative(Axis::Columns);
                    match (Scope::of(prefix), reader) {
                        (Scope::Elsewhere, _) => {}
                        // Such a name means other cells in each place that uses it.
                        (_, Reader::Name(_)) if is_relative => reads_anything = true,
                        (Scope::Own, Reader::Formula(sheet, _)) => self.add(reader.clone(), *sheet, area),
                        (Scope::Sheet(name), _) => match places.get(&name.to_lowercase()) {
                            Some(sheet) => self.add(reader.clone(), *sheet, area),
                            None => reads_anything = true,
                        },
                        _ => reads_anything = true,
                    }
                }
                Kind::Brackets => reads_anything |= !follows_name,
                // A range with a computed end, as in `A1:INDEX(...)`.
                Kind::Other => reads_anything |= token.text == ":",
                Kind::Unclosed => reads_anything = true,
            }
            follows_name = matches!(token.kind, Kind::Word);
        }
        if reads_anything {
            self.stale.push(reader.clone());
        }
    }

    fn add(&mut self, reader: Reader, sheet: usize, area: Area) {
        match area.first == area.last {
            true => self.of_cell.entry((sheet, area.first)).or_default().push(reader),
            false => self.of_range.entry((sheet, area)).or_default().push(reader),
        }
    }

    fn area_changed(&mut self, sheet: usize, area: Area) {
        if area.first == area.last {
            self.stale.extend(self.of_cell.remove(&(sheet, area.first)).unwrap_or_default());
        } else {
            self.comparisons += self.of_cell.len();
            let changed = self.of_cell.extract_if(|(other, cell), _| *other == sheet && area.contains(*cell));
            self.stale.extend(changed.flat_map(|(_, readers)| readers));
        }
        self.ranges_changed(sheet, |range| range.overlaps(area));
    }

    fn ranges_changed(&mut self, sheet: usize, is_changed: impl Fn(Area) -> bool) {
        self.comparisons += self.of_range.len();
        let changed = self.of_range.extract_if(|(other, range), _| *other == sheet && is_changed(*range));
        self.stale.extend(changed.flat_map(|(_, readers)| readers));
    }
}

fn clear_results(sheet: &mut Sheet, is_stale: &[bool]) -> Result<()> {
    let mut by_row: BTreeMap<u32, Vec<Area>> = BTreeMap::new();
    for (formula, _) in sheet.formulas.iter().zip(is_stale).filter(|(_, is_stale)| **is_stale) {
        for (row, _) in sheet.rows.range(formula.area.first.row..=formula.area.last.row) {
            by_row.entry(*row).or_default().push(formula.area);
        }
    }
    for (row, areas) in by_row {
        let mut cells = sheet.cells(row)?;
        for area in areas {
            for (_, cell) in cells.range_mut(area.first.column..=area.last.column) {
                clear_value(cell);
            }
        }
        sheet.set_cells(row, cells);
    }
    Ok(())
}
