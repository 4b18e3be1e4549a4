//! Choosing files and searching them, with the settings that `rg` itself uses.

use std::io::{self, Write};

use grep_printer::StandardBuilder;
use grep_regex::{RegexMatcher, RegexMatcherBuilder};
use grep_searcher::{BinaryDetection, Searcher, SearcherBuilder};
use ignore::overrides::OverrideBuilder;
use ignore::types::TypesBuilder;
use pegboard_api::{Error, Os, Result};
use serde_json::{Map, Value};

use crate::roots::spelling::with_slashes;
use crate::roots::{Files, Place};

const MAX_OUTPUT_BYTES: usize = 64 << 20;
const MAX_PATTERN_BYTES: usize = 100_000;
/// For one line, or with `multiline` one file.
const MAX_BUFFER_BYTES: usize = 256 << 20;

#[derive(Default)]
pub struct Scope {
    pub path: String,
    pub types: Vec<String>,
    pub globs: Vec<String>,
    pub include_hidden: bool,
    pub no_ignore: bool,
}

#[derive(Default)]
pub struct Query {
    pub pattern: String,
    pub case_sensitive: bool,
    pub fixed_strings: bool,
    pub word_match: bool,
    pub invert_match: bool,
    pub multiline: bool,
    pub only_matching: bool,
    /// `$` also matches before a carriage return.
    pub crlf: bool,
    pub before: usize,
    pub after: usize,
    pub max_per_file: Option<u64>,
    pub limit: Option<u64>,
    pub heading: bool,
}

struct Capped(Vec<u8>);

impl Write for Capped {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.len() > MAX_OUTPUT_BYTES { Err(io::Error::other("too much")) } else { self.0.write(bytes) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Scope {
    /// Each file, and whether it was named itself.
    pub fn files<'a>(
        &self,
        files: &'a Files,
    ) -> Result<impl Iterator<Item = Result<(Place, bool)>> + use<'a>> {
        let start = files.guard.find(&self.path)?;
        start.metadata()?;
        let invalid = |error: ignore::Error| Error::invalid(error.to_string());
        let (mut types, mut globs) = (TypesBuilder::new(), OverrideBuilder::new(files.guard.project()));
        self.types.iter().fold(types.add_defaults(), |types, name| types.select(name));
        for glob in &self.globs {
            globs.add(&with_slashes(Os::CURRENT, glob)).map_err(invalid)?;
        }
        let mut walker = files.walker(&start);
        walker
            .standard_filters(!self.no_ignore)
            .hidden(!self.include_hidden)
            .current_dir(files.guard.project())
            .overrides(globs.build().map_err(invalid)?)
            .types(types.build().map_err(|error| invalid(error).hint("ripgrep.types() lists them."))?);
        if !self.no_ignore {
            walker.add_custom_ignore_filename(".rgignore");
        }
        let only_files = |(place, found): (Place, ignore::DirEntry)| {
            found.file_type()?.is_file().then(|| (place, found.depth() == 0))
        };
        Ok(files.walk(&walker).filter_map(move |found| found.map(only_files).transpose()))
    }
}

impl Query {
    fn matcher(&self) -> Result<RegexMatcher> {
        if self.pattern.len() > MAX_PATTERN_BYTES {
            return Err(Error::limit("The pattern is over the limit of 100,000 bytes"));
        }
        let mut builder = RegexMatcherBuilder::new();
        builder
            .multi_line(true)
            .case_insensitive(!self.case_sensitive)
            .fixed_strings(self.fixed_strings)
            .word(self.word_match)
            .crlf(self.crlf)
            .line_terminator((!self.multiline).then_some(b'\n'));
        builder.build(&self.pattern).map_err(|error| {
            Error::invalid(format!("The pattern is not a usable regular expression: {error}"))
                .hint("Pass fixed_strings=True for plain text, or multiline=True to match a newline.")
        })
    }

