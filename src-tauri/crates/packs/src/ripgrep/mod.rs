//! The `ripgrep` pack, on ripgrep's own libraries.

mod scan;

use std::collections::BTreeMap;
use std::time::SystemTime;

use pegboard_api::Result;
use scan::{Query, Scope};
use serde_json::{Map, Value};

use crate::roots::Place;
use crate::tool::{Texts, here, listed, number, tools, yes};
use crate::{Context, Pack, arguments};

pub fn pack() -> Pack {
    let tools = tools!["search" Reads Search, "count" Reads Count, "files" Reads Files, "types" Reads Types];
    Pack::new("ripgrep", "Search the project's code and text by regular expression", tools).short("rg")
}

arguments! {
    /// Search the contents of files, as `rg` does.
    ///
    /// Returns: Lines of `path:line:text`, and `path-line-text` for context; empty when nothing matches
    ///
    /// Example: `ripgrep.search(pattern='TODO|FIXME', file_type='py', context=1)`
    pub struct Search {
        /// A regular expression
        pattern: String,
        #[serde(default = "here")]
        path: String,
        #[serde(default = "yes")]
        case_sensitive: bool,
        /// Take the pattern as plain text
        #[serde(default)]
        fixed_strings: bool,
        /// Such as `py` or `rust`; see ripgrep.types
        file_type: Option<Texts>,
        /// Such as `*.ts`, or `!tests/**` to leave out
        glob: Option<Texts>,
        /// Lines around each match
        #[serde(default)]
        context: usize,
        before_context: Option<usize>,
        after_context: Option<usize>,
        max_per_file: Option<u64>,
        /// Matching lines at most, in all files together
        limit: Option<u64>,
        #[serde(default)]
        word_match: bool,
        #[serde(default)]
        include_hidden: bool,
        /// The lines that do not match
        #[serde(default)]
        invert_match: bool,
        /// Let a match span lines
        #[serde(default)]
        multiline: bool,
        /// Only the matching part of each line
        #[serde(default)]
        only_matching: bool,
        /// Also what .gitignore and its kin leave out
        #[serde(default)]
        no_ignore: bool,
        /// Put each path on a line of its own, above its `line:text`
        #[serde(default)]
        heading: bool,
    }

    /// Count the matching lines of each file.
    ///
    /// Returns: A dict from path to count, without the files that have none
    ///
    /// Example: `ripgrep.count(pattern='TODO')`
    pub struct Count {
        /// A regular expression
        pattern: String,
        #[serde(default = "here")]
        path: String,
        /// Count each match, also several on one line
        #[serde(default)]
        count_all: bool,
        file_type: Option<Texts>,
        glob: Option<Texts>,
        #[serde(default)]
        include_hidden: bool,
        #[serde(default)]
        no_ignore: bool,
        #[serde(default = "yes")]
        case_sensitive: bool,
        #[serde(default)]
        fixed_strings: bool,
    }

    /// List the files that a search would read.
    ///
    /// Returns: A list of paths
    ///
    /// Example: `ripgrep.files(file_type='rust')`
    pub struct Files {
        #[serde(default = "here")]
        path: String,
        file_type: Option<Texts>,
        glob: Option<Texts>,
        #[serde(default)]
        include_hidden: bool,
        #[serde(default)]
        no_ignore: bool,
        /// By a time, the oldest is first. `none` is by path too
        #[serde(default)]
        sort: Order,
    }

    #[derive(Default, Clone, Copy, serde::Serialize)]
    #[serde(rename_all = "lowercase")]
    enum Order { #[default] Path, Modified, Accessed, Created, None }

    /// List the names that `file_type` takes.
    ///
    /// Returns: A dict from each name to its globs
    ///
    /// Example: `ripgrep.types()['py']`
    pub struct Types {}

    /// Search the contents of files, with lines of context.
    ///
    /// Returns: Lines of `path:line:text`, and `path-line-text` for context; empty when nothing matches
    ///
    /// Example: `file.grep(pattern='def main', glob='*.py')`
    pub struct Grep {
        /// A regular expression
        pattern: String,
        #[serde(default = "here")]
        path: String,
        glob: Option<Texts>,
        #[serde(default = "number::<2>")]
        context: u64,
        #[serde(default = "yes")]
        case_sensitive: bool,
        #[serde(default = "number::<500>")]
        max_matches: u64,
        /// Take the pattern as plain text
        #[serde(default)]
        fixed_strings: bool,
        /// Leave out what Git ignores
        #[serde(default = "yes")]
        gitignore: bool,
    }
}

impl Search {
    async fn call(self, context: &Context<'_>) -> Result<String> {
        let Self {
            pattern, path, case_sensitive, fixed_strings, word_match, include_hidden, no_ignore, ..
        } = self;
        let scope = Scope {
            path,
            types: listed(self.file_type),
            globs: listed(self.glob),
            include_hidden,
            no_ignore,
        };
        let query = Query {
            crlf: false,
            pattern,
            case_sensitive,
            fixed_strings,
            word_match,
            invert_match: self.invert_match,
            multiline: self.multiline,
            only_matching: self.only_matching,
            before: self.before_context.unwrap_or(self.context),
            after: self.after_context.unwrap_or(self.context),
            max_per_file: self.max_per_file,
            limit: self.limit,
            heading: self.heading,
        };
        context.read_files(move |files| query.lines(files, &scope)).await
    }
}

impl Count {
    async fn call(self, context: &Context<'_>) -> Result<Map<String, Value>> {
        let Self {
            pattern, path, count_all, include_hidden, no_ignore, case_sensitive, fixed_strings, ..
        } = self;
        let scope = Scope {
            path,
            types: listed(self.file_type),
            globs: listed(self.glob),
            include_hidden,
            no_ignore,
        };
        let query =
            Query { pattern, case_sensitive, fixed_strings, only_matching: count_all, ..Query::default() };
        context.read_files(move |files| query.counts(files, &scope)).await
    }
}

impl Files {
    async fn call(self, context: &Context<'_>) -> Result<Vec<String>> {
        let Self { path, file_type, glob, include_hidden, no_ignore, sort } = self;
        let scope = Scope { path, types: listed(file_type), globs: listed(glob), include_hidden, no_ignore };
        context
            .read_files(move |files| {
                let mut dated = Vec::new();
                for found in scope.files(files)? {
                    let (place, _) = found?;
                    dated.push((sort.time_of(&place)?, place.shown));
                }
                // The sort is stable, so files of one time stay in order of path.
                dated.sort_by_key(|(time, _)| *time);
                Ok(dated.into_iter().map(|(_, path)| path).collect())
            })
            .await
    }
}

impl Order {
    fn time_of(self, place: &Place) -> Result<Option<SystemTime>> {
        let time = match self {
            Self::Path | Self::None => return Ok(None),
            Self::Modified => std::fs::Metadata::modified,
            Self::Accessed => std::fs::Metadata::accessed,
            Self::Created => std::fs::Metadata::created,
        };
        let metadata = place.real.symlink_metadata().map_err(|error| place.failed(error))?;
        time(&metadata).map(Some).map_err(|error| place.failed(error))
    }
}

impl Types {
    async fn call(self, _: &Context<'_>) -> Result<BTreeMap<String, Vec<String>>> {
        let types = ignore::types::TypesBuilder::new().add_defaults().definitions();
        Ok(types.iter().map(|each| (each.name().into(), each.globs().into())).collect())
    }
}

impl Grep {
    pub async fn call(self, context: &Context<'_>) -> Result<String> {
        let (Self { pattern, path, case_sensitive, fixed_strings, .. }, around) =
            (&self, self.context as usize);
        let query = Query {
            pattern: pattern.clone(),
            case_sensitive: *case_sensitive,
            fixed_strings: *fixed_strings,
            before: around,
            after: around,
            limit: Some(self.max_matches),
            crlf: true,
            ..Query::default()
        };
        let scope = Scope {
            path: path.clone(),
            globs: listed(self.glob),
            no_ignore: !self.gitignore,
            ..Scope::default()
        };
        context.read_files(move |files| query.lines(files, &scope)).await
    }
}
