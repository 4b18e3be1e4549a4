//! Writes a document's Markdown, table of contents and pictures, under a name that no other file has.

use std::io::Read;

use pegboard_api::{Error, Result};
use pegboard_documents::{Heading, Summary};

use crate::roots::{Files, Place};
use crate::{Context, FileUse};

const MAX_NAMESAKES: usize = 1000;

#[derive(Clone)]
pub struct Target {
    source: Place,
    folder: Place,
    stem: String,
    pub markdown: Place,
    contents: Place,
}

pub fn file_name(place: &Place) -> String {
    place.real.file_name().unwrap_or_default().to_string_lossy().into()
}

fn file_stem(place: &Place) -> String {
    place.real.file_stem().unwrap_or_default().to_string_lossy().into()
}

fn inside(files: &Files, folder: &Place, name: &str) -> Result<Place> {
    files.guard.find(&folder.real.join(name).to_string_lossy())
}

impl Target {
    /// For report.pdf, the first that is free of report.md, report.pdf.md, report.pdf-2.md and so on.
    pub async fn choose(context: &Context<'_>, source: &Place, folder: &str) -> Result<Self> {
        let (source, folder) = (source.clone(), folder.to_owned());
        let choose = move |files: &Files| {
            let folder = files.guard.find(&folder)?;
            if folder.metadata().is_ok_and(|found| !found.is_dir()) {
                return Err(Error::invalid(format!("output_dir is {}, which is not a folder", folder.shown)));
            }
            let name = file_name(&source);
            let numbered = (2..MAX_NAMESAKES).map(|number| format!("{name}-{number}"));
            for stem in [file_stem(&source), name.clone()].into_iter().chain(numbered) {
                let markdown = inside(files, &folder, &format!("{stem}.md"))?;
                let contents = inside(files, &folder, &format!("{stem}.toc.md"))?;
                let target =
                    Self { source: source.clone(), folder: folder.clone(), stem, markdown, contents };
                if target.is_free() {
                    return Ok(target);
                }
            }
            Err(Error::limit(format!("{} holds too many files named like {name}", folder.shown))
                .hint("Name another output_dir."))
        };
        context.read_files(choose).await
    }

    /// An earlier conversion of the same file is replaced, and nothing else is.
    fn is_free(&self) -> bool {
        let Ok(contents) = self.contents.open() else {
            return self.markdown.metadata().is_err() && self.contents.metadata().is_err();
        };
        let own_start = self.start_of_contents();
        let mut start = Vec::new();
        // Git may have changed the line ends.
        let was_read = contents.take(own_start.len() as u64 + 2).read_to_end(&mut start).is_ok();
        start.retain(|byte| *byte != b'\r');
        was_read && start.starts_with(own_start.as_bytes())
    }

    fn start_of_contents(&self) -> String {
        let path = &self.source.shown;
        let is_plain = |character: char| character.is_alphanumeric() || " ./_-()".contains(character);
        // A JSON string is a YAML string too.
        let source =
            if path.chars().all(is_plain) { path.clone() } else { serde_json::json!(path).to_string() };
        format!("---\nsource: {source}\n")
    }

    pub fn picture_folder(&self) -> String {
        format!("{}_images", self.stem)
    }

    pub fn warning(&self) -> Option<String> {
        let usual = file_stem(&self.source);
        (self.stem != usual).then(|| format!("The name {usual}.md is taken, so this is {}.md.", self.stem))
    }

    /// `parts` are the Markdown and the pictures. False if the name has been taken since it was chosen.
    pub async fn write(&self, context: &Context<'_>, summary: &Summary, parts: Vec<Vec<u8>>) -> Result<bool> {
        let pictures = summary.picture_names.iter().map(|name| format!("{}/{name}", self.picture_folder()));
        let (folder, pictures) = (self.folder.clone(), Vec::from_iter(pictures));
        let find_pictures =
            move |files: &Files| pictures.iter().map(|name| inside(files, &folder, name)).collect();
        // The table of contents is written first, because it says whose the other files are.
        let mut places = vec![self.contents.clone(), self.markdown.clone()];
        places.extend(context.read_files::<Vec<Place>>(find_pictures).await?);
        for place in &places {
            context.host.judge_as_file_tool(FileUse::Write, &place.shown).await?;
        }

        let target = self.clone();
        let mut contents = vec![self.table_of_contents(summary)?.into_bytes()];
        contents.extend(parts);
        let write = move |files: &Files| {
            if !target.is_free() {
                return Ok(false);
            }
            for place in &places {
                files.permit_part(place, &target.markdown)?;
            }
            for (place, content) in places.iter().zip(&contents) {
                files.go_on()?;
                place.create_folder()?;
                place.replace(content.as_slice())?;
            }
            Ok(true)
        };
        context.change_files(write).await
    }

    fn table_of_contents(&self, summary: &Summary) -> Result<String> {
        let modified = self.source.metadata()?.modified().map_err(|error| self.source.failed(error))?;
        let modified = jiff::Timestamp::try_from(modified.into_std()).map_err(Error::internal)?;
        let name = format!("{}.md", self.stem);
        let link = escape_link(&name);
        let mut text = self.start_of_contents();
        text.push_str(&format!("converted: {modified:.0}\n"));
        text.push_str(&format!("pages: {}\nchecksum: sha256:{}\n---\n\n", summary.pages, summary.sha256));
        text.push_str(&format!("# Table of Contents\n\n**Document:** [{name}]({link})\n\n"));
        text.push_str("To read one section, give its lines to `file.slice`, as in `select='12:40'`.\n\n");
        text.push_str("---\n\n## Contents\n\n");
        for Heading { level, title, anchor, first_line, last_line } in &summary.headings {
            let indent = "  ".repeat(level.saturating_sub(1));
            text.push_str(&format!(
                "{indent}- [{title}]({link}#{anchor}) (lines {first_line}-{last_line})\n"
            ));
        }
        Ok(text)
    }
}

fn escape_link(name: &str) -> String {
    let mut link = name.to_owned();
    for character in ['%', ' ', '(', ')', '#'] {
        link = link.replace(character, &format!("%{:02X}", character as u32));
    }
    link
}
