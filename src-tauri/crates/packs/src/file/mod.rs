//! The `file` pack.

mod browse;
mod change;
mod copy;
mod edit;
mod encoding;
mod read;
pub(crate) mod sections;
pub(crate) mod slice;

use encoding::Codec;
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
        "slice" Reads slice::Slice,
        "slice_batch" Reads slice::SliceBatch,
        "copy" Changes copy::Copy,
        "move" Changes copy::Move,
        "delete" Destroys change::Delete,
    ];
    Pack::new("file", "Read, write, edit and find files in the project", tools).short("f").in_project()
}

pub fn utf8() -> String {
    "utf-8".into()
}

impl Files {
    pub(crate) fn text(&self, place: &Place, encoding: &str) -> Result<String> {
        let bytes = self.bytes(place)?;
        let (text, used, is_malformed) = Codec::named(encoding)?.encoding.decode(&bytes);
        if is_malformed || text.contains('\0') {
            return Err(Error::invalid(format!("{} is not {} text", place.shown, used.name()))
                .hint("Unless it is a binary file, read it with its encoding, such as encoding='latin1'."));
        }
        Ok(text.into_owned())
    }
}
