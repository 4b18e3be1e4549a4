//! The tool loop: ask the model, carry out its calls, and ask again.

use futures::StreamExt;
use pegboard_api::text::clip;
use pegboard_api::{Capability, ChatCall, ChatEnding, ChatMessage, ChatResult, ChatSettings, Error, Result};
use serde_json::{Map, Value};
use tokio_util::sync::CancellationToken;

use crate::draft::Draft;
use crate::fallback::Fallback;
use crate::protocol::Request;
use crate::{Host, ModelFacts, Provider, Step, Summary, ToolSpec, Unseen, summary};

const CALLS_AT_ONCE: usize = 8;
const NO_WEB_TOOLS: &str = "This model cannot use its own web tools beside other tools, so it went without the web. \
Choose a newer model, or select no tools.";

pub struct Turn<'a, H> {
    pub host: &'a H,
    pub provider: &'a Provider,
    pub settings: &'a ChatSettings,
    pub facts: ModelFacts,
    pub system: String,
    pub tools: Vec<ToolSpec>,
    pub max_steps: u32,
    pub stop: &'a CancellationToken,
}

fn refuse(text: String) -> ChatResult {
    ChatResult { text, is_error: true, ..ChatResult::default() }
}

fn add_notice(message: &mut ChatMessage, notice: &str) {
    message.notice = Some(match &message.notice {
        Some(earlier) => format!("{earlier} {notice}"),
        None => notice.to_owned(),
    });
}

