//! What kind of document a file is.

use anydoc::{ConvertError, Format};
use pegboard_api::{Error, Result};
use serde::{Deserialize, Serialize};

use crate::{package, refusal};

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Kind {
    Pdf,
    Word,
    Slides,
    Workbook,
}

impl Kind {
    /// What a file's name says.
    pub fn of_name(name: &str) -> Option<Self> {
        let (_, extension) = name.rsplit_once('.')?;
        match extension.to_ascii_lowercase().as_str() {
            "pdf" => Some(Self::Pdf),
            "docx" | "docm" | "doc" | "odt" | "rtf" => Some(Self::Word),
            "pptx" | "pptm" | "ppsx" => Some(Self::Slides),
            "xlsx" | "xlsm" | "xls" | "ods" => Some(Self::Workbook),
            _ => None,
        }
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::Pdf => "PDF",
            Self::Word => "Word document",
            Self::Slides => "presentation",
            Self::Workbook => "workbook",
        }
    }

    fn function(self) -> &'static str {
        match self {
            Self::Pdf => "pdf",
            Self::Word => "word",
            Self::Slides => "powerpoint",
            Self::Workbook => "excel",
        }
    }
}

/// What the content says, which must agree with `expected`.
pub fn identify(file: &[u8], expected: Option<Kind>) -> Result<(Kind, Format)> {
    if package::is_zip(file) {
        package::check(file)?;
    }
    let Some(format) = Format::from_bytes(file) else { return Err(unknown(file, expected)) };
    let kind = match format {
        Format::Pdf => Kind::Pdf,
        Format::Doc | Format::Docx | Format::Odt | Format::Rtf => Kind::Word,
        Format::Pptx => Kind::Slides,
        Format::Excel | Format::Ods => Kind::Workbook,
        Format::Ppt | Format::Odp => {
            return Err(Error::invalid("It is a .ppt or .odp presentation, which cannot be read")
                .hint("Save it as .pptx."));
        }
        Format::Epub | Format::Csv => return Err(unknown(file, expected)),
    };
    match expected {
        Some(expected) if expected != kind => {
            Err(Error::invalid(format!("It is a {}, not a {}", kind.noun(), expected.noun()))
                .hint(format!("convert.{} reads it.", kind.function())))
        }
        _ => Ok((kind, format)),
    }
}

fn unknown(file: &[u8], expected: Option<Kind>) -> Error {
    const COMPOUND_FILE: &[u8] = b"\xD0\xCF\x11\xE0";
    if file.is_empty() {
        return Error::invalid("It is empty");
    }
    // Office keeps an encrypted document of any kind in the same wrapper, which each of the readers knows.
    if file.starts_with(COMPOUND_FILE) {
        return match anydoc::to_document(file, Format::Docx) {
            Err(ConvertError::Encrypted) => refusal::encrypted(),
            _ => refusal::damaged("it begins like an Office file, but holds no document"),
        };
    }
    let wanted = expected.map_or("PDF, Word document, presentation or workbook", Kind::noun);
    let is_text = !package::is_zip(file) && !file.iter().take(1024).any(|byte| *byte == 0);
    if is_text {
        return Error::invalid(format!("It is text, not a {wanted}")).hint("file.read reads it.");
    }
    Error::invalid(format!("It is not a {wanted}"))
}
