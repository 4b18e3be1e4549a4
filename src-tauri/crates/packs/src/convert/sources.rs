//! Finds the files that a pattern names.

use globset::GlobBuilder;
use pegboard_api::{Error, Result};

use crate::roots::Files;
use crate::{Context, FileUse};

const MAX_FILES: usize = 1000;
const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];

/// At least one path, in order of name.
pub async fn matching(context: &Context<'_>, pattern: &str) -> Result<Vec<String>> {
    context.host.judge_as_file_tool(FileUse::Read, pattern).await?;
    let pattern = pattern.replace(std::path::MAIN_SEPARATOR, "/");
    context.read_files(move |files| find(files, &pattern)).await
}

fn find(files: &Files, pattern: &str) -> Result<Vec<String>> {
    // "Report [final].pdf" is a name, if there is such a file.
    let is_a_file = files.guard.find(pattern).is_ok_and(|place| place.metadata().is_ok());
    let Some(first_wildcard) = pattern.find(WILDCARDS).filter(|_| !is_a_file) else {
        let place = files.guard.find(pattern)?;
        if place.metadata()?.is_dir() {
            return Err(Error::invalid(format!("{} is a folder", place.shown))
                .hint(format!("The pattern '{}/*' names its files.", place.shown)));
        }
        return Ok(vec![pattern.into()]);
    };
    let (folder, glob) = pattern.split_at(pattern[..first_wildcard].rfind('/').map_or(0, |slash| slash + 1));
    let start = files.guard.find(if folder.is_empty() { "." } else { folder })?;
    let matcher = GlobBuilder::new(glob).literal_separator(true).case_insensitive(true).build();
    let matcher = matcher.map_err(|error| Error::invalid(error.to_string()))?.compile_matcher();

    let mut walker = files.walker(&start);
    walker.hidden(!glob.split('/').any(|part| part.starts_with('.')));
    walker.max_depth((!glob.contains("**")).then(|| glob.split('/').count()));
    let mut paths = Vec::new();
    for found in files.walk(&walker) {
        let (place, entry) = found?;
        // Office keeps such a file beside a document while that is open.
        let is_lock = entry.file_name().to_string_lossy().starts_with("~$");
        let is_match = place.real.strip_prefix(&start.real).is_ok_and(|below| matcher.is_match(below));
        if is_match && !is_lock && !place.real.is_dir() {
            paths.push(place.shown);
        }
        if paths.len() > MAX_FILES {
            return Err(Error::limit(format!("Over 1,000 files match {pattern}")).hint("Narrow the pattern."));
        }
    }
    if paths.is_empty() {
        return Err(Error::not_found(format!("No files matched pattern: {pattern}"))
            .hint("`**/` in a pattern reaches into folders."));
    }
    Ok(paths)
}
