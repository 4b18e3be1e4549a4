//! What one client holds from run to run. No other client can reach it, and it ends with its client.

mod answers;
mod kept;
mod results;
mod slots;

use std::collections::HashMap;
use std::sync::Arc;

pub use answers::{Answer, BackgroundRun};
use kept::Kept;
pub use kept::KeptValue;
use parking_lot::Mutex;
use pegboard_packs::stored_texts::HandleNotes;
use pegboard_packs::timer_state::Timers;
use pegboard_system::job::Job;
pub use results::{CallResult, Results};
use slots::Slots;

pub struct Belongings {
    pub kept: Mutex<Kept>,
    /// Those of its last run that called a tool.
    pub previous: Mutex<Arc<Results>>,
    pub runs: Mutex<Slots<BackgroundRun>>,
    pub jobs: Mutex<Slots<Job>>,
    pub timers: Mutex<Timers>,
    pub handles: Mutex<HandleNotes>,
    /// What the user allowed "for this agent", each with the rules of asking that were in force then.
    pub approved: Mutex<HashMap<String, String>>,
}

impl Belongings {
    /// A run that got no results, such as one for help, leaves the earlier ones in place.
    pub fn leave_results(&self, results: &Arc<Results>) {
        if !results.calls().is_empty() {
            *self.previous.lock() = results.clone();
        }
    }

    /// A run that is still ending may hold its client for a moment, so the memory is given back here.
    pub(super) fn clear(&self) {
        *self.kept.lock() = Kept::default();
        *self.previous.lock() = Arc::default();
        self.approved.lock().clear();
    }
}

impl Default for Belongings {
    fn default() -> Self {
        Self {
            kept: Mutex::default(),
            previous: Mutex::default(),
            runs: Mutex::new(Slots::new("background run", "ot.cancel", BackgroundRun::is_running)),
            jobs: Mutex::new(Slots::new("job", "shell.stop", Job::is_running)),
            timers: Mutex::default(),
            handles: Mutex::default(),
            approved: Mutex::default(),
        }
    }
}
