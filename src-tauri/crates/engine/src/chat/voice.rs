//! The `speak` capability: finding piper, fetching the voice, and sending sound to the window.

use std::path::PathBuf;
use std::sync::Arc;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use pegboard_api::{EngineEvent, Result, VoiceStatus};
use pegboard_chat::speech::Voice;
use pegboard_config::variables::resolve_path;
use tokio::sync::{broadcast, mpsc};
use tokio::task::block_in_place;
use tokio_util::sync::CancellationToken;

use crate::Engine;

/// The window hears of the download once for this many bytes.
const STEP_BYTES: u64 = 1 << 20;

impl Engine {
    /// Blocks.
    pub(super) fn piper(&self) -> Option<PathBuf> {
        let snapshot = self.snapshot();
        let name = &snapshot.config().chat.piper;
        match name.contains(std::path::is_separator) {
            true => Some(resolve_path(name, &snapshot.folder)).filter(|path| path.is_file()),
            false => pegboard_packs::program::find(&[name], &self.child_environment.read()),
        }
    }

    fn voice(&self) -> Result<Voice> {
        let snapshot = self.snapshot();
        match snapshot.config().chat.voice.trim() {
            path if path.ends_with(".onnx") => Ok(Voice::at(resolve_path(path, &snapshot.folder))),
            name => Voice::named(name, &self.paths.model.with_file_name("voices")),
        }
    }

    /// Blocks.
    pub(crate) fn voice_status(&self) -> VoiceStatus {
        let (voice, is_present) =
            (self.snapshot().config().chat.voice.clone(), self.voice().is_ok_and(|voice| voice.is_present()));
        VoiceStatus { voice, is_present, ..self.chats.voice.lock().clone() }
    }

    fn set_voice_status(&self, status: VoiceStatus) {
        if std::mem::replace(&mut *self.chats.voice.lock(), status.clone()) != status {
            self.announce(EngineEvent::VoiceChanged);
        }
    }

    fn note_voice_outcome<T>(&self, outcome: Result<T>) -> Option<T> {
        self.set_voice_status(VoiceStatus {
            problem: outcome.as_ref().err().map(ToString::to_string),
            ..VoiceStatus::default()
        });
        outcome.ok()
    }

    /// The download goes on without the caller.
    pub(crate) fn fetch_voice(self: &Arc<Self>) -> tokio::task::JoinHandle<Option<Voice>> {
        let engine = self.clone();
        tokio::spawn(async move {
            let _one_at_a_time = engine.chats.voice_download.lock().await;
            let mut shown = None;
            let mut show = |fetched: u64, size_bytes| {
                if shown.replace(fetched / STEP_BYTES) != Some(fetched / STEP_BYTES) {
                    engine.set_voice_status(VoiceStatus {
                        fetched_bytes: Some(fetched),
                        size_bytes,
                        ..VoiceStatus::default()
                    });
                }
            };
            let fetch = async {
                let voice = engine.voice()?;
                if !voice.is_present() {
                    show(0, None);
                    voice.fetch(&pegboard_search::model::hub(), show).await?;
                }
                Ok(voice)
            };
            engine.note_voice_outcome(fetch.await)
        })
    }

    /// Reads what is sent to the channel, if piper is installed.
    pub(super) fn speak(
        self: &Arc<Self>,
        id: i64,
        events: broadcast::Sender<EngineEvent>,
        stop: CancellationToken,
    ) -> Option<mpsc::UnboundedSender<String>> {
        let (engine, piper, (sender, pieces)) =
            (self.clone(), block_in_place(|| self.piper())?, mpsc::unbounded_channel());
        tokio::spawn(stop.run_until_cancelled_owned(async move {
            let voice = engine.fetch_voice().await.ok()??;
            let environment = engine.child_environment.read().clone();
            let play = |sample_rate, samples: &[u8]| {
                events
                    .send(EngineEvent::ChatSpoke {
                        id,
                        sample_rate,
                        samples: BASE64_STANDARD.encode(samples),
                    })
                    .ok();
            };
            engine.note_voice_outcome(voice.read_aloud(&piper, &environment, pieces, play).await)
        }));
        Some(sender)
    }
}
