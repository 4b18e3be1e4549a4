//! The `file` pack.

mod browse;
mod change;
mod edit;
mod read;
pub(crate) mod sections;

use encoding_rs::Encoding;
use pegboard_api::{Error, Result};

use crate::Pack;
use crate::ripgrep::Grep;
use crate::roots::{Files, Place};
use crate::tool::tools;

pub fn pack() -> Pack {
    let tools = tools![
        "read" Reads read::Read,
        "read_batch" Reads read::ReadBatch,
        "write" Changes change::Write,
        "edit" Changes edit::Edit,
        "list" Reads browse::List,
        "tree" Reads browse::Tree,
        "search" Reads browse::Search,
        "grep" Reads Grep,
        "info" Reads browse::Info,
        "toc" Reads sections::Toc,
        "slice" Reads sections::Slice,
        "copy" Changes change::Copy,
        "move" Changes change::Move,
        "delete" Destroys change::Delete,
    ];
    Pack::new("file", "Read, write, edit and find files in the project", tools).short("f").in_project()
}

/// Takes Python's spellings too, such as `latin-1` and `utf_8`.
fn encoding_named(name: &str) -> Result<&'static Encoding> {
    let name = name.to_lowercase().replace('_', "-");
    let labels =
        [name.trim_end_matches("-sig").to_owned(), name.replace('-', ""), name.replace("-16-", "-16")];
    labels.iter().find_map(|label| Encoding::for_label_no_replacement(label.as_bytes())).ok_or_else(|| {
        Error::invalid(format!("No encoding is named {name}"))
            .hint("Try utf-8, utf-16, latin1, shift_jis or gbk.")
    })
}

pub fn utf8() -> String {
    "utf-8".into()
}

impl Files {
    pub(crate) fn text(&self, place: &Place, encoding: &str) -> Result<String> {
        let bytes = self.bytes(place)?;
        let (text, used, is_malformed) = encoding_named(encoding)?.decode(&bytes);
        if is_malformed || text.contains('\0') {
            return Err(Error::invalid(format!("{} is not {} text", place.shown, used.name()))
                .hint("Unless it is a binary file, read it with its encoding, such as encoding='latin1'."));
        }
        Ok(text.into_owned())
    }
}
