//! What SQLite's authorizer lets a statement do: stay in its own file, and leave the process as it is.

use pegboard_api::text::clip;
use pegboard_api::{Error, ErrorCode};
use rusqlite::hooks::AuthAction;

/// Their argument says what to look at.
const LOOKING_PRAGMAS: [&str; 10] = [
    "foreign_key_check",
    "foreign_key_list",
    "index_info",
    "index_list",
    "index_xinfo",
    "integrity_check",
    "quick_check",
    "table_info",
    "table_list",
    "table_xinfo",
];
const WORKING_PRAGMAS: [&str; 3] = ["incremental_vacuum", "optimize", "wal_checkpoint"];
/// Their value is kept in the file.
const STORED_PRAGMAS: [&str; 3] = ["application_id", "journal_mode", "user_version"];

pub enum Verdict {
    Allowed,
    /// It writes, though SQLite may call the statement read-only.
    Writes,
    Refused(Error),
}

pub fn judge(action: AuthAction) -> Verdict {
    match action {
        // VACUUM attaches a temporary database, which has no name.
        AuthAction::Attach { filename: "" } => Verdict::Allowed,
        AuthAction::Attach { .. } | AuthAction::Unknown { code: rusqlite::ffi::SQLITE_ATTACH, .. } => {
            refused("A statement cannot open another file", "Give VACUUM INTO a plain string or a parameter.")
        }
        AuthAction::Function { function_name: "load_extension" | "fts3_tokenizer" } => {
            refused("SQLite's extensions cannot be loaded", "FTS, R*Tree and JSON are built in.")
        }
        AuthAction::Pragma { pragma_name, pragma_value } => {
            judge_pragma(&pragma_name.to_ascii_lowercase(), pragma_value.is_some())
        }
        _ => Verdict::Allowed,
    }
}

fn judge_pragma(name: &str, has_value: bool) -> Verdict {
    if WORKING_PRAGMAS.contains(&name) || has_value && STORED_PRAGMAS.contains(&name) {
        Verdict::Writes
    } else if !has_value || LOOKING_PRAGMAS.contains(&name) {
        Verdict::Allowed
    } else {
        // The others either end with the call's connection, or hold for Pegboard's own database too.
        let hint = "Only user_version, application_id and journal_mode can be set. \
            For foreign keys, add ?foreign_keys=on to the address.";
        refused(&format!("PRAGMA {} cannot be set", clip(name, 60)), hint)
    }
}

fn refused(message: &str, hint: &str) -> Verdict {
    Verdict::Refused(Error::new(ErrorCode::NotAuthorized, message).hint(hint))
}
