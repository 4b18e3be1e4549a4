//! Recording runs and calls, and what is computed from them.

mod charts;
mod dashboard;
mod numbers;
mod recorder;
mod report;
mod savings;
mod summary;

pub use dashboard::dashboard;
pub use recorder::{Recorder, keep_history};
pub use report::{escape_markup, report};
pub use savings::estimate_tokens;
pub use summary::{Period, Summary};

/// How much of each argument list and result the history keeps.
pub const PREVIEW_BYTES: usize = 1000;
