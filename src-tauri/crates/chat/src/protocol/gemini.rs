//! Gemini's `streamGenerateContent`.

use pegboard_api::json::items;
use pegboard_api::{Capability, ChatEnding};
use serde_json::{Value, json};

use super::{Answer, Request, Said, arguments, compact, string};
use crate::draft::Draft;
use crate::fallback::FOREIGN_SIGNATURE;
use crate::models::segment;

const UNPARSED: &str = "malformed_call";

fn responses(answers: &[Answer], own: &[Value]) -> Vec<Value> {
    let response = |answer: &Answer| {
        let id = own.iter().map(|part| &part["functionCall"]["id"]).find(|id| **id == answer.call.id);
        let response = json!({if answer.is_error { "error" } else { "output" }: answer.text});
        json!({"functionResponse": compact(json!({"id": id, "name": answer.call.name, "response": response}))})
    };
    let images = answers.iter().flat_map(|answer| &answer.images);
    let images = images.map(|image| json!({"inlineData": {"mimeType": image.mime_type, "data": image.data}}));
    answers.iter().map(response).chain(images).collect()
}

pub fn request(request: &Request) -> (String, Value) {
    let mut contents = Vec::new();
    for said in request.history() {
        match said {
            Said::User(text) => contents.push(json!({"role": "user", "parts": [{"text": text}]})),
            Said::Model(message, own) => {
                let answers = request.answers(message);
                let text = (!message.text.is_empty()).then(|| json!({"text": message.text}));
                let calls = answers.iter().map(|Answer { call, .. }| json!({"functionCall": {"name": call.name, "args": arguments(call)}, "thoughtSignature": FOREIGN_SIGNATURE}));
                let parts = own.map_or_else(|| text.into_iter().chain(calls).collect(), <[Value]>::to_vec);
                contents.push(json!({"role": "model", "parts": parts}));
                contents.extend(
                    (!answers.is_empty())
                        .then(|| json!({"role": "user", "parts": responses(&answers, &parts)})),
                );
            }
        }
    }
    let functions = Vec::from_iter(request.tools.iter().map(|tool| json!({"name": tool.name, "description": tool.description, "parametersJsonSchema": tool.parameters})));
    let is_mixed = !functions.is_empty() && !request.native.is_empty();
    let native = request.native.iter().map(|capability| json!({if *capability == Capability::WebSearch { "googleSearch" } else { "urlContext" }: {}}));
    let parameters = request.parameters;
    let generation = json!({
        "temperature": parameters.temperature,
        "topP": parameters.top_p,
        "maxOutputTokens": parameters.max_tokens,
        "responseMimeType": request.wants_json.then_some("application/json"),
        "thinkingConfig": parameters.thinking.map(|is_on| if is_on { json!({"includeThoughts": true}) } else { json!({"thinkingBudget": 0}) }),
    });
    let body = json!({
        "systemInstruction": (!request.system.is_empty()).then(|| json!({"parts": [{"text": request.system}]})),
        "contents": contents,
        "tools": Vec::from_iter((!functions.is_empty()).then(|| json!({"functionDeclarations": functions})).into_iter().chain(native)),
        "toolConfig": is_mixed.then(|| json!({"includeServerSideToolInvocations": true})),
        "generationConfig": compact(generation),
    });
    (format!("v1beta/models/{}:streamGenerateContent?alt=sse", segment(request.model)), compact(body))
}

/// Thoughts are counted apart from the answer, and billed with it.
fn output_tokens(usage: &Value) -> Option<u64> {
    let counts = [usage["candidatesTokenCount"].as_u64(), usage["thoughtsTokenCount"].as_u64()];
    counts.into_iter().flatten().reduce(u64::saturating_add)
}

pub fn read(event: &Value, draft: &mut Draft) {
    let (candidate, usage) = (&event["candidates"][0], &event["usageMetadata"]);
    for part in items(&candidate["content"]["parts"]) {
        let said =
            if part["thought"] == true { &mut draft.message.thoughts } else { &mut draft.message.text };
        *said += string(&part["text"]);
        if let Some(call) = part.get("functionCall") {
            draft.begin_call(None, &call["id"], &call["name"], &call["args"]);
        }
        // A signed part has to go back as it came.
        if *part != json!({"text": ""}) {
            draft.content.push(part.clone());
        }
    }
    draft.count(usage["promptTokenCount"].as_u64(), output_tokens(usage));
    let (grounding, fetched) =
        (&candidate["groundingMetadata"], &candidate["urlContextMetadata"]["urlMetadata"]);
    if !items(&grounding["webSearchQueries"]).is_empty() {
        let pages =
            Value::from_iter(items(&grounding["groundingChunks"]).iter().map(|chunk| chunk["web"].clone()));
        draft.add_native("web_search", &json!({"queries": grounding["webSearchQueries"]}), pages.to_string());
    }
    if !items(fetched).is_empty() {
        let urls = Value::from_iter(items(fetched).iter().map(|page| page["retrievedUrl"].clone()));
        draft.add_native("web_fetch", &json!({"urls": urls}), fetched.to_string());
    }
    match candidate["finishReason"].as_str().or(event["promptFeedback"]["blockReason"].as_str()) {
        None => {}
        Some("STOP") => draft.ending = Some(ChatEnding::Complete),
        Some("MAX_TOKENS") => draft.ending = Some(ChatEnding::TokenLimit),
        // All that Gemini tells of such a call is this text. As a call's arguments, it goes back as an error.
        Some("MALFORMED_FUNCTION_CALL") => {
            let written = candidate["finishMessage"].as_str().unwrap_or("Malformed function call");
            draft.begin_call(None, &Value::Null, &UNPARSED.into(), &written.into());
            draft.content.push(json!({"functionCall": {"name": UNPARSED, "args": {}}, "thoughtSignature": FOREIGN_SIGNATURE}));
            draft.ending = Some(ChatEnding::Complete);
        }
        Some(reason) => {
            draft.message.notice =
                Some(format!("Gemini gave the reason {}.", pegboard_api::text::clip(reason, 100)));
            draft.ending = Some(ChatEnding::Refused);
        }
    }
}
