//! A reference in a formula, such as `$A1`, `A1:B2`, `A:C` or `1:3`.

use std::fmt;

use crate::address::{Area, Axis, column_letters, column_number, row_number};

/// Which sheets a reference is to.
pub enum Scope {
    Own,
    Sheet(String),
    /// `Jan:Dec!A1`.
    Sheets(String, String),
    /// Another workbook, or a sheet that was deleted.
    Elsewhere,
}

impl Scope {
    /// `prefix` is empty, or ends in `!`.
    pub fn of(prefix: &str) -> Self {
        let Some(spelt) = prefix.strip_suffix('!') else { return Self::Own };
        let name = match spelt.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\'')) {
            Some(quoted) => quoted.replace("''", "'"),
            None => spelt.into(),
        };
        if name.contains('[') || spelt == "#REF" {
            return Self::Elsewhere;
        }
        match name.split_once(':') {
            Some((first, last)) => Self::Sheets(first.into(), last.into()),
            None => Self::Sheet(name),
        }
    }
}

/// A row or a column.
#[derive(Clone, Copy, PartialEq)]
struct Line {
    number: u32,
    /// Written with `$`.
    is_fixed: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Reference {
    /// None for whole columns.
    rows: Option<[Line; 2]>,
    /// None for whole rows.
    columns: Option<[Line; 2]>,
    is_range: bool,
}

impl Reference {
    pub fn cell(word: &str) -> Option<Self> {
        let range = Self::range(word, word)?;
        (range.rows.is_some() && range.columns.is_some()).then_some(Self { is_range: false, ..range })
    }

    pub fn range(first: &str, last: &str) -> Option<Self> {
        let (first_column, first_row) = corner(first)?;
        let (last_column, last_row) = corner(last)?;
        if first_column.is_some() != last_column.is_some() || first_row.is_some() != last_row.is_some() {
            return None;
        }
        let rows = first_row.zip(last_row).map(Into::into);
        let columns = first_column.zip(last_column).map(Into::into);
        Some(Self { rows, columns, is_range: true })
    }

    pub fn area(mut self) -> Area {
        let mut area = Area::SHEET;
        for axis in [Axis::Rows, Axis::Columns] {
            if let Some([one, other]) = self.lines(axis) {
                area = area.with_span(axis, (one.number.min(other.number), one.number.max(other.number)));
            }
        }
        area
    }

    /// Whether copying it along `axis` changes it.
    pub fn is_relative(mut self, axis: Axis) -> bool {
        self.lines(axis).iter().flatten().any(|line| !line.is_fixed)
    }

    /// With the first and last row, or column, that `change` gives for those that it has.
    pub fn respanned(
        mut self,
        axis: Axis,
        change: impl Fn((u32, u32)) -> Option<(u32, u32)>,
    ) -> Option<Self> {
        if let Some(lines) = self.lines(axis) {
            lines.sort_by_key(|line| line.number);
            (lines[0].number, lines[1].number) = change((lines[0].number, lines[1].number))?;
        }
        Some(self)
    }

    /// None if that leads off the sheet.
    pub fn copied(mut self, rows: i64, columns: i64) -> Option<Self> {
        for (axis, distance) in [(Axis::Rows, rows), (Axis::Columns, columns)] {
            for line in self.lines(axis).iter_mut().flatten().filter(|line| !line.is_fixed) {
                line.number = axis.line(i64::from(line.number) + distance)?;
            }
        }
        Some(self)
    }

    fn lines(&mut self, axis: Axis) -> &mut Option<[Line; 2]> {
        match axis {
            Axis::Rows => &mut self.rows,
            Axis::Columns => &mut self.columns,
        }
    }

    fn write_corner(&self, index: usize, out: &mut fmt::Formatter) -> fmt::Result {
        let mark = |line: Line| if line.is_fixed { "$" } else { "" };
        if let Some(columns) = self.columns {
            write!(out, "{}{}", mark(columns[index]), column_letters(columns[index].number))?;
        }
        if let Some(rows) = self.rows {
            write!(out, "{}{}", mark(rows[index]), rows[index].number)?;
        }
        Ok(())
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.write_corner(0, out)?;
        if self.is_range {
            out.write_str(":")?;
            self.write_corner(1, out)?;
        }
        Ok(())
    }
}

/// The column and the row of `$A$1`, `A` or `1`.
fn corner(word: &str) -> Option<(Option<Line>, Option<Line>)> {
    let letters_end = word.rfind(|letter: char| letter.is_ascii_alphabetic()).map_or(0, |place| place + 1);
    let line = |text: &str, number: fn(&str) -> Option<u32>| {
        let plain = text.strip_prefix('$');
        Some(Line { number: number(plain.unwrap_or(text))?, is_fixed: plain.is_some() })
    };
    match word.split_at(letters_end) {
        ("", row) => Some((None, Some(line(row, row_number)?))),
        (column, "") => Some((Some(line(column, column_number)?), None)),
        (column, row) => Some((Some(line(column, column_number)?), Some(line(row, row_number)?))),
    }
}
