//! The work that an engine hands to a process of its own. Only this program holds its code.

use std::process::ExitCode;

use pegboard_system::worker;

/// `None` unless this process was started as a worker.
pub fn run_if_worker() -> Option<ExitCode> {
    match worker::asked_for()?.as_str() {
        pegboard_documents::WORKER => Some(worker::serve(pegboard_documents::work)),
        pegboard_workbooks::WORKER => Some(worker::serve(pegboard_workbooks::work)),
        _ => None,
    }
}
