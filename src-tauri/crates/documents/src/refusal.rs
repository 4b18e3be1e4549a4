//! Why a file cannot be read, in the same words for every format.

use std::fmt::Display;

use anydoc::ConvertError;
use pegboard_api::Error;
use pegboard_api::text::clip;

pub fn damaged(cause: impl Display) -> Error {
    Error::invalid(format!("It is damaged ({})", clip(&cause.to_string(), 200)))
        .hint("Open it in the program that made it, and save it again.")
}

pub fn encrypted() -> Error {
    Error::invalid("It is encrypted").hint("The user can save a copy without the password.")
}

pub fn too_large(how: impl Display) -> Error {
    Error::limit(format!("It is too large: {how}")).hint("Split the file.")
}

pub fn from_anydoc(error: ConvertError) -> Error {
    match error {
        ConvertError::Encrypted => encrypted(),
        ConvertError::ResourceLimit { detail, .. } => too_large(detail),
        ConvertError::Unsupported(what) => Error::invalid(format!("It cannot be read: {what}")),
        other => damaged(other),
    }
}
