//! Reading and replacing the text of one config file.

use std::io::Write;
use std::path::Path;

use pegboard_api::{ConfigFile, ConfigFileEdit, Diagnostic, Error, ErrorCode, Result};

use super::changed_meanwhile;
use crate::node;

const BOM: &str = "\u{feff}";

fn unreadable(problem: Diagnostic) -> Error {
    Error::invalid(problem.to_string())
}

pub fn read_text(file: &Path) -> Result<ConfigFile> {
    let text = node::decode(&node::read_bytes(file).map_err(unreadable)?, file).map_err(unreadable)?;
    Ok(ConfigFile { path: file.display().to_string(), text: text.replace("\r\n", "\n") })
}

pub fn replace_text(ConfigFileEdit { path, before, after }: ConfigFileEdit) -> Result<()> {
    rewrite(Path::new(&path), |text| match text.replace("\r\n", "\n") == before {
        true => Ok(after.replace("\r\n", "\n")),
        false => Err(changed_meanwhile(&path)),
    })
}

/// Replaces the file atomically, through any symlink, keeping its mode, line endings and BOM.
pub(super) fn rewrite(file: &Path, edit: impl FnOnce(&str) -> Result<String>) -> Result<()> {
    let failed = |error: std::io::Error| {
        Error::new(ErrorCode::Storage, format!("{} cannot be saved: {error}", file.display()))
            .hint("It is unchanged. Check its permissions and the free space.")
    };
    let target = dunce::canonicalize(file).map_err(failed)?;
    let original = node::read_bytes(&target).map_err(unreadable)?;
    let text = node::decode(&original, file).map_err(unreadable)?;
    let only_crlf = text.contains("\r\n") && text.matches("\r\n").count() == text.matches('\n').count();
    let mut edited =
        if only_crlf { edit(&text.replace("\r\n", "\n"))?.replace('\n', "\r\n") } else { edit(&text)? };
    if original.starts_with(BOM.as_bytes()) {
        edited.insert_str(0, BOM);
    }
    if edited.len() as u64 > node::MAX_FILE_BYTES {
        return Err(Error::limit(format!("{} would pass the limit of 8 MB", file.display()))
            .hint("It is unchanged. Split it with `include`."));
    }

    let permissions = target.metadata().map_err(failed)?.permissions();
    if permissions.readonly() {
        return Err(failed(std::io::ErrorKind::PermissionDenied.into()));
    }
    let mut draft = tempfile::NamedTempFile::new_in(target.parent().unwrap_or(&target)).map_err(failed)?;
    draft.write_all(edited.as_bytes()).map_err(failed)?;
    draft.as_file().set_permissions(permissions).and_then(|()| draft.as_file().sync_all()).map_err(failed)?;
    if node::read_bytes(&target).map_err(unreadable)? != original {
        return Err(Error::new(ErrorCode::Conflict, format!("{} changed during the edit", file.display()))
            .hint("Try again."));
    }
    draft.persist(&target).map(drop).map_err(|error| failed(error.error))
}
