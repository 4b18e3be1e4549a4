//! From a user's message to a running turn.

use crate::run::{EventSink, Membership, Run};
use crate::state::{Arrival, Purpose};
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;
use pegboard_api::{
    Capability, ChatEnding, ChatMessage, ChatResult, ChatSettings, ChatTurn, EngineEvent, Error, Result,
};
use pegboard_chat::{Host, ModelFacts, Provider, Sender, Step, Summary, ToolSpec, Turn};
use pegboard_config::variables::resolve_path;
use pegboard_ipc::{Exposure, ProfileChoice, Role};
use serde_json::{Map, Value};
use tokio::sync::{broadcast, mpsc};
use tokio::task::block_in_place;
use tokio_util::sync::CancellationToken;

use super::live::ReplyWriter;
use super::{Chats, one_line, tools};

const MAX_TEXT_BYTES: usize = 4 << 20;
const MAX_MESSAGES: usize = 10_000;
const TITLE_BYTES: usize = 60;

/// A chat's place as a client. It lasts between turns, so that its own copies of servers and its summary do.
pub struct ChatClient {
    key: (i64, Option<PathBuf>, bool),
    member: Membership,
    summary: Mutex<Option<Summary>>,
}

/// The window or terminal that asks for a reply.
pub struct Asker<'a> {
    pub member: &'a Membership,
    pub chats: &'a Arc<Chats>,
    /// Of the chat that it wrote in last.
    pub last_client: &'a Mutex<Option<Arc<ChatClient>>>,
    pub on_run_event: EventSink,
    pub own_events: broadcast::Sender<EngineEvent>,
}

struct Replier {
    writer: ReplyWriter,
    client: Arc<ChatClient>,
    settings: ChatSettings,
    on_run_event: EventSink,
    speech: Option<mpsc::UnboundedSender<String>>,
    stop: CancellationToken,
}

impl Asker<'_> {
    fn client_for(&self, id: i64, settings: &ChatSettings) -> Result<Arc<ChatClient>> {
        let engine = self.member.engine();
        let folder = settings
            .folder
            .as_deref()
            .map(|folder| resolve_path(folder.trim(), engine.paths().config_folder()));
        if let Some(folder) = folder.as_ref().filter(|folder| !folder.is_dir()) {
            return Err(Error::not_found(format!("The chat's folder {} does not exist", folder.display()))
                .hint("Choose another, or none."));
        }
        let key = (id, folder.clone(), settings.is_direct);
        let mut held = self.last_client.lock();
        if let Some(client) = held.as_ref().filter(|client| client.key == key) {
            return Ok(client.clone());
        }
        let exposure = if settings.is_direct { Exposure::Direct } else { Exposure::Run };
        let asker = self.member.client();
        let arrival = Arrival {
            purpose: Purpose::Chat,
            stated_folder: folder,
            environment: asker.environment().clone(),
            identity: Some(format!("chat:{id}")),
            ..Arrival::new(Role::Agent, exposure, asker.chosen_profile())
        };
        let member = Membership::admit(engine, arrival);
        // An asker that has a profile keeps to it, whatever the chat was given.
        if let named @ ProfileChoice::Named(_) = asker.chosen_profile() {
            member.client().choose_profile(named);
        }
        member.rename("chat");
        Ok(held.insert(Arc::new(ChatClient { key, member, summary: Mutex::default() })).clone())
    }

    pub async fn send(self, ChatTurn { id, text, keep }: ChatTurn) -> Result<()> {
        let engine = self.member.engine();
        let stop = self.member.client().gone().child_token();
        match &text {
            Some(text) if text.trim().is_empty() => return Err(Error::invalid("The message is empty")),
            Some(text) if text.len() > MAX_TEXT_BYTES => {
                return Err(Error::limit("The message is over the limit of 4 MB"));
            }
            _ => {}
        }
        let writer = ReplyWriter::take(self.chats, id, stop.clone())?;
        let (chat, unseen) = block_in_place(|| engine.store()?.chats().chat(id))?;
        let settings = chat.settings.clone();
        let provider = self.chats.provider(self.member.client(), &settings.provider).await?;
        if settings.model.trim().is_empty() {
            return Err(Error::invalid("The chat has no model").hint("Choose one."));
        }
        let is_answer =
            |message: &ChatMessage| message.ending != Some(ChatEnding::Failed) && !message.text.is_empty();
        if text.is_none() && chat.messages.iter().skip(keep.unwrap_or(usize::MAX)).any(is_answer) {
            writer.keep_old_answer();
        }
        let step =
            |(message, unseen)| Step { message, unseen: serde_json::from_value(unseen).unwrap_or_default() };
        let mut history =
            Vec::from_iter(chat.messages.into_iter().zip(unseen).take(keep.unwrap_or(usize::MAX)).map(step));
        if history.len() >= MAX_MESSAGES {
            return Err(
                Error::limit("The chat has reached its limit of 10,000 messages").hint("Start a new one.")
            );
        }
        let client = self.client_for(id, &settings)?;
        let has = |capability| settings.capabilities.contains(&capability);
        client
            .summary
            .lock()
            .take_if(|summary| summary.covered >= history.len() || !has(Capability::Summarize));
        if let Some(text) = text {
            let title = chat.title.is_empty().then(|| one_line(&text, TITLE_BYTES));
            let step = Step {
                message: ChatMessage { is_user: true, text, ..ChatMessage::default() },
                ..Step::default()
            };
            writer.save(history.len(), &step)?;
            history.push(step);
            block_in_place(|| engine.store()?.chats().edit_chat(id, title.as_deref(), None))?;
            engine.announce(EngineEvent::ChatsChanged);
        } else if history.last().is_none_or(|last| !last.message.is_user && last.message.calls.is_empty()) {
            return Err(Error::invalid("There is nothing to answer").hint("Send a message."));
        }
        let is_spoken = has(Capability::Speak) && self.member.client().role() == Role::Window;
        let speech = is_spoken
            .then(|| {
                self.chats.speak(
                    id,
                    engine.environment().for_call_of(self.member.client()),
                    self.own_events,
                    stop.clone(),
                )
            })
            .flatten();
        let replier = Replier { writer, client, settings, on_run_event: self.on_run_event, speech, stop };
        engine.runs().spawn(replier.reply(provider, history));
        Ok(())
    }
}

