//! Each provider's form of a request and of a stream.

mod anthropic;
mod gemini;
mod ollama;
mod openai;
mod responses;
mod schema;

use pegboard_api::{Capability, ChatCall, ChatMessage, ChatParameters, Media};
use pegboard_config::Protocol;
use serde_json::{Map, Value, json};

use crate::draft::Draft;
use crate::fallback::Fallback;
use crate::{ModelFacts, Provider, Step, ToolSpec};

/// Anthropic's limit, which is the lowest.
const MAX_IMAGE_BYTES: usize = 5 << 20;
const NO_RESULT: &str = "The call was interrupted. It may or may not have been carried out.";

#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub provider: &'a Provider,
    pub model: &'a str,
    pub facts: &'a ModelFacts,
    pub parameters: &'a ChatParameters,
    pub system: &'a str,
    pub steps: &'a [&'a Step],
    pub tools: &'a [ToolSpec],
    pub native: &'a [Capability],
    /// Later requests will begin as this one does, so it pays to have it cached.
    pub is_continued: bool,
    /// Asks for a JSON object, where the protocol has a field for that.
    pub wants_json: bool,
    /// Text that does not fit the model's window is an error. Ollama would otherwise drop a part of it.
    pub must_fit: bool,
}

pub struct Wire {
    /// The path below the base URL, and the body.
    pub request: fn(&Request) -> (String, Value),
    pub read: fn(&Value, &mut Draft),
}

pub fn wire(protocol: Protocol) -> Wire {
    match protocol {
        Protocol::Openai => Wire { request: openai::request, read: openai::read },
        Protocol::Responses => Wire { request: responses::request, read: responses::read },
        Protocol::Anthropic => Wire { request: anthropic::request, read: anthropic::read },
        Protocol::Gemini => Wire { request: gemini::request, read: gemini::read },
        Protocol::Ollama => Wire { request: ollama::request, read: ollama::read },
    }
}

/// One side's say in the history.
enum Said<'a> {
    User(String),
    /// With its own form, where this model wrote it.
    Model(&'a ChatMessage, Option<&'a [Value]>),
}

/// A call's result as the model gets it.
struct Answer<'a> {
    call: &'a ChatCall,
    text: String,
    images: Vec<&'a Media>,
    is_error: bool,
}

impl<'a> Request<'a> {
    pub fn author(&self) -> String {
        format!("{} {:?} {}", self.provider.name, self.provider.protocol, self.model)
    }

    /// Where among the steps this model last needed `fallback`.
    pub fn last_use_of(&self, fallback: Fallback) -> Option<usize> {
        let author = self.author();
        self.steps
            .iter()
            .rposition(|step| step.unseen.author == author && step.unseen.fallbacks.contains(&fallback))
    }

    /// Strict servers refuse an empty reply, and two messages of the user's in a row.
    fn history(&self) -> Vec<Said<'a>> {
        let (mut history, author) = (Vec::new(), self.author());
        for Step { message, unseen } in self.steps {
            let own =
                Some(&unseen.content[..]).filter(|content| unseen.author == author && !content.is_empty());
            match history.last_mut() {
                Some(Said::User(text)) if message.is_user => text.extend(["\n\n", &message.text]),
                _ if message.is_user => history.push(Said::User(message.text.clone())),
                _ if message.text.trim().is_empty()
                    && (message.calls.is_empty() || own.is_none() && our_calls(message).next().is_none()) => {
                }
                _ => history.push(Said::Model(message, own)),
            }
        }
        history
    }

    fn answers(&self, message: &'a ChatMessage) -> Vec<Answer<'a>> {
        let is_sent = |media: &&Media| {
            self.provider.takes_images
                && media.data.len() <= MAX_IMAGE_BYTES
                && ["image/png", "image/jpeg", "image/webp"].contains(&media.mime_type.as_str())
        };
        let answer = |call: &'a ChatCall| {
            let Some(result) = &call.result else {
                return Answer { call, text: NO_RESULT.into(), images: Vec::new(), is_error: true };
            };
            let (images, others): (Vec<_>, Vec<_>) = result.media.iter().partition(is_sent);
            let notes =
                others.iter().map(|media| format!("[The user was shown a file of type {}]", media.mime_type));
            let lines = Vec::from_iter(
                [result.text.clone()].into_iter().filter(|text| !text.trim().is_empty()).chain(notes),
            );
            let text = if lines.is_empty() { "(no text)".into() } else { lines.join("\n") };
            Answer { call, text, images, is_error: result.is_error }
        };
        our_calls(message).map(answer).collect()
    }

    /// As Chat Completions and Ollama list them.
    fn functions(&self) -> Vec<Value> {
        self.tools.iter().map(|tool| json!({"type": "function", "function": tool})).collect()
    }

    fn system_message(&self) -> Vec<Value> {
        Vec::from_iter((!self.system.is_empty()).then(|| json!({"role": "system", "content": self.system})))
    }
}

fn our_calls(message: &ChatMessage) -> impl Iterator<Item = &ChatCall> {
    message.calls.iter().filter(|call| !call.is_native)
}

/// Servers refuse a history that holds malformed arguments.
fn arguments(call: &ChatCall) -> Map<String, Value> {
    serde_json::from_str(&call.arguments).unwrap_or_default()
}

fn data_url(media: &Media) -> String {
    format!("data:{};base64,{}", media.mime_type, media.data)
}

fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// An object without its fields that are null or empty.
fn compact(mut object: Value) -> Value {
    let is_empty =
        |value: &Value| value.is_null() || *value == "" || *value == json!([]) || *value == json!({});
    object.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !is_empty(value)));
    object
}

#[test]
fn no_stream_however_odd_makes_a_reader_panic() {
    const WORDS: &str = "type index delta choices message content content_block content_block_start content_block_delta \
        content_block_stop tool_use server_tool_use text_delta citations_delta input_json_delta tool_calls function id name \
        arguments item response output_index response.output_item.done function_call candidates parts functionCall text done";
    fn value(random: &mut fastrand::Rng, words: &[&str], depth: u8) -> Value {
        let word = |random: &mut fastrand::Rng| words[random.usize(..words.len())].to_owned();
        match random.u8(..if depth == 0 { 3 } else { 7 }) {
            0 => random.u64(..2).into(),
            1 | 2 => word(random).into(),
            3 => json!([value(random, words, depth - 1)]),
            _ => (0..12).map(|_| (word(random), value(random, words, depth - 1))).collect(),
        }
    }
    let (mut random, words) = (fastrand::Rng::with_seed(8), Vec::from_iter(WORDS.split_whitespace()));
    let mut drafts =
        [Protocol::Openai, Protocol::Responses, Protocol::Anthropic, Protocol::Gemini, Protocol::Ollama]
            .map(|protocol| (wire(protocol).read, Draft::default()));
    for _ in 0..3000 {
        let event = value(&mut random, &words, 3);
        drafts.iter_mut().for_each(|(read, draft)| read(&event, draft));
    }
    for (_, draft) in drafts {
        assert!(draft.slots.values().all(|at| *at < draft.message.calls.len()));
    }
}
