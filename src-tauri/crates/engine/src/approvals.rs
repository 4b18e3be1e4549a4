//! The calls that wait for the user.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use parking_lot::Mutex;
use pegboard_api::{Approval, ApprovalAnswer, Decision, EngineEvent, Error, Result};
use pegboard_config::edit;
use pegboard_store::now_ms;
use tokio::sync::oneshot;

use crate::Engine;

const MAX_OPEN: usize = 300;

struct Pending {
    approval: Approval,
    run: i64,
    /// What `policy.approved` would hold.
    rule: String,
    answer: oneshot::Sender<Decision>,
}

#[derive(Default)]
pub struct Approvals {
    open: Mutex<BTreeMap<u64, Pending>>,
    last_id: AtomicU64,
}

/// Takes the request back when it is dropped.
pub struct Ticket<'a> {
    engine: &'a Engine,
    pub id: u64,
    pub answer: oneshot::Receiver<Decision>,
}

impl Drop for Ticket<'_> {
    fn drop(&mut self) {
        self.engine.approvals.open.lock().remove(&self.id);
        self.engine.announce(EngineEvent::ApprovalsChanged);
    }
}

impl Engine {
    pub(crate) fn request_approval(&self, approval: Approval, run: i64, rule: String) -> Result<Ticket<'_>> {
        let (mut open, (sender, answer)) = (self.approvals.open.lock(), oneshot::channel());
        open.retain(|_, pending| pending.approval.expires_at > now_ms());
        if open.len() >= MAX_OPEN {
            return Err(Error::limit(format!("{MAX_OPEN} calls already wait for approval"))
                .hint("Try again once they are answered."));
        }
        // Unlike any of an earlier engine, whose dialog may still be on the screen.
        self.approvals.last_id.fetch_max(now_ms() as u64, Relaxed);
        let id = self.approvals.last_id.fetch_add(1, Relaxed);
        open.insert(id, Pending { approval: Approval { id, ..approval }, run, rule, answer: sender });
        self.announce(EngineEvent::ApprovalsChanged);
        Ok(Ticket { engine: self, id, answer })
    }

    pub(crate) fn pending_approvals(&self) -> Vec<Approval> {
        let open = self.approvals.open.lock();
        open.values()
            .map(|pending| &pending.approval)
            .filter(|approval| approval.expires_at > now_ms())
            .cloned()
            .collect()
    }

    /// Also answers the waiting calls that the decision covers. Blocks.
    pub(crate) fn answer_approval(&self, ApprovalAnswer { id, decision }: ApprovalAnswer) -> Result<()> {
        let (run, rule) = {
            let open = self.approvals.open.lock();
            let pending = open.get(&id).filter(|pending| pending.approval.expires_at > now_ms());
            let pending =
                pending.ok_or_else(|| Error::not_found("That call no longer waits for approval"))?;
            (pending.run, pending.rule.clone())
        };
        if decision == Decision::Always {
            let save = |file: &_| {
                edit::add_to_list(file, &["policy", "approved"], |config| config.policy.approved, &rule)
            };
            self.edit_config(save)
                .map_err(|error| error.hint("The call still waits: allow it once instead."))?;
        }
        let is_covered = |other: &u64, pending: &mut Pending| match decision {
            Decision::Once | Decision::Deny => *other == id,
            Decision::Run => pending.rule == rule && pending.run == run,
            Decision::Always => pending.rule == rule,
        };
        for (_, pending) in self.approvals.open.lock().extract_if(.., is_covered) {
            pending.answer.send(decision).ok();
        }
        self.announce(EngineEvent::ApprovalsChanged);
        Ok(())
    }
}
