//! Addresses such as `B2` and `A1:C9`. Rows and columns count from 1.

use std::fmt;

use pegboard_api::text::clip;
use pegboard_api::{Error, Result};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Axis {
    Rows,
    Columns,
}

impl Axis {
    pub const fn last(self) -> u32 {
        match self {
            Self::Rows => 1_048_576,
            Self::Columns => 16_384,
        }
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::Rows => "row",
            Self::Columns => "column",
        }
    }

    /// None for a row or column that is off the sheet.
    pub fn line(self, number: i64) -> Option<u32> {
        u32::try_from(number).ok().filter(|number| (1..=self.last()).contains(number))
    }
}

pub fn column_number(letters: &str) -> Option<u32> {
    if letters.len() > 3 || !letters.bytes().all(|letter| letter.is_ascii_alphabetic()) {
        return None;
    }
    let digits = letters.bytes().map(|letter| i64::from(letter.to_ascii_uppercase() - b'A' + 1));
    Axis::Columns.line(digits.fold(0, |number, digit| number * 26 + digit))
}

pub(crate) fn row_number(digits: &str) -> Option<u32> {
    if !digits.bytes().all(|digit| digit.is_ascii_digit()) {
        return None;
    }
    Axis::Rows.line(digits.parse().ok()?)
}

pub(crate) fn column_letters(mut number: u32) -> String {
    let mut letters = String::new();
    while number > 0 {
        letters.insert(0, char::from(b'A' + ((number - 1) % 26) as u8));
        number = (number - 1) / 26;
    }
    letters
}

/// Cells sort row by row.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Cell {
    pub row: u32,
    pub column: u32,
}

impl Cell {
    pub fn parse(text: &str) -> Result<Self> {
        let plain = text.trim().replace('$', "");
        let (letters, digits) = plain.split_at(plain.find(|c: char| c.is_ascii_digit()).unwrap_or(0));
        match (column_number(letters), row_number(digits)) {
            (Some(column), Some(row)) => Ok(Self { row, column }),
            _ => Err(Error::invalid(format!("'{}' is not a cell from A1 to XFD1048576", clip(text, 60)))),
        }
    }

    pub fn moved(self, rows: i64, columns: i64) -> Result<Self> {
        let row = Axis::Rows.line(rows.saturating_add(self.row.into()));
        let column = Axis::Columns.line(columns.saturating_add(self.column.into()));
        match (row, column) {
            (Some(row), Some(column)) => Ok(Self { row, column }),
            _ => Err(Error::invalid(format!(
                "{rows} rows and {columns} columns from {self} is off the sheet, which is A1:XFD1048576"
            ))),
        }
    }

    /// The rows and columns that lead to `other`.
    pub(crate) fn distance_to(self, other: Self) -> (i64, i64) {
        (i64::from(other.row) - i64::from(self.row), i64::from(other.column) - i64::from(self.column))
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}{}", column_letters(self.column), self.row)
    }
}

/// A rectangle of cells, from its top left to its bottom right.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Area {
    pub first: Cell,
    pub last: Cell,
}

impl Area {
    pub(crate) const SHEET: Self = Self {
        first: Cell { row: 1, column: 1 },
        last: Cell { row: Axis::Rows.last(), column: Axis::Columns.last() },
    };

    pub fn parse(text: &str) -> Result<Self> {
        let (one, other) = text.split_once(':').unwrap_or((text, text));
        Ok(Self::between(Cell::parse(one)?, Cell::parse(other)?))
    }

    pub fn between(one: Cell, other: Cell) -> Self {
        Self {
            first: Cell { row: one.row.min(other.row), column: one.column.min(other.column) },
            last: Cell { row: one.row.max(other.row), column: one.column.max(other.column) },
        }
    }

    pub(crate) fn of(cell: Cell) -> Self {
        Self { first: cell, last: cell }
    }

    /// The smallest area that holds both.
    pub(crate) fn joined(self, other: Self) -> Self {
        Self {
            first: Self::between(self.first, other.first).first,
            last: Self::between(self.last, other.last).last,
        }
    }

    pub(crate) fn overlaps(self, other: Self) -> bool {
        self.first.row <= other.last.row
            && other.first.row <= self.last.row
            && self.first.column <= other.last.column
            && other.first.column <= self.last.column
    }

    pub(crate) fn contains(self, cell: Cell) -> bool {
        self.overlaps(Self::of(cell))
    }

    /// Its first and last row, or column.
    pub(crate) fn span(self, axis: Axis) -> (u32, u32) {
        match axis {
            Axis::Rows => (self.first.row, self.last.row),
            Axis::Columns => (self.first.column, self.last.column),
        }
    }

    pub(crate) fn with_span(mut self, axis: Axis, span: (u32, u32)) -> Self {
        match axis {
            Axis::Rows => (self.first.row, self.last.row) = span,
            Axis::Columns => (self.first.column, self.last.column) = span,
        }
        self
    }

    pub(crate) fn length(self, axis: Axis) -> u32 {
        let (first, last) = self.span(axis);
        last - first + 1
    }

    pub(crate) fn check_size(self, max_cells: u64) -> Result<()> {
        let cells = u64::from(self.length(Axis::Rows)) * u64::from(self.length(Axis::Columns));
        if cells > max_cells {
            let message = format!("{self} has {cells} cells, over the limit of {max_cells}");
            return Err(Error::limit(message).hint("Take a smaller range at a time."));
        }
        Ok(())
    }
}

impl fmt::Display for Area {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.first == self.last {
            true => write!(out, "{}", self.first),
            false => write!(out, "{}:{}", self.first, self.last),
        }
    }
}
