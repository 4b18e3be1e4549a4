//! One request with no tools and no history, whose reply is of use only when it is whole.

use pegboard_api::{ChatEnding, ChatMessage, ChatParameters, Error, ErrorCode, Result};

use crate::draft::Draft;
use crate::protocol::Request;
use crate::{ModelFacts, Provider, Sender, Step};

/// The same input should give much the same reply.
const TEMPERATURE: f64 = 0.1;

pub struct Completion<'a> {
    pub provider: &'a Provider,
    pub model: &'a str,
    pub system: &'a str,
    pub text: String,
    pub max_tokens: Option<u32>,
    pub wants_json: bool,
}

impl Completion<'_> {
    /// Gives the reply's text and how it ended.
    pub async fn send(self, sender: &impl Sender) -> Result<(String, ChatEnding)> {
        let Self { provider, model, system, text, max_tokens, wants_json } = self;
        let facts = if provider.needs_facts() { provider.facts(model).await } else { ModelFacts::default() };
        let step = Step {
            message: ChatMessage { is_user: true, text, ..ChatMessage::default() },
            ..Step::default()
        };
        let mut temperature = Some(TEMPERATURE);
        loop {
            let request = Request {
                provider,
                model,
                facts: &facts,
                parameters: &ChatParameters { temperature, max_tokens, ..ChatParameters::default() },
                system,
                steps: &[&step],
                tools: &[],
                native: &[],
                is_continued: false,
                wants_json,
                must_fit: true,
            };
            let mut draft = Draft::default();
            match provider.stream(&request, &mut draft, sender, false).await {
                Ok(()) => return Ok((draft.message.text, draft.ending.unwrap_or(ChatEnding::Failed))),
                // Reasoning models take no temperature but their own.
                Err(error) if temperature.is_some() && refuses_temperature(&error) => temperature = None,
                Err(error) => return Err(error),
            }
        }
    }
}

fn refuses_temperature(error: &Error) -> bool {
    error.code == ErrorCode::InvalidParameters && error.message.to_lowercase().contains("temperature")
}
