//! Ollama's own chat API: a JSON object on each line.

use pegboard_api::ChatEnding;
use pegboard_api::json::items;
use serde_json::{Value, json};

use super::{Request, Said, arguments, compact, string};
use crate::draft::Draft;

pub fn request(request: &Request) -> (String, Value) {
    let mut messages = request.system_message();
    for said in request.history() {
        match said {
            Said::User(text) => messages.push(json!({"role": "user", "content": text})),
            Said::Model(message, _) => {
                let answers = request.answers(message);
                let calls = Vec::from_iter(answers.iter().map(|answer| json!({"function": {"name": answer.call.name, "arguments": arguments(answer.call)}})));
                let thinking = (!calls.is_empty()).then_some(&message.thoughts);
                messages.push(compact(json!({"role": "assistant", "content": message.text, "thinking": thinking, "tool_calls": calls})));
                messages.extend(answers.iter().map(|answer| {
                    let images = Vec::from_iter(answer.images.iter().map(|image| &image.data));
                    compact(json!({"role": "tool", "tool_name": answer.call.name, "content": answer.text, "images": images}))
                }));
            }
        }
    }
    let parameters = request.parameters;
    let options = json!({
        "temperature": parameters.temperature,
        "top_p": parameters.top_p,
        "num_predict": parameters.max_tokens,
        // Ollama would otherwise cut the history at its own default.
        "num_ctx": request.provider.stated_window,
    });
    let body = json!({
        "model": request.model,
        "messages": messages,
        "tools": request.functions(),
        "stream": true,
        "think": parameters.thinking,
        "format": request.wants_json.then_some("json"),
        "truncate": request.must_fit.then_some(false),
        "shift": request.must_fit.then_some(false),
        "options": compact(options),
    });
    ("api/chat".into(), compact(body))
}

pub fn read(event: &Value, draft: &mut Draft) {
    let message = &event["message"];
    draft.message.thoughts += string(&message["thinking"]);
    draft.message.text += string(&message["content"]);
    for call in items(&message["tool_calls"]) {
        draft.begin_call(None, &call["id"], &call["function"]["name"], &call["function"]["arguments"]);
    }
    draft.count(event["prompt_eval_count"].as_u64(), event["eval_count"].as_u64());
    if event["done"] == true {
        draft.ending = Some(if event["done_reason"] == "length" {
            ChatEnding::TokenLimit
        } else {
            ChatEnding::Complete
        });
    }
}