    fn searcher(&self, most: Option<u64>, is_named: bool) -> Searcher {
        SearcherBuilder::new()
            .invert_match(self.invert_match)
            .multi_line(self.multiline)
            .before_context(self.before)
            .after_context(self.after)
            .max_matches(most)
            .binary_detection(if is_named { BinaryDetection::convert(0) } else { BinaryDetection::quit(0) })
            .build()
    }

    /// Matching lines, or with `each_match` matches.
    fn count(&self, matcher: &RegexMatcher, searcher: &mut Searcher, place: &Place, each_match: bool) -> u64 {
        let mut printer = StandardBuilder::new().stats(each_match).build_no_color(io::sink());
        let mut sink = printer.sink(matcher);
        place.open().map(|file| searcher.search_file(matcher, &file, &mut sink)).ok();
        let is_binary =
            sink.binary_byte_offset().is_some() && searcher.binary_detection().quit_byte().is_some();
        if is_binary { 0 } else { sink.stats().map_or(sink.match_count(), |stats| stats.matches()) }
    }

    pub fn counts(&self, files: &Files, scope: &Scope) -> Result<Map<String, Value>> {
        let (matcher, mut counts) = (self.matcher()?, Map::new());
        for found in scope.files(files)? {
            let (place, is_named) = found?;
            let count = self.count(&matcher, &mut self.searcher(None, is_named), &place, self.only_matching);
            counts.extend((count > 0).then(|| (place.shown, count.into())));
        }
        Ok(counts)
    }

    /// The line that parts one file's matches from the next one's.
    fn between_files(&self) -> Option<Vec<u8>> {
        if self.heading {
            return Some(Vec::new());
        }
        (self.before > 0 || self.after > 0).then(|| b"--".into())
    }

    pub fn lines(&self, files: &Files, scope: &Scope) -> Result<String> {
        let (matcher, mut left, mut notes) = (self.matcher()?, self.limit.unwrap_or(u64::MAX), String::new());
        let mut printer = StandardBuilder::new()
            .only_matching(self.only_matching)
            .heading(self.heading)
            .separator_search(self.between_files())
            .build_no_color(Capped(Vec::new()));
        let per_file = self.max_per_file.unwrap_or(u64::MAX);
        for found in scope.files(files)? {
            let (place, is_named) = found?;
            let Ok(file) =
                place.open().inspect_err(|error| notes += &format!("... skipped {}\n", error.message))
            else {
                continue;
            };
            if self.multiline && file.metadata().is_ok_and(|found| found.len() > MAX_BUFFER_BYTES as u64) {
                notes += &format!("... skipped {}: multiline reads files of up to 256 MB\n", place.shown);
                continue;
            }
            let mut sink = printer.sink_with_path(&matcher, &place.shown);
            let most = Some(left.min(per_file)).filter(|most| *most < u64::MAX);
            let searched = if most == Some(0) {
                Ok(())
            } else {
                self.searcher(most, is_named).search_file(&matcher, &file, &mut sink)
            };
            let shown = sink.match_count();
            if printer.get_mut().get_ref().0.len() > MAX_OUTPUT_BYTES {
                return Err(Error::limit("The matches are over the limit of 64 MB")
                    .hint("Narrow the search, or set a limit."));
            }
            searched.map_err(|error| place.failed(error))?;
            let has_more = || {
                self.count(
                    &matcher,
                    &mut self.searcher(Some(per_file.min(left + 1)), is_named),
                    &place,
                    false,
                ) > left
            };
            if shown >= left && has_more() {
                notes += &format!("... more matches follow these {}\n", self.limit.unwrap_or_default());
                break;
            }
            left = if self.limit.is_some() { left.saturating_sub(shown) } else { left };
        }
        let mut text = String::from_utf8_lossy(&printer.into_inner().into_inner().0).into_owned() + &notes;
        text.pop();
        Ok(text)
    }
}
