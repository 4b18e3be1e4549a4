//! OpenAI's Responses API, with nothing kept on their side.

use pegboard_api::ChatEnding;
use pegboard_api::json::text;
use serde_json::{Value, json};

use super::{Answer, Request, Said, arguments, compact, data_url, string};
use crate::draft::Draft;

fn output(answer: &Answer) -> Value {
    let images =
        answer.images.iter().map(|image| json!({"type": "input_image", "image_url": data_url(image)}));
    let output = match answer.images.is_empty() {
        true => json!(answer.text),
        false => [json!({"type": "input_text", "text": answer.text})].into_iter().chain(images).collect(),
    };
    json!({"type": "function_call_output", "call_id": answer.call.id, "output": output})
}

pub fn request(request: &Request) -> (String, Value) {
    let mut input = Vec::new();
    for said in request.history() {
        match said {
            Said::User(text) => input.push(json!({"role": "user", "content": text})),
            Said::Model(message, own) => {
                let answers = request.answers(message);
                match own {
                    Some(items) => input.extend_from_slice(items),
                    None => {
                        input.extend(
                            (!message.text.is_empty())
                                .then(|| json!({"role": "assistant", "content": message.text})),
                        );
                        input.extend(answers.iter().map(|Answer { call, .. }| {
                            json!({"type": "function_call", "call_id": call.id, "name": call.name, "arguments": json!(arguments(call)).to_string()})
                        }));
                    }
                }
                input.extend(answers.iter().map(output));
            }
        }
    }
    // Strict mode would make every optional parameter required.
    let tools = request.tools.iter().map(|tool| json!({"type": "function", "name": tool.name, "description": tool.description, "parameters": tool.parameters, "strict": false}));
    let native = request.native.iter().map(|_| json!({"type": "web_search"}));
    let parameters = request.parameters;
    let body = json!({
        "model": request.model,
        "instructions": request.system,
        "input": input,
        "tools": Vec::from_iter(tools.chain(native)),
        "stream": true,
        "store": false,
        "temperature": parameters.temperature,
        "top_p": parameters.top_p,
        "max_output_tokens": parameters.max_tokens,
        "text": request.wants_json.then(|| json!({"format": {"type": "json_object"}})),
        "reasoning": parameters.thinking.map(|is_on| if is_on { json!({"effort": "medium", "summary": "auto"}) } else { json!({"effort": "none"}) }),
    });
    ("responses".into(), compact(body))
}

pub fn read(event: &Value, draft: &mut Draft) {
    let (delta, item, response) = (string(&event["delta"]), &event["item"], &event["response"]);
    match string(&event["type"]) {
        "response.output_text.delta" | "response.refusal.delta" => draft.message.text += delta,
        "response.reasoning_summary_text.delta" | "response.reasoning_text.delta" => {
            draft.message.thoughts += delta
        }
        "response.reasoning_summary_part.added" if !draft.message.thoughts.is_empty() => {
            draft.message.thoughts += "\n\n"
        }
        "response.output_item.done" => {
            match string(&item["type"]) {
                "function_call" => {
                    _ = draft.begin_call(None, &item["call_id"], &item["name"], &item["arguments"])
                }
                "web_search_call" => draft.add_native("web_search", &item["action"], text(&item["status"])),
                // Without its content it would name an item that was never stored.
                "reasoning" if !item["encrypted_content"].is_string() => return,
                _ => {}
            }
            draft.content.push(item.clone());
        }
        "response.completed" | "response.incomplete" => {
            draft.count(
                response["usage"]["input_tokens"].as_u64(),
                response["usage"]["output_tokens"].as_u64(),
            );
            draft.ending = Some(match string(&response["incomplete_details"]["reason"]) {
                "" => ChatEnding::Complete,
                "content_filter" => ChatEnding::Refused,
                _ => ChatEnding::TokenLimit,
            });
        }
        _ => {}
    }
}
