//! Reads a stored result line by line in constant memory. A very long line counts as several.

use std::io::{self, Read};

/// Stored line indexes depend on this.
pub const MAX_LINE_BYTES: usize = 4000;
/// How far a search may look past the end of a piece of a long line.
const OVERLAP_BYTES: usize = 1000;
const READ_BYTES: u64 = 64 << 10;

pub struct Line<'a> {
    /// Without its newline.
    pub bytes: &'a [u8],
    /// `bytes`, and the start of the next piece if the line goes on.
    pub with_overlap: &'a [u8],
    /// All that has been read from its start on.
    pub onwards: &'a [u8],
    /// The next piece belongs to the same line.
    pub continues: bool,
    pub position: u64,
}

pub struct Lines<R> {
    source: R,
    buffer: Vec<u8>,
    cursor: usize,
    position: u64,
    exhausted: bool,
}

impl<R: Read> Lines<R> {
    /// `source` is at `position`, the start of a line.
    pub fn new(source: R, position: u64) -> Self {
        Self { source, buffer: Vec::new(), cursor: 0, position, exhausted: false }
    }

    pub fn next(&mut self) -> io::Result<Option<Line<'_>>> {
        if !self.exhausted && self.buffer.len() - self.cursor <= MAX_LINE_BYTES + OVERLAP_BYTES {
            self.buffer.drain(..self.cursor);
            self.cursor = 0;
            self.exhausted =
                (self.source.by_ref().take(READ_BYTES).read_to_end(&mut self.buffer)? as u64) < READ_BYTES;
        }
        let rest = &self.buffer[self.cursor..];
        if rest.is_empty() {
            return Ok(None);
        }
        let window = &rest[..rest.len().min(MAX_LINE_BYTES + OVERLAP_BYTES)];
        let with_overlap = &window[..memchr::memchr(b'\n', window).unwrap_or(window.len())];
        let continues = with_overlap.len() > MAX_LINE_BYTES;
        let bytes = if continues { &rest[..break_point(rest)] } else { with_overlap };
        let consumed = (bytes.len() + usize::from(!continues)).min(rest.len());
        let line = Line { bytes, with_overlap, onwards: rest, continues, position: self.position };
        self.cursor += consumed;
        self.position += consumed as u64;
        Ok(Some(line))
    }
}

/// After a space or comma near the limit, so that words stay whole; else between two characters.
fn break_point(long: &[u8]) -> usize {
    let near_limit = || (MAX_LINE_BYTES - 200..=MAX_LINE_BYTES).rev();
    let starts_character = |at: &usize| long[*at] & 0xc0 != 0x80;
    near_limit()
        .find(|at| matches!(long[at - 1], b' ' | b','))
        .or_else(|| near_limit().find(starts_character))
        .unwrap_or(MAX_LINE_BYTES)
}
