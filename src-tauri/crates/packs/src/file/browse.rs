//! Listing and finding files.

use std::fs::Metadata;

use globset::{GlobBuilder, GlobMatcher};
use pegboard_api::{Error, Result};
use serde::Serialize;
use serde_json::{Value, json};

use crate::roots::{Files, Place};
use crate::tool::{here, number};
use crate::{Context, arguments};

const MAX_ENTRIES: usize = 100_000;

arguments! {
    /// List a folder.
    ///
    /// Returns: A list of {path, type, size, modified}; type is file, directory or symlink
    ///
    /// Example: `file.list(path='src', pattern='*.py', recursive=True)`
    pub struct List {
        #[serde(default = "here")]
        path: String,
        /// A glob that names must match
        #[serde(default)]
        pattern: String,
        #[serde(default)]
        recursive: bool,
        #[serde(default)]
        include_hidden: bool,
        #[serde(default)]
        sort_by: Order,
        #[serde(default)]
        reverse: bool,
        /// Show a link as what it leads to, if tools may reach that. A linked folder is not entered
        #[serde(default)]
        follow_symlinks: bool,
    }

    #[derive(Default, Serialize)]
    #[serde(rename_all = "lowercase")]
    enum Order { #[default] Name, Type, Size, Modified }

    /// Draw a folder as a tree, without what Git ignores.
    ///
    /// Returns: Text
    ///
    /// Example: `file.tree(path='.', max_depth=2)`
    pub struct Tree {
        #[serde(default = "here")]
        path: String,
        #[serde(default = "number::<3>")]
        max_depth: u64,
        #[serde(default)]
        include_hidden: bool,
    }

    /// Find files by name, without what Git ignores.
    ///
    /// Returns: A list of paths
    ///
    /// Example: `file.search(pattern='*test*', glob='src/**/*.py')`
    #[derive(Default)]
    pub struct Search {
        #[serde(default = "here")]
        path: String,
        /// A part of the name, or a glob of it
        #[serde(default)]
        pattern: String,
        /// A glob of the whole path below `path`
        #[serde(default)]
        glob: String,
        #[serde(default)]
        include_hidden: bool,
        /// A further glob of the name, such as `*.py`
        #[serde(default)]
        file_pattern: String,
        /// For `pattern`; the globs always are
        #[serde(default)]
        case_sensitive: bool,
        /// Only the first so many; by default all
        #[schemars(range(min = 1))]
        max_results: Option<usize>,
    }

    /// Show the type, size, time and permissions of a file or folder.
    ///
    /// Returns: {path, type, size, modified, absolute_path, read_only}
    ///
    /// Example: `file.info(path='README.md')`
    pub struct Info {
        path: String,
        /// Describe what a link leads to, not the link
        #[serde(default)]
        follow_symlinks: bool,
    }
}

#[derive(Serialize)]
pub struct Entry {
    path: String,
    #[serde(rename = "type")]
    kind: &'static str,
    size: u64,
    modified: String,
}

fn entry(place: Place, metadata: &Metadata) -> Entry {
    let modified = metadata.modified().ok().and_then(|time| jiff::Timestamp::try_from(time).ok());
    let kind = if metadata.is_symlink() {
        "symlink"
    } else if metadata.is_dir() {
        "directory"
    } else {
        "file"
    };
    Entry {
        path: place.shown,
        kind,
        size: if metadata.is_file() { metadata.len() } else { 0 },
        modified: modified.map(|time| format!("{time:.3}")).unwrap_or_default(),
    }
}

fn matcher(glob: &str, any_case: bool) -> Result<Option<GlobMatcher>> {
    let built = GlobBuilder::new(glob.trim_start_matches("./"))
        .literal_separator(true)
        .case_insensitive(any_case)
        .build();
    let glob = built.map_err(|error| Error::invalid(error.to_string()))?;
    Ok((!glob.glob().is_empty()).then(|| glob.compile_matcher()))
}

fn folder(files: &Files, path: &str) -> Result<Place> {
    let place = files.guard.find(path)?;
    match place.metadata()?.is_dir() {
        true => Ok(place),
        false => Err(Error::invalid(format!("{} is not a folder", place.shown)).hint("See file.read.")),
    }
}

pub fn bounded<T>(items: impl Iterator<Item = Result<T>>) -> Result<Vec<T>> {
    let items = items.take(MAX_ENTRIES + 1).collect::<Result<Vec<_>>>()?;
    if items.len() > MAX_ENTRIES {
        return Err(
            Error::limit("There are more than 100,000 entries").hint("Name a smaller folder, or a pattern.")
        );
    }
    Ok(items)
}

pub fn matching_files(
    files: &Files,
    path: &str,
    name: &str,
    glob: &str,
    hidden: bool,
) -> Result<Vec<String>> {
    let search = Search {
        path: path.into(),
        pattern: name.into(),
        glob: glob.into(),
        include_hidden: hidden,
        ..Search::default()
    };
    search.paths(files)
}

/// None for a link that is broken, or that leads where tools may not go.
fn linked_metadata(files: &Files, link: &Place) -> Option<Metadata> {
    let target = files.guard.find(link.real.to_str()?).ok()?;
    target.real.symlink_metadata().ok()
}

impl List {
    pub async fn call(self, context: &Context<'_>) -> Result<Vec<Entry>> {
        context
            .read_files(move |files| {
                let (start, pattern) = (folder(files, &self.path)?, matcher(&self.pattern, false)?);
                let mut walker = files.walker(&start);
                walker.hidden(!self.include_hidden).max_depth((!self.recursive).then_some(1));
                let listed = |(place, found): (Place, ignore::DirEntry)| {
                    let below = found.path().strip_prefix(&start.real).ok()?;
                    let fits = pattern
                        .as_ref()
                        .is_none_or(|glob| glob.is_match(found.file_name()) || glob.is_match(below));
                    let own = fits.then(|| found.metadata().ok())??;
                    let is_followed = self.follow_symlinks && own.is_symlink();
                    let linked = if is_followed { linked_metadata(files, &place) } else { None };
                    Some(entry(place, &linked.unwrap_or(own)))
                };
                let mut entries =
                    bounded(files.walk(&walker).skip(1).filter_map(|found| found.map(listed).transpose()))?;
                match self.sort_by {
                    Order::Name => {}
                    Order::Type => entries.sort_by_key(|entry| entry.kind),
                    Order::Size => entries.sort_by_key(|entry| entry.size),
                    Order::Modified => entries.sort_by(|a, b| a.modified.cmp(&b.modified)),
                }
                if self.reverse {
                    entries.reverse();
                }
                Ok(entries)
            })
            .await
    }
}

impl Tree {
    pub async fn call(self, context: &Context<'_>) -> Result<String> {
        context
            .read_files(move |files| {
                let mut walker = files.walker(&folder(files, &self.path)?);
                walker
                    .standard_filters(true)
                    .hidden(!self.include_hidden)
                    .max_depth(Some(self.max_depth as usize));
                let line = |(place, found): (Place, ignore::DirEntry)| {
                    let name = if found.depth() == 0 {
                        place.shown.into()
                    } else {
                        found.file_name().to_string_lossy()
                    };
                    let mark = if found.file_type().is_some_and(|kind| kind.is_dir()) { "/" } else { "" };
                    format!("{}{name}{mark}", "  ".repeat(found.depth()))
                };
                Ok(bounded(files.walk(&walker).map(|found| found.map(line)))?.join("\n"))
            })
            .await
    }
}

impl Search {
    pub async fn call(self, context: &Context<'_>) -> Result<Vec<String>> {
        context.read_files(move |files| self.paths(files)).await
    }

    fn paths(&self, files: &Files) -> Result<Vec<String>> {
        let (path, glob) = self.folder_and_glob();
        let start = folder(files, path)?;
        let glob = matcher(glob, false)?;
        let names = [matcher(&self.name_glob(), !self.case_sensitive)?, matcher(&self.file_pattern, false)?];
        let is_wanted = |(_, found): &(Place, ignore::DirEntry)| {
            found.file_type().is_some_and(|kind| !kind.is_dir())
                && names.iter().flatten().all(|name| name.is_match(found.file_name()))
                && glob.as_ref().is_none_or(|glob| {
                    found.path().strip_prefix(&start.real).is_ok_and(|below| glob.is_match(below))
                })
        };
        let found = files.walk(files.walker(&start).standard_filters(true).hidden(!self.wants_hidden()));
        let wanted = found.filter(|found| found.as_ref().map_or(true, is_wanted));
        bounded(wanted.map(|found| Ok(found?.0.shown)).take(self.max_results.unwrap_or(usize::MAX)))
    }

    /// An absolute glob names its own folder.
    fn folder_and_glob(&self) -> (&str, &str) {
        let glob = self.glob.as_str();
        let fixed = &glob[..glob.find(['*', '?', '[', '{']).unwrap_or(glob.len())];
        match fixed.rfind(std::path::is_separator) {
            Some(end) if std::path::Path::new(glob).is_absolute() => (&glob[..=end], &glob[end + 1..]),
            _ => (&self.path, glob),
        }
    }

    fn name_glob(&self) -> String {
        let is_glob = self.pattern.is_empty() || self.pattern.contains(['*', '?', '[']);
        if is_glob { self.pattern.clone() } else { format!("*{}*", globset::escape(&self.pattern)) }
    }

    /// Whoever spells out a hidden name means it.
    fn wants_hidden(&self) -> bool {
        let texts = [&self.pattern, &self.glob, &self.file_pattern];
        let mut parts = texts.into_iter().flat_map(|text| text.split('/'));
        self.include_hidden || parts.any(|part| part.len() > 1 && part.starts_with('.'))
    }
}

impl Info {
    pub async fn call(self, context: &Context<'_>) -> Result<Value> {
        context
            .read_files(move |files| {
                let named = files.guard.entry(&self.path)?;
                let place = if self.follow_symlinks { files.guard.find(&self.path)? } else { named.clone() };
                let metadata = place.real.symlink_metadata().map_err(|error| place.failed(error))?;
                let mut info = json!(entry(named, &metadata));
                info["absolute_path"] = place.real.display().to_string().into();
                info["read_only"] =
                    (metadata.permissions().readonly() || files.permit_unasked(&place).is_err()).into();
                Ok(info)
            })
            .await
    }
}
