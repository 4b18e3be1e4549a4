//! Reads and edits spreadsheets.
//!
//! calamine reads the cells. An edit changes the workbook's XML in place and copies every other part as it is,
//! since a library that loads and saves the whole workbook drops what it has no model for.

pub mod address;
mod dates;
mod edit;
mod formula;
mod outline;
mod package;
mod read;
pub mod request;
mod xml;

use pegboard_api::Result;
use pegboard_system::worker::Reply;

use crate::request::Request;

pub const WORKER: &str = "workbooks";

/// Runs in a worker process. A change gives a sentence about it, and the new file as the only part.
pub fn work(request: Request, file: Vec<u8>) -> Result<Reply> {
    let (sentence, saved) = match request {
        Request::Read { sheet, query } => {
            let json = read::answer(&file, sheet.as_deref(), query)?;
            return Ok(Reply { json, parts: Vec::new() });
        }
        Request::Create { sheets } => (String::new(), edit::create(&sheets)?),
        Request::Edit { sheet, edit } => edit::apply(&file, sheet.as_deref(), edit)?,
    };
    Ok(Reply { parts: vec![saved], ..Reply::of(&sentence)? })
}
