//! Where things end up when rows or columns are inserted or deleted.

use pegboard_api::{Error, Result};

use crate::address::{Area, Axis};

#[derive(Clone, Copy)]
pub struct Shift {
    pub axis: Axis,
    /// The first row or column that is new, or that goes.
    pub at: u32,
    pub count: u32,
    pub inserts: bool,
}

impl Shift {
    pub fn insertion(axis: Axis, at: u32, count: u32) -> Result<Self> {
        if at == 0 || count == 0 || at.saturating_add(count - 1) > axis.last() {
            let noun = axis.noun();
            let message =
                format!("{noun}s go from 1 to {}, and count is at least 1 and fits them", axis.last());
            return Err(Error::invalid(format!("Cannot take {count} from {noun} {at}: {message}")));
        }
        Ok(Self { axis, at, count, inserts: true })
    }

    pub fn deletion(axis: Axis, at: u32, count: u32) -> Result<Self> {
        Ok(Self { inserts: false, ..Self::insertion(axis, at, count)? })
    }

    /// The first row or column after those that are new, or that go.
    pub fn end(self) -> u32 {
        self.at + self.count
    }

    /// None for a row or column that is deleted, or pushed off the sheet.
    pub fn line(self, line: u32) -> Option<u32> {
        match (line < self.at, self.inserts) {
            (true, _) => Some(line),
            (false, true) => self.axis.line(i64::from(line) + i64::from(self.count)),
            (false, false) => (line >= self.end()).then(|| line - self.count),
        }
    }

    /// The first and last of a span that are not deleted, by their old numbers.
    pub fn survivors(self, (first, last): (u32, u32)) -> Option<(u32, u32)> {
        let is_deleted = |line: u32| !self.inserts && self.line(line).is_none();
        let first = if is_deleted(first) { self.end() } else { first };
        let last = if is_deleted(last) { self.at - 1 } else { last };
        (first <= last).then_some((first, last))
    }

    /// None if nothing is left of it. A span that reaches the sheet's edge stays there.
    pub fn span(self, span: (u32, u32)) -> Option<(u32, u32)> {
        let (first, last) = self.survivors(span)?;
        let edge = self.axis.last();
        let is_open_ended = span.0 < edge && span.1 == edge;
        let new_last = if is_open_ended { edge } else { self.line(last).unwrap_or(edge) };
        Some((self.line(first)?, new_last))
    }

    pub fn area(self, area: Area) -> Option<Area> {
        Some(area.with_span(self.axis, self.span(area.span(self.axis))?))
    }

    /// Whether the area gains or loses cells, and does not just move.
    pub fn cuts(self, area: Area) -> bool {
        let (first, last) = area.span(self.axis);
        let starts_before = if self.inserts { first < self.at } else { first < self.end() };
        starts_before && last >= self.at
    }

    /// The rows or columns that are new, or that go.
    pub fn band(self) -> Area {
        Area::SHEET.with_span(self.axis, (self.at, self.end() - 1))
    }
}
