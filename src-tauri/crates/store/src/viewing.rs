//! A stored result by line number, for a window that scrolls it.

use std::io;

use pegboard_api::{Error, FoundLines, Result, ResultLine};

use crate::matcher::Matcher;
use crate::{StoredResult, storage_error};

const MAX_LINES: usize = 2000;
const MAX_MATCHES: usize = 100_000;

impl StoredResult {
    /// Numbers that are not in it are left out.
    pub fn lines(&self, numbers: &[u64]) -> Result<Vec<ResultLine>> {
        if numbers.len() > MAX_LINES {
            return Err(Error::limit(format!("At most {MAX_LINES} lines can be read at once")));
        }
        let numbers =
            Vec::from_iter(numbers.iter().copied().filter(|number| (1..=self.total_lines).contains(number)));
        let read = || -> io::Result<_> {
            let mut found = Vec::new();
            for stretch in numbers.chunk_by(|a, b| a + 1 == *b) {
                let mut lines = self.lines_from(stretch[0] - 1)?;
                for &number in stretch {
                    found.extend(lines.next()?.map(|line| ResultLine {
                        number,
                        text: String::from_utf8_lossy(line.bytes).into_owned(),
                        continues: line.continues,
                    }));
                }
            }
            Ok(found)
        };
        read().map_err(storage_error)
    }

    pub fn find(&self, search: &str, fuzzy: bool) -> Result<FoundLines> {
        let (mut matcher, mut lines) =
            (Matcher::new(search, fuzzy)?, self.lines_from(0).map_err(storage_error)?);
        let (mut found, mut number) = (FoundLines { numbers: Vec::new(), total: 0 }, 0);
        while let Some(line) = lines.next().map_err(storage_error)? {
            number += 1;
            if matcher.matches(&line) {
                found.total += 1;
                found.numbers.extend((found.numbers.len() < MAX_MATCHES).then_some(number));
            }
        }
        Ok(found)
    }
}
