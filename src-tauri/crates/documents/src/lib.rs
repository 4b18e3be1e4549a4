//! Turns documents into Markdown.

mod cautions;
mod contents;
mod converted;
mod kind;
mod markdown;
mod package;
mod pdf;
mod refusal;
mod render;
mod runs;
mod sheets;
mod slides;
mod word;

use anydoc::Format;
pub use contents::Heading;
use converted::{Converted, Pictures};
pub use converted::{Request, Summary};
pub use kind::Kind;
use pegboard_api::{Error, Result};
use pegboard_system::worker::Reply;
use sha2::{Digest, Sha256};

pub const WORKER: &str = "documents";

/// Runs in a worker process. The reply is a [`Summary`]; its parts are the Markdown, then the pictures.
pub fn work(request: Request, file: Vec<u8>) -> Result<Reply> {
    let (kind, format) = kind::identify(&file, request.kind)?;
    let mut pictures = Pictures::new(request.picture_folder.as_deref());
    let Converted { markdown, counts, pages, warnings } = match format {
        Format::Pdf => pdf::convert(&file, &mut pictures)?,
        Format::Doc | Format::Docx | Format::Odt | Format::Rtf => {
            word::convert(&file, format, &mut pictures)?
        }
        Format::Pptx => slides::convert(&file, request.include_notes, &mut pictures)?,
        Format::Excel | Format::Ods => sheets::convert(&file, format, &request)?,
        _ => return Err(Error::internal(format!("There is no reader for this {}", kind.noun()))),
    };
    let (picture_names, picture_files): (Vec<_>, Vec<_>) = pictures.files.into_iter().unzip();
    let mut summary = Summary { counts, pages, warnings, picture_names, ..Summary::default() };
    if request.picture_folder.is_some() {
        summary.headings = contents::headings(&markdown);
        summary.sha256 = hex::encode(Sha256::digest(&file));
    }
    let mut reply = Reply::of(&summary)?;
    reply.parts.push(markdown.into_bytes());
    reply.parts.extend(picture_files);
    Ok(reply)
}
