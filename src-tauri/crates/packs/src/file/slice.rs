//! Reading some sections or lines of files.

use pegboard_api::{Error, Result};

use super::sections::{Section, line_range, sections};
use super::utf8;
use crate::roots::Files;
use crate::{Context, FileUse, arguments};

arguments! {
    /// Read some sections or lines of a file.
    ///
    /// Returns: Text
    ///
    /// Example: `file.slice(path='README.md', select=['Install', '1:20'])`
    pub struct Slice {
        path: String,
        /// A number from file.toc, a part of a heading, lines as '10:20', ':20' or '-20:', or a list of those
        select: Selection,
        #[serde(default = "utf8")]
        encoding: String,
    }

    /// Do file.slice for several files.
    ///
    /// Returns: Text: a count, then each item under `# path [select]`, or with its error; `---` lines part them
    ///
    /// Example: `file.slice_batch(items=[{'path': 'README.md', 'select': 'Install'}])`
    pub struct SliceBatch {
        /// Up to 100, each with the arguments of file.slice
        #[schemars(length(min = 1, max = 100))]
        items: Vec<Item>,
    }

    #[serde(deny_unknown_fields)]
    struct Item {
        path: String,
        select: Selection,
        #[serde(default = "utf8")]
        encoding: String,
    }

    #[serde(untagged)]
    pub enum Selection { One(Selector), Many(#[schemars(length(max = 100))] Vec<Selector>) }

    #[serde(untagged)]
    pub enum Selector { Number(usize), Text(String) }
}

impl Selector {
    /// Its first and last line. A heading that is the text wins over one that only contains it.
    pub fn span(&self, all: &[Section], total_lines: usize) -> Option<(usize, usize)> {
        let section = match self {
            Self::Number(number) => all.get(number.checked_sub(1)?)?,
            Self::Text(text) => {
                if let Some(range) = line_range(text, total_lines) {
                    return Some(range);
                }
                let wanted = text.trim().to_lowercase();
                let exact = all.iter().find(|section| section.title.to_lowercase() == wanted);
                exact.or_else(|| all.iter().find(|section| section.title.to_lowercase().contains(&wanted)))?
            }
        };
        Some((section.start, section.end))
    }

    pub fn as_typed(&self) -> String {
        match self {
            Self::Number(number) => number.to_string(),
            Self::Text(text) => text.clone(),
        }
    }

    pub fn label(&self) -> String {
        match self {
            Self::Number(number) => format!("Section {number}"),
            Self::Text(text) => text.clone(),
        }
    }
}

impl Selection {
    pub fn selectors(&self) -> &[Selector] {
        match self {
            Self::One(only) => std::slice::from_ref(only),
            Self::Many(several) => several,
        }
    }

    fn read(&self, files: &Files, path: &str, encoding: &str) -> Result<String> {
        let text = files.text(&files.guard.find(path)?, encoding)?;
        let lines = Vec::from_iter(text.lines());
        let all = sections(&lines);
        let mut parts = Vec::new();
        let mut size = 0;
        for selector in self.selectors() {
            let span = selector.span(&all, lines.len());
            let Some(part) = span.and_then(|(first, last)| lines.get(first - 1..last)) else {
                let hint =
                    format!("It has {} lines; file.toc lists its {} sections.", lines.len(), all.len());
                return Err(Error::not_found(format!(
                    "{path} has no section or lines {}",
                    selector.as_typed()
                ))
                .hint(hint));
            };
            let part = part.join("\n");
            size += part.len();
            files.check_size(size)?;
            parts.push(part);
        }
        Ok(parts.join("\n\n"))
    }
}

impl Slice {
    pub async fn call(self, context: &Context<'_>) -> Result<String> {
        context.read_files(move |files| self.select.read(files, &self.path, &self.encoding)).await
    }
}

impl SliceBatch {
    pub async fn call(self, context: &Context<'_>) -> Result<String> {
        // Rules that were written before this tool existed cannot name it.
        for item in &self.items {
            context.host.judge_as_file_tool(FileUse::Read, &item.path).await?;
            context.host.judge_as_file_tool(FileUse::Slice, &item.path).await?;
        }
        context.read_files(move |files| self.report(files)).await
    }

    fn report(&self, files: &Files) -> Result<String> {
        let mut blocks = String::new();
        let mut sliced = 0;
        for Item { path, select, encoding } in &self.items {
            files.go_on()?;
            let block = match select.read(files, path, encoding) {
                Ok(text) => {
                    sliced += 1;
                    let labels = Vec::from_iter(select.selectors().iter().map(Selector::label));
                    format!("# {path} [{}]\n\n{text}", labels.join(", "))
                }
                Err(error) => format!("# {path}\n\nError: {}", error.message),
            };
            blocks += "\n\n---\n\n";
            blocks += &block;
            files.check_size(blocks.len())?;
        }
        let noun = if sliced == 1 { "file" } else { "files" };
        Ok(format!("Sliced {sliced} {noun}{blocks}"))
    }
}
