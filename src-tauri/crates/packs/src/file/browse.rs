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
    pub struct Search {
        #[serde(default = "here")]
        path: String,
        /// A part of the name, or a glob of it, in any letter case
        #[serde(default)]
        pattern: String,
        /// A glob of the whole path below `path`
        #[serde(default)]
        glob: String,
        #[serde(default)]
        include_hidden: bool,
    }

    /// Show the type, size, time and permissions of a file or folder.
    ///
    /// Returns: {path, type, size, modified, absolute_path, read_only}
    ///
    /// Example: `file.info(path='README.md')`
    pub struct Info {
        path: String,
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
    let is_glob = name.is_empty() || name.contains(['*', '?', '[']);
    let hidden = hidden
        || [name, glob]
            .iter()
            .any(|text| text.split('/').any(|part| part.len() > 1 && part.starts_with('.')));
    let name =
        matcher(&if is_glob { name.to_owned() } else { format!("*{}*", globset::escape(name)) }, true)?;
    let fixed = glob[..glob.find(['*', '?', '[', '{']).unwrap_or(glob.len())].rfind(std::path::is_separator);
    let (path, glob) = match fixed.filter(|_| std::path::Path::new(glob).is_absolute()) {
        Some(end) => (&glob[..=end], &glob[end + 1..]),
        None => (path, glob),
    };
    let (start, glob) = (folder(files, path)?, matcher(glob, false)?);
    let is_wanted = |(_, found): &(Place, ignore::DirEntry)| {
        found.file_type().is_some_and(|kind| !kind.is_dir())
            && name.as_ref().is_none_or(|name| name.is_match(found.file_name()))
            && glob.as_ref().is_none_or(|glob| {
                found.path().strip_prefix(&start.real).is_ok_and(|below| glob.is_match(below))
            })
    };
    let found = files.walk(files.walker(&start).standard_filters(true).hidden(!hidden));
    bounded(found.filter(|found| found.as_ref().map_or(true, is_wanted)).map(|found| Ok(found?.0.shown)))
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
                    Some(entry(place, &fits.then(|| found.metadata().ok())??))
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
        context
            .read_files(move |files| {
                matching_files(files, &self.path, &self.pattern, &self.glob, self.include_hidden)
            })
            .await
    }
}

impl Info {
    pub async fn call(self, context: &Context<'_>) -> Result<Value> {
        context
            .read_files(move |files| {
                let place = files.guard.entry(&self.path)?;
                let metadata = place.real.symlink_metadata().map_err(|error| place.failed(error))?;
                let mut info = json!(entry(place.clone(), &metadata));
                info["absolute_path"] = place.real.display().to_string().into();
                info["read_only"] =
                    (metadata.permissions().readonly() || files.permit_unasked(&place).is_err()).into();
                Ok(info)
            })
            .await
    }
}
