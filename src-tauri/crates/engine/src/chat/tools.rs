//! The tools that a chat's model is told of, what they cost, and their results as it gets them.

use std::sync::Arc;

use pegboard_api::json::items;
use pegboard_api::text::clip;
use pegboard_api::{Capability, ChatOffer, ChatResult, ChatSettings, Media, OfferedCapability, OfferedTool};
use pegboard_chat::ToolSpec;
use serde_json::{Map, Value, json};
use tokio::task::block_in_place;
use tokio_util::sync::CancellationToken;

use super::Selection;
use super::selection::{CAPABILITY_PACKS, is_choosable};
use crate::call::Gate;
use crate::mcp;
use crate::registry::Tool;
use crate::run::Run;
use crate::stats::estimate_tokens;

/// `run` stores what is large. A tool that is called directly has no such way out.
const MAX_RESULT_BYTES: usize = 200 << 10;
const MAX_MEDIA_BYTES: usize = 16 << 20;

fn spec(mut listed: Value, label: &str) -> ToolSpec {
    let text = |key: &str| listed[key].as_str().unwrap_or_default().to_owned();
    let (name, description) = (text("name"), text("description"));
    let mut parameters = listed["inputSchema"].take();
    // OpenAI refuses an object without them.
    parameters.as_object_mut().map(|schema| schema.entry("properties").or_insert(json!({})));
    ToolSpec { name, description, parameters, label: label.into() }
}

fn tokens(tool: &Tool) -> i64 {
    estimate_tokens(&json!(spec(mcp::listed(tool.name.clone(), &tool.definition), "")).to_string())
}

fn to_result(result: &Value) -> ChatResult {
    let (mut lines, mut media, mut media_bytes) = (Vec::new(), Vec::new(), 0);
    for block in items(&result["content"]) {
        let inner = block.get("resource").unwrap_or(block);
        match (
            inner["text"].as_str(),
            inner["data"].as_str().or(inner["blob"].as_str()),
            inner["mimeType"].as_str(),
        ) {
            (Some(text), ..) => lines.push(text.to_owned()),
            (_, Some(data), Some(kind)) if media_bytes + data.len() <= MAX_MEDIA_BYTES => {
                media_bytes += data.len();
                media.push(Media { mime_type: kind.into(), data: data.into() });
            }
            (_, Some(_), Some(kind)) => {
                lines.push(format!("[A file of type {kind} is over the limit of 16 MB]"))
            }
            _ => lines.push(block.to_string()),
        }
    }
    lines.extend(result.get("structuredContent").filter(|_| lines.is_empty()).map(Value::to_string));
    let mut text = lines.join("\n");
    if text.len() > MAX_RESULT_BYTES {
        text = format!(
            "{}\n[Cut at 200 KB, of {} KB. Ask for less.]",
            clip(&text, MAX_RESULT_BYTES),
            text.len() >> 10
        );
    }
    ChatResult { text, media, is_error: result["isError"] == true }
}

impl Run {
    /// The tools, and what the system prompt says of them. A chat with nothing selected has neither.
    pub(super) async fn chat_tools(
        &self,
        settings: &ChatSettings,
        selection: &Selection,
    ) -> (Vec<ToolSpec>, String) {
        let snapshot = self.snapshot();
        if settings.is_direct {
            let packs = self.settled_packs(&snapshot).await;
            let tools =
                packs.iter().filter(|pack| !pack.is_ot()).flat_map(|pack| self.gate(&snapshot).tools(pack));
            let describe = |tool: Arc<Tool>| {
                spec(
                    mcp::listed(mcp::public_tool_name(&self.client, &snapshot, &tool), &tool.definition),
                    &tool.name,
                )
            };
            return (tools.map(describe).collect(), String::new());
        }
        if self.packs(&snapshot).iter().all(|pack| pack.is_ot())
            && settings.tools.as_ref().is_some_and(Vec::is_empty)
        {
            return Default::default();
        }
        let advice =
            CAPABILITY_PACKS.iter().filter(|(capability, ..)| selection.capabilities.contains(capability));
        let advice = advice
            .fold(mcp::instructions(&self.engine, &self.client), |all, (.., advice)| all + "\n" + advice);
        (vec![spec(mcp::run_tool(&self.engine, &self.client), "run")], advice)
    }

    pub(super) async fn call_for_chat(
        self,
        is_direct: bool,
        name: &str,
        arguments: Map<String, Value>,
        stop: &CancellationToken,
    ) -> ChatResult {
        let redactor = self.engine.redactor;
        let outcome = match is_direct {
            true => self.call_directly(name, arguments, stop).await.or_else(mcp::tool_failure),
            false => mcp::call_run(self, name.into(), arguments, stop.clone()).await,
        };
        let mut result =
            outcome.unwrap_or_else(|error| json!({"content": [{"text": error.message}], "isError": true}));
        redactor.value(&mut result);
        to_result(&result)
    }

    pub async fn chat_offer(&self, settings: &ChatSettings) -> ChatOffer {
        let provider = self.engine.provider(&settings.provider).await.ok();
        self.renew_snapshot();
        let (snapshot, engine) = (self.snapshot(), &self.engine);
        let (config, selection) = (snapshot.config(), Selection::new(settings, provider.as_ref(), &snapshot));
        // The window has no profile, but the chat will have the default one.
        let profile = config.policy.default_profile.clone().map(|name| (config.profiles.get(&name), name));
        let packs = self.settled_packs(&snapshot).await;
        let gate = Gate { profile: profile.map(|(rules, name)| (name, rules)), ..self.gate(&snapshot) };
        let all = Vec::from_iter(packs.iter().filter(|pack| !pack.is_ot()).flat_map(|pack| gate.tools(pack)));
        let (mut tools, mut direct_tokens) = (Vec::new(), 0);
        for tool in &all {
            let (tokens, is_selected) = (tokens(tool), selection.refusal(&snapshot, tool).is_none());
            direct_tokens += if is_selected { tokens } else { 0 };
            tools.extend(is_choosable(tool).then(|| OfferedTool {
                name: tool.name.clone(),
                summary: tool.summary(),
                tokens,
                is_selected,
            }));
        }
        let of_packs = CAPABILITY_PACKS.map(|(capability, pack, _)| {
            let is_native = provider.as_ref().is_some_and(|provider| provider.has_native(capability));
            let problem = if !is_native && !all.iter().any(|tool| tool.source == "local" && tool.pack == pack)
            {
                Some(format!("The {pack} pack is switched off, or denied."))
            } else {
                (capability == Capability::Filesystem && settings.folder.is_none())
                    .then(|| "Choose a folder.".into())
            };
            OfferedCapability { capability, is_native, problem }
        });
        let others = [Capability::Summarize]
            .into_iter()
            .chain(block_in_place(|| engine.piper()).map(|_| Capability::Speak));
        let others =
            others.map(|capability| OfferedCapability { capability, is_native: false, problem: None });
        let run_tokens = estimate_tokens(&mcp::definition_text(engine, &self.client));
        ChatOffer {
            tools,
            capabilities: of_packs.into_iter().chain(others).collect(),
            run_tokens,
            direct_tokens,
        }
    }
}
