//! Changes an .xlsx workbook.

mod book;
mod cells;
mod copy;
mod lines;
mod mover;
mod sheet;
mod sheets;
mod shift;
mod stale;
mod styles;
mod table;
mod write;

use book::Book;
use pegboard_api::{Error, Result};
pub use sheets::create;
use shift::Shift;

use crate::read::Source;
use crate::request::Edit;

/// Gives a sentence that says what was done, and the new file.
pub fn apply(file: &[u8], wanted: Option<&str>, edit: Edit) -> Result<(String, Vec<u8>)> {
    let mut book = Book::open(file)?;
    let sheet = book.find(wanted);
    let sentence = match edit {
        Edit::AddSheet { name } => sheets::add(&mut book.package, &mut book.outline, &name)?,
        Edit::Write { start, rows, meanings } => write::values(&mut book, sheet?, start, &rows, meanings)?,
        Edit::Formula { cell, formula } => write::formula(&mut book, sheet?, cell, &formula)?,
        Edit::Copy { source, target, target_sheet } => {
            let target_sheet = book.find(target_sheet.as_deref().or(wanted))?;
            copy::copy(&mut book, (sheet?, source), (target_sheet, target))?
        }
        Edit::CreateTable { area, name } => table::create(&mut book, file, sheet?, area, name)?,
        Edit::Insert { axis, at, count } => {
            lines::apply(&mut book, sheet?, Shift::insertion(axis, at, count)?)?
        }
        Edit::Delete { axis, at, count } => {
            lines::apply(&mut book, sheet?, Shift::deletion(axis, at, count)?)?
        }
    };
    let saved = book.save()?;
    if let Err(error) = Source::open(&saved) {
        return Err(Error::invalid(format!("The edited workbook could not be read back. {}", error.message)));
    }
    Ok((sentence, saved))
}

/// For an edit that would leave something broken.
fn refusal(why: impl Into<String>) -> Error {
    Error::invalid(why)
        .hint("The file is unchanged. Choose other cells, or make this change in a spreadsheet program.")
}