impl<H: Host> Turn<'_, H> {
    /// Whatever goes wrong with the model ends up in the last message. Only a failure to store one is an error.
    pub async fn run(&self, mut history: Vec<Step>, summary: &mut Option<Summary>) -> Result<()> {
        for number in 1..=self.max_steps {
            let (mut step, is_paused) = self.ask(&history, summary).await?;
            let has_calls = step.message.calls.iter().any(|call| !call.is_native);
            if has_calls {
                self.host.save(history.len(), &step)?;
                self.stop.run_until_cancelled(self.call_all(history.len(), &mut step)).await.transpose()?;
            }
            let goes_on = (has_calls || is_paused) && step.message.ending != Some(ChatEnding::Failed);
            if goes_on && self.stop.is_cancelled() {
                step.message.ending = Some(ChatEnding::Stopped);
            } else if goes_on && number == self.max_steps {
                step.message.ending = Some(ChatEnding::StepLimit);
            }
            self.host.save(history.len(), &step)?;
            if !goes_on || self.stop.is_cancelled() {
                break;
            }
            history.push(step);
        }
        Ok(())
    }

    /// One reply of the model's, and whether the provider only paused.
    async fn ask(&self, history: &[Step], summary: &mut Option<Summary>) -> Result<(Step, bool)> {
        let message = ChatMessage { model: self.settings.model.clone(), ..ChatMessage::default() };
        self.host.save(history.len(), &Step { message: message.clone(), unseen: Unseen::default() })?;
        let (mut draft, mut unseen) = (Draft { message, ..Draft::default() }, Unseen::default());
        let outcome =
            self.stop.run_until_cancelled(self.fill(&mut draft, &mut unseen, history, summary)).await;
        draft.mend_ids(history.len());
        let Draft { mut message, content, ending, is_paused, fallbacks, .. } = draft;
        message.ending = match outcome {
            Some(Ok(())) => ending,
            Some(Err(error)) => {
                message.error = Some(error.to_string());
                Some(ChatEnding::Failed)
            }
            None => Some(ChatEnding::Stopped),
        };
        match message.ending {
            Some(ChatEnding::Complete) => {
                unseen.content = content;
                unseen.fallbacks = fallbacks;
            }
            // No arguments at all would otherwise read as a call with the defaults.
            Some(ChatEnding::TokenLimit) => {
                if let Some(call) = message
                    .calls
                    .last_mut()
                    .filter(|call| !call.is_native && call.arguments.trim().is_empty())
                {
                    call.result =
                        Some(refuse("The limit of tokens cut this call off, so nothing was called.".into()));
                }
            }
            // The model did not get to stand by these calls.
            _ => message.calls.retain(|call| call.is_native),
        }
        for call in &mut message.calls {
            call.tool = self.tool(call).map_or(&call.name, |tool| &tool.label).clone();
        }
        Ok((Step { message, unseen }, is_paused))
    }

    async fn fill(
        &self,
        draft: &mut Draft,
        unseen: &mut Unseen,
        history: &[Step],
        summary: &mut Option<Summary>,
    ) -> Result<()> {
        let capabilities = &self.settings.capabilities;
        let is_native = |capability: &Capability| {
            capabilities.contains(capability) && self.provider.has_native(*capability)
        };
        let native =
            Vec::from_iter([Capability::WebSearch, Capability::WebFetch].into_iter().filter(is_native));
        let request = Request {
            provider: self.provider,
            model: &self.settings.model,
            facts: &self.facts,
            parameters: &self.settings.parameters,
            system: &self.system,
            steps: &[],
            tools: &self.tools,
            native: &native,
            is_continued: true,
            wants_json: false,
            must_fit: false,
        };
        let parts = |summary: &Option<Summary>| {
            let rest = &history[summary.as_ref().map_or(0, |summary| summary.covered)..];
            (summary.as_ref().map(|summary| summary.opening(rest.first())).unwrap_or_default(), rest)
        };
        if let Some(window) = self.facts.window.filter(|_| capabilities.contains(&Capability::Summarize)) {
            let (opening, rest) = parts(summary);
            let so_far = Request { steps: &Vec::from_iter(opening.iter().chain(rest)), ..request };
            let renewed = summary::renew(&so_far, history, summary.as_ref(), window, self.host).await;
            self.host.set_status(None);
            let failed = |error: Error| Error {
                message: format!("The earlier messages could not be summarised. {}", error.message),
                ..error
            };
            if let Some(renewed) = renewed.map_err(failed)? {
                draft.message.notice = Some(format!(
                    "The chat neared the window of {window} tokens, so the model got a summary in place of its first {} messages. All of them are still stored.",
                    renewed.covered
                ));
                *summary = Some(renewed);
            }
        }
        let (opening, rest) = parts(summary);
        let request = Request { steps: &Vec::from_iter(opening.iter().chain(rest)), ..request };
        unseen.author = request.author();
        self.provider.stream(&request, draft, self.host, true).await?;
        let is_first_step = history.last().is_some_and(|step| step.message.is_user);
        if is_first_step && draft.fallbacks.contains(&Fallback::NoWebTools) {
            add_notice(&mut draft.message, NO_WEB_TOOLS);
        }
        // A provider's own tools add tokens that we never sent.
        let counted = draft.message.input_tokens.filter(|_| native.is_empty());
        unseen.token_ratio =
            counted.map(|counted| counted as f64 / summary::estimate(&request, self.host).max(1) as f64);
        Ok(())
    }

    fn tool(&self, call: &ChatCall) -> Option<&ToolSpec> {
        self.tools.iter().find(|tool| tool.name == call.name && !call.is_native)
    }

    async fn call_all(&self, position: usize, step: &mut Step) -> Result<()> {
        let calls = step
            .message
            .calls
            .clone()
            .into_iter()
            .enumerate()
            .filter(|(_, call)| !call.is_native && call.result.is_none());
        let calls = Vec::from_iter(calls.map(|(index, call)| async move { (index, self.call(&call).await) }));
        let mut results = futures::stream::iter(calls).buffer_unordered(CALLS_AT_ONCE);
        while let Some((index, result)) = results.next().await {
            step.message.calls[index].result = Some(result);
            self.host.save(position, step)?;
        }
        Ok(())
    }

    async fn call(&self, call: &ChatCall) -> ChatResult {
        let written = Some(call.arguments.trim()).filter(|written| !written.is_empty()).unwrap_or("{}");
        let arguments = match serde_json::from_str::<Map<String, Value>>(written) {
            Ok(arguments) => arguments,
            Err(error) => {
                return refuse(format!(
                    "The arguments are not a JSON object ({error}), so nothing was called. They were: {}",
                    clip(written, 1000)
                ));
            }
        };
        let Some(tool) = self.tool(call) else {
            let error = Error::not_found(format!("There is no tool named {}", clip(&call.name, 100)));
            return refuse(
                error
                    .suggest(&call.name, self.tools.iter().map(|tool| tool.name.as_str()))
                    .hint("Call only the tools that you were given.")
                    .to_string(),
            );
        };
        self.host.call(tool, arguments).await
    }
}
