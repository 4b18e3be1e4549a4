//! A reply while it is being written: what the store and the windows hear of it.

use std::time::{Duration, Instant};

use pegboard_api::{Chat, ChatChange, ChatMessage, EngineEvent, Error, ErrorCode, Result};
use serde_json::{Value, json};
use tokio::task::block_in_place;
use tokio_util::sync::CancellationToken;

use crate::Engine;

/// A crash loses at most this much of the reply under way.
const SAVE_EVERY: Duration = Duration::from_secs(1);

#[derive(Default, Clone)]
pub struct Live {
    sequence: u64,
    is_replying: bool,
    status: Option<String>,
    /// The message being written, and its position.
    last: Option<(ChatMessage, usize)>,
    /// When the oldest text came that is not stored yet.
    unsaved_since: Option<Instant>,
    /// Outlives the reply, since speech does.
    stop: CancellationToken,
}

impl Engine {
    /// Blocks.
    pub(crate) fn read_chat(&self, id: i64) -> Result<Chat> {
        // In this order, the store is never behind.
        let live = self.chats.live.lock().get(&id).cloned().unwrap_or_default();
        let mut chat = self.store()?.chat(id)?.0;
        if let Some((message, position)) = live.last {
            ChatChange::Saved { position, message: Box::new(message) }.apply(&mut chat);
        }
        Ok(Chat { is_replying: live.is_replying, status: live.status, sequence: live.sequence, ..chat })
    }

    pub(crate) fn stop_chat(&self, id: i64) {
        self.chats.live.lock().get(&id).inspect(|live| live.stop.cancel());
    }
}

/// The right to write a chat's reply. Dropping it ends the reply.
pub struct Pen {
    pub engine: std::sync::Arc<Engine>,
    pub id: i64,
    pub failure: Option<String>,
}

impl Pen {
    pub fn take(engine: &std::sync::Arc<Engine>, id: i64, stop: CancellationToken) -> Result<Self> {
        let mut all = engine.chats.live.lock();
        let live = all.entry(id).or_default();
        if std::mem::replace(&mut live.is_replying, true) {
            return Err(Error::new(ErrorCode::Conflict, "This chat is still replying")
                .hint("Wait for it, or stop it."));
        }
        std::mem::replace(&mut live.stop, stop).cancel();
        Ok(Self { engine: engine.clone(), id, failure: None })
    }

    fn tell(&self, change: ChatChange, update: impl FnOnce(&mut Live)) {
        let mut all = self.engine.chats.live.lock();
        let live = all.entry(self.id).or_default();
        live.sequence += 1;
        self.engine.announce(EngineEvent::ChatUpdated { id: self.id, sequence: live.sequence, change });
        update(live);
    }

    pub fn save(&self, position: usize, step: &pegboard_chat::Step) -> Result<()> {
        let mut message = step.message.clone();
        message.created_at = pegboard_store::now_ms();
        // A provider may quote the key that it refused.
        message.error.iter_mut().for_each(|error| self.engine.redactor.in_place(error));
        block_in_place(|| {
            self.engine.store()?.save_message(self.id, position, &message, &json!(step.unseen))
        })?;
        let change = ChatChange::Saved { position, message: Box::new(message.clone()) };
        self.tell(change, |live| {
            (live.last, live.unsaved_since, live.status) = (Some((message, position)), None, None)
        });
        Ok(())
    }

    pub fn streamed(&self, thoughts: &str, text: &str) {
        if thoughts.len() + text.len() > 0 {
            self.tell(ChatChange::Streamed { thoughts: thoughts.into(), text: text.into() }, |live| {
                live.unsaved_since.get_or_insert_with(Instant::now);
                if let Some((message, _)) = &mut live.last {
                    message.thoughts += thoughts;
                    message.text += text;
                }
            });
        }
        let due = self.engine.chats.live.lock().get_mut(&self.id).and_then(|live| {
            live.unsaved_since.take_if(|since| since.elapsed() >= SAVE_EVERY)?;
            live.last.clone()
        });
        // A failure here shows when the whole message is saved.
        if let Some((message, position)) = due {
            block_in_place(|| self.engine.store()?.save_message(self.id, position, &message, &Value::Null))
                .ok();
        }
    }

    pub fn set_status(&self, status: Option<String>) {
        if self.engine.chats.live.lock().get(&self.id).is_some_and(|live| live.status != status) {
            self.tell(ChatChange::Status { status: status.clone() }, |live| live.status = status);
        }
    }
}

impl Drop for Pen {
    fn drop(&mut self) {
        let ended = ChatChange::Ended { error: self.failure.take() };
        self.tell(ended, |live| (live.is_replying, live.last, live.status) = (false, None, None));
        self.engine.announce(EngineEvent::ChatsChanged);
    }
}
