//! What a conversion is asked for, and what it gives.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::contents::Heading;
use crate::kind::Kind;
use crate::markdown::{link_target, link_text};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Request {
    /// What the file is said to be. Anything else is refused.
    pub kind: Option<Kind>,
    /// Where the links to pictures lead. Without it only the Markdown is made.
    pub picture_folder: Option<String>,
    pub include_notes: bool,
    pub include_formulas: bool,
    pub compute_formulas: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Summary {
    /// Such as "2 pages, 1 images".
    pub counts: String,
    /// Pages, slides or sheets. An estimate begins with `~`.
    pub pages: String,
    /// What is missing from the Markdown, or doubtful in it.
    pub warnings: Vec<String>,
    pub picture_names: Vec<String>,
    pub headings: Vec<Heading>,
    pub sha256: String,
}

pub struct Converted {
    pub markdown: String,
    pub counts: String,
    pub pages: String,
    pub warnings: Vec<String>,
}

/// The pictures to save. They are named by their content, so one that is repeated is saved once.
pub struct Pictures<'a> {
    folder: Option<&'a str>,
    pub files: BTreeMap<String, Vec<u8>>,
}

impl<'a> Pictures<'a> {
    pub fn new(folder: Option<&'a str>) -> Self {
        Self { folder, files: BTreeMap::new() }
    }

    pub fn are_saved(&self) -> bool {
        self.folder.is_some()
    }

    /// Gives the Markdown that stands for the picture.
    pub fn add(&mut self, description: &str, extension: &str, bytes: &[u8]) -> String {
        let Some(folder) = self.folder else { return unsaved_picture(description) };
        let hash = hex::encode(Sha256::digest(bytes));
        let mut name = format!("img_{}.{extension}", &hash[..8]);
        if self.files.get(&name).is_some_and(|other| other != bytes) {
            name = format!("img_{hash}.{extension}");
        }
        let label = link_text(if description.trim().is_empty() { &name } else { description });
        let link = format!(
            "![{label}]({})",
            link_target(&format!("{folder}/{name}").replace('%', "%25").replace('#', "%23"))
        );
        self.files.entry(name).or_insert_with(|| bytes.to_vec());
        link
    }
}

pub fn unsaved_picture(description: &str) -> String {
    match description.trim() {
        "" => "[Picture]".into(),
        description => format!("[Picture: {}]", link_text(description)),
    }
}
