//! Reading files as text.

use std::fmt::Write;

use pegboard_api::{Error, Result};
use serde_json::{Map, Value};

use super::browse::matching_files;
use super::utf8;
use crate::tool::{number, or_error, yes};
use crate::{Context, arguments};

const MAX_BATCH_FILES: usize = 1000;
const MAX_BATCH_BYTES: usize = 128 << 20;

arguments! {
    /// Read a text file. Pass line_numbers=False to get its exact text, as parsing needs.
    ///
    /// Returns: Text; by default each line starts with its number and a tab
    ///
    /// Example: `file.read(path='package.json', line_numbers=False)`
    pub struct Read {
        path: String,
        /// The first line, counted from 1
        #[serde(default = "number::<1>")]
        offset: u64,
        /// Lines at most; by default all
        limit: Option<usize>,
        /// A byte order mark overrules it
        #[serde(default = "utf8")]
        encoding: String,
        /// False gives the lines exactly as they are, and no note of those left out
        #[serde(default = "yes")]
        line_numbers: bool,
    }

    /// Read several text files whole, without line numbers.
    ///
    /// Returns: A dict from each path to its text, or to {error, code}
    ///
    /// Example: `file.read_batch(glob='docs/*.md')`
    pub struct ReadBatch {
        #[serde(default)]
        paths: Vec<String>,
        /// Such as `src/**/*.py`, from the project's folder
        glob: Option<String>,
        #[serde(default = "utf8")]
        encoding: String,
        /// Read only the first so many; by default all
        #[schemars(range(min = 1))]
        max_files: Option<usize>,
    }
}

impl Read {
    pub async fn call(self, context: &Context<'_>) -> Result<String> {
        context
            .read_files(move |files| {
                let place = files.guard.find(&self.path)?;
                let (text, skipped) =
                    (files.text(&place, &self.encoding)?, self.offset.saturating_sub(1) as usize);
                let (total, limit) = (text.lines().count(), self.limit.unwrap_or(usize::MAX));
                if skipped >= total.max(1) {
                    return Err(Error::invalid(format!("{} has only {total} lines", place.shown))
                        .hint("Lower offset."));
                }
                if !self.line_numbers {
                    return Ok(text.split_inclusive('\n').skip(skipped).take(limit).collect());
                }
                let mut numbered = String::new();
                for (number, line) in (1..).zip(text.lines()).skip(skipped).take(limit) {
                    writeln!(numbered, "{number:>6}\t{line}").ok();
                }
                match total.saturating_sub(skipped.saturating_add(limit)) {
                    0 => drop(numbered.pop()),
                    left => numbered += &format!("... {left} more lines from offset={}", total - left + 1),
                }
                Ok(numbered)
            })
            .await
    }
}

impl ReadBatch {
    pub async fn call(self, context: &Context<'_>) -> Result<Map<String, Value>> {
        if self.paths.is_empty() && self.glob.is_none() {
            return Err(Error::invalid("file.read_batch needs paths or a glob"));
        }
        context
            .read_files(move |files| {
                let (mut paths, mut texts, mut size) = (self.paths.clone(), Map::new(), 0);
                if let Some(glob) = &self.glob {
                    paths.extend(matching_files(files, ".", "", glob, false)?);
                }
                paths.truncate(self.max_files.unwrap_or(usize::MAX));
                let too_much =
                    || Error::limit("A batch holds 1,000 files and 128 MB at most").hint("Ask for fewer.");
                if paths.len() > MAX_BATCH_FILES {
                    return Err(too_much());
                }
                for path in paths {
                    let text = files.guard.find(&path).and_then(|place| files.text(&place, &self.encoding));
                    size += text.as_ref().map_or(0, String::len);
                    if size > MAX_BATCH_BYTES {
                        return Err(too_much());
                    }
                    texts.insert(path, or_error(text));
                }
                Ok(texts)
            })
            .await
    }
}