impl Replier {
    fn run(&self) -> Run {
        Run::new(&self.client.member).followed_by(self.on_run_event.clone())
    }

    fn speak(&self, text: &str) {
        if let Some(speech) = self.speech.as_ref().filter(|_| !text.is_empty()) {
            // Sending fails once the speech has been stopped, or has failed and said so.
            speech.send(text.into()).ok();
        }
    }

    async fn reply(self, provider: Provider, history: Vec<Step>) {
        let chats = &self.writer.chats;
        let engine = &chats.engine;
        let settings = &self.settings;
        let selection = Arc::new(tools::selection(settings, Some(&provider), &engine.snapshot()));
        self.client.member.client().select_tools(selection.clone());
        let summarizes = settings.capabilities.contains(&Capability::Summarize);
        let facts = async {
            if provider.needs_facts() || summarizes {
                chats.model_facts(&provider, &settings.model).await
            } else {
                ModelFacts::default()
            }
        };
        let preparing =
            async { futures::future::join(tools::specs(&self.run(), settings, &selection), facts).await };
        let ((tools, advice), facts) = self.stop.run_until_cancelled(preparing).await.unwrap_or_default();
        let system = format!("{}\n\n{advice}", settings.system_prompt).trim().to_owned();
        let lacks_window = summarizes && facts.window.is_none();
        let max_steps = engine.snapshot().config().chat.max_steps;
        let turn = Turn {
            host: &self,
            provider: &provider,
            settings,
            facts,
            system,
            tools,
            max_steps,
            stop: &self.stop,
        };
        let mut summary = self.client.summary.lock().take();
        let outcome = turn.run(history, &mut summary).await;
        *self.client.summary.lock() = summary;
        if let Err(error) = outcome {
            self.writer.fail(error.to_string());
        }
        // A local server tells the window only while the model is loaded, as it is just after a reply.
        if lacks_window {
            let chats = self.writer.chats.clone();
            let model = self.settings.model.clone();
            tokio::spawn(async move { chats.model_facts(&provider, &model).await });
        }
    }
}

impl Sender for Replier {
    fn mask(&self, value: &mut Value) {
        self.writer.chats.engine.redactor().value(value);
    }

    fn streamed(&self, thoughts: &str, text: &str) {
        self.speak(text);
        self.writer.streamed(thoughts, text);
    }

    fn set_status(&self, status: Option<String>) {
        self.writer.set_status(status);
    }
}

impl Host for Replier {
    fn save(&self, position: usize, step: &Step) -> Result<()> {
        // A step's last sentence need not end in a space.
        self.speak("\n");
        self.writer.save(position, step)
    }

    async fn call(&self, tool: &ToolSpec, arguments: Map<String, Value>) -> ChatResult {
        let run = self.run();
        let is_direct = self.settings.is_direct;
        let name = tool.name.clone();
        let stop = self.stop.clone();
        // On a task of its own, a call that is stopped still ends in order and is recorded.
        let call = tokio::spawn(async move { tools::call(run, is_direct, &name, arguments, &stop).await });
        call.await.unwrap_or_else(|error| ChatResult {
            text: error.to_string(),
            is_error: true,
            ..ChatResult::default()
        })
    }

    fn estimate_tokens(&self, text: &str) -> u64 {
        pegboard_tools::estimate_tokens(text).unsigned_abs()
    }
}
