//! Chat Completions, as llama.cpp, vLLM, LM Studio and most gateways speak it.
//!
//! A reply's own form holds the name of the field that its thoughts came in, and each call's signature.

use pegboard_api::ChatEnding;
use pegboard_api::json::{items, text};
use serde_json::{Value, json};

use super::{Answer, Request, Said, arguments, compact, data_url, string};
use crate::draft::Draft;

/// Servers differ in what they call it.
const THOUGHT_FIELDS: [&str; 2] = ["reasoning_content", "reasoning"];

fn tool_call(position: usize, answer: &Answer, own: &[Value]) -> Value {
    let written = Value::Object(arguments(answer.call)).to_string();
    let function = json!({"name": answer.call.name, "arguments": written});
    let mut call = json!({"id": answer.call.id, "type": "function", "function": function});
    if let Some(signed) = own.iter().find(|entry| entry["call"] == position) {
        call["extra_content"] = json!({"google": {"thought_signature": signed["signature"]}});
    }
    call
}

pub fn request(request: &Request) -> (String, Value) {
    let mut messages = request.system_message();
    for said in request.history() {
        let (message, own) = match said {
            Said::User(text) => {
                messages.push(json!({"role": "user", "content": text}));
                continue;
            }
            Said::Model(message, own) => (message, own.unwrap_or_default()),
        };
        let answers = request.answers(message);
        let mut reply = json!({"role": "assistant", "content": message.text});
        if !answers.is_empty() {
            let calls = answers.iter().enumerate().map(|(position, answer)| tool_call(position, answer, own));
            reply["tool_calls"] = Value::from_iter(calls);
            // A thinking model goes on from the thoughts that led to its calls.
            if let Some(field) = own.iter().find_map(Value::as_str) {
                reply[field] = json!(message.thoughts);
            }
        }
        messages.push(reply);
        messages.extend(
            answers.iter().map(
                |answer| json!({"role": "tool", "tool_call_id": answer.call.id, "content": answer.text}),
            ),
        );
        // A tool's message takes text only.
        let images = answers.iter().flat_map(|answer| &answer.images);
        let images = Vec::from_iter(
            images.map(|image| json!({"type": "image_url", "image_url": {"url": data_url(image)}})),
        );
        messages.extend((!images.is_empty()).then(|| json!({"role": "user", "content": images})));
    }
    let parameters = request.parameters;
    let body = json!({
        "model": request.model,
        "messages": messages,
        "tools": request.functions(),
        "stream": true,
        "stream_options": {"include_usage": true},
        "temperature": parameters.temperature,
        "top_p": parameters.top_p,
        "max_tokens": parameters.max_tokens,
        "response_format": request.wants_json.then(|| json!({"type": "json_object"})),
        "reasoning_effort": parameters.thinking.map(|is_on| if is_on { "medium" } else { "none" }),
        // The switch of llama.cpp and vLLM.
        "chat_template_kwargs": parameters.thinking.map(|is_on| json!({"enable_thinking": is_on})),
    });
    ("chat/completions".into(), compact(body))
}

/// Gemini 3 refuses a call of its own that comes back without its signature.
fn keep_signature(piece: &Value, slot: u64, draft: &mut Draft) {
    let Some(signature) = piece["extra_content"]["google"]["thought_signature"].as_str() else { return };
    let Some(position) = draft.slots.get(&slot).copied() else { return };
    draft.content.retain(|entry| entry["call"] != position);
    draft.content.push(json!({"call": position, "signature": signature}));
}

pub fn read(event: &Value, draft: &mut Draft) {
    let (choice, usage) = (&event["choices"][0], &event["usage"]);
    // A server that ignores `stream` sends the whole message.
    let delta = choice.get("delta").unwrap_or(&choice["message"]);
    if let Some(field) = THOUGHT_FIELDS.into_iter().find(|field| !string(&delta[field]).is_empty()) {
        draft.message.thoughts += string(&delta[field]);
        if !draft.content.iter().any(Value::is_string) {
            draft.content.push(Value::from(field));
        }
    }
    draft.message.text.extend([string(&delta["content"]), string(&delta["refusal"])]);
    for piece in items(&delta["tool_calls"]) {
        let (slot, id, function) =
            (piece["index"].as_u64().unwrap_or_default(), string(&piece["id"]), &piece["function"]);
        // Some servers give every call the index 0, or none.
        let is_new = |known: &str| !id.is_empty() && id != known && !string(&function["name"]).is_empty();
        match draft.call_in(&slot.into()).filter(|call| !is_new(&call.id)) {
            Some(call) => {
                if call.name != string(&function["name"]) {
                    call.name += string(&function["name"]);
                }
                call.arguments += &text(&function["arguments"]);
            }
            None => _ = draft.begin_call(Some(slot), &piece["id"], &function["name"], &function["arguments"]),
        }
        keep_signature(piece, slot, draft);
    }
    draft.count(usage["prompt_tokens"].as_u64(), usage["completion_tokens"].as_u64());
    draft.ending = match string(&choice["finish_reason"]) {
        "" => draft.ending,
        "length" => Some(ChatEnding::TokenLimit),
        "content_filter" => Some(ChatEnding::Refused),
        _ => Some(ChatEnding::Complete),
    };
}
