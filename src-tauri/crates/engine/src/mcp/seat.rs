//! Which of the engine's clients an MCP request counts as.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use pegboard_ipc::{Exposure, Role};

use crate::Engine;
use crate::client::Membership;

/// One HTTP token at one address. Its requests without a session are one client, which leaves when it falls silent.
pub struct Seat {
    engine: Arc<Engine>,
    token: crate::Token,
    exposure: Exposure,
    patience: Duration,
    taken: Mutex<Option<(Arc<Membership>, Instant)>>,
}

impl Seat {
    pub fn new(engine: Arc<Engine>, token: crate::Token, exposure: Exposure, patience: Duration) -> Self {
        Self { engine, token, exposure, patience, taken: Mutex::default() }
    }

    pub fn newcomer(&self) -> Arc<Membership> {
        let member =
            self.engine.admit(Role::Agent, Default::default(), self.exposure.clone(), self.token.choice());
        self.engine.rename(&member.client, &self.token.name);
        Arc::new(member)
    }

    pub fn occupant(self: &Arc<Self>) -> Arc<Membership> {
        let mut taken = self.taken.lock();
        let member = taken.take().map_or_else(
            || {
                tokio::spawn(self.clone().vacate_when_silent());
                self.newcomer()
            },
            |(member, _)| member,
        );
        taken.insert((member, Instant::now())).0.clone()
    }

    async fn vacate_when_silent(self: Arc<Self>) {
        let is_silent = |(member, last): &mut (Arc<Membership>, Instant)| {
            last.elapsed() >= self.patience && Arc::strong_count(member) == 1
        };
        while self.taken.lock().take_if(is_silent).is_none() {
            tokio::time::sleep(self.patience / 4).await;
        }
    }
}
