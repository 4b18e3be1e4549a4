//! A rectangle of cells as JSON text. No value is built for a cell, which keeps a large sheet quick and small.

use std::ops::{ControlFlow, Range};

use pegboard_api::{Error, Result};

use super::source::Source;
use crate::address::{Area, Cell};

pub const MAX_CELLS: u64 = 10_000_000;
pub const MAX_TEXT_BYTES: usize = 256 << 20;

pub struct Grid {
    /// The JSON of the cells, end to end.
    text: Vec<u8>,
    /// Each cell that holds something, in order, with its place in `text`.
    cells: Vec<(Cell, Range<u32>)>,
    /// Covers every cell that was seen, wanted or not.
    pub used: Option<Area>,
}

impl Grid {
    pub fn read(source: &mut Source, sheet: &str, wanted: Area) -> Result<Self> {
        let mut grid = Self { text: Vec::new(), cells: Vec::new(), used: None };
        source.scan(sheet, |cell, content| {
            grid.used = Some(grid.used.unwrap_or(Area::of(cell)).joined(Area::of(cell)));
            if wanted.contains(cell) {
                let start = grid.text.len() as u32;
                // Writing to memory cannot fail.
                serde_json::to_writer(&mut grid.text, &content).ok();
                grid.cells.push((cell, start..grid.text.len() as u32));
            }
            let is_done = cell.row > wanted.last.row || grid.is_too_large();
            if is_done { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        if grid.is_too_large() {
            return Err(too_large());
        }
        grid.cells.sort_unstable_by_key(|(cell, _)| *cell);
        grid.cells.dedup_by_key(|(cell, _)| *cell);
        Ok(grid)
    }

    fn is_too_large(&self) -> bool {
        self.text.len() > MAX_TEXT_BYTES || self.cells.len() as u64 > MAX_CELLS
    }

    /// The rows with commas between them: lists, or dicts if there are `keys`. `area` covers the cells that were read.
    pub fn write_rows(&self, area: Area, keys: Option<&[String]>, json: &mut Vec<u8>) -> Result<()> {
        area.check_size(MAX_CELLS)?;
        let labels =
            Vec::from_iter(keys.unwrap_or_default().iter().map(|key| format!("{}:", serde_json::json!(key))));
        let (opening, closing) = if keys.is_some() { (b'{', b'}') } else { (b'[', b']') };
        let mut filled = self.cells.iter().peekable();
        for row in area.first.row..=area.last.row {
            if row > area.first.row {
                json.push(b',');
            }
            json.push(opening);
            for (index, column) in (area.first.column..=area.last.column).enumerate() {
                if index > 0 {
                    json.push(b',');
                }
                if let Some(label) = labels.get(index) {
                    json.extend_from_slice(label.as_bytes());
                }
                match filled.next_if(|(cell, _)| *cell == Cell { row, column }) {
                    Some((_, place)) => {
                        json.extend_from_slice(&self.text[place.start as usize..place.end as usize])
                    }
                    None => json.extend_from_slice(b"\"\""),
                }
            }
            json.push(closing);
            if json.len() > MAX_TEXT_BYTES {
                return Err(too_large());
            }
        }
        Ok(())
    }

    pub fn list(&self, area: Area, keys: Option<&[String]>) -> Result<String> {
        let mut json = vec![b'['];
        self.write_rows(area, keys, &mut json)?;
        json.push(b']');
        String::from_utf8(json).map_err(Error::internal)
    }
}

pub fn too_large() -> Error {
    Error::limit(format!("The result is over the limit of {MAX_CELLS} cells or 256 MB"))
        .hint("Ask for a part of it.")
}
