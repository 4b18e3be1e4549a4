//! A chat as a Markdown document.

use pegboard_api::{Chat, ChatEnding, ChatMessage};

/// In a fence longer than any run of backticks inside it.
fn fenced(label: &str, text: &str) -> String {
    let fence = "`".repeat(text.split(|c| c != '`').map(str::len).max().unwrap_or_default().max(2) + 1);
    let is_json = serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok();
    format!("{label}\n\n{fence}{}\n{text}\n{fence}", if is_json { "json" } else { "" })
}

fn quoted(text: &str) -> String {
    Vec::from_iter(text.trim().lines().map(|line| format!("> {line}"))).join("\n")
}

fn word(text: &str) -> String {
    text.replace(|c: char| !c.is_alphanumeric() && !"._-/+".contains(c), "_")
}

fn blocks(message: &ChatMessage) -> Vec<String> {
    let mut blocks = vec![
        quoted(message.notice.as_deref().unwrap_or_default()),
        quoted(&message.thoughts),
        message.text.clone(),
    ];
    for call in &message.calls {
        blocks.push(fenced(&format!("Tool call: `{}`", word(&call.tool)), &call.arguments));
        if let Some(result) = &call.result {
            blocks.push(fenced(if result.is_error { "Error:" } else { "Result:" }, &result.text));
            let images = result.media.iter().filter(|media| media.mime_type.starts_with("image/"));
            blocks.extend(images.map(|image| {
                format!(
                    "![Image](data:{};base64,{})",
                    word(&image.mime_type),
                    word(image.data.trim_end_matches('='))
                )
            }));
        }
    }
    blocks.extend(message.error.as_deref().or(message.ending.and_then(ChatEnding::remark)).map(quoted));
    blocks
}

pub fn to_markdown(chat: &Chat) -> String {
    let mut parts = vec![format!("# {}", if chat.title.is_empty() { "Chat" } else { &chat.title })];
    if !chat.settings.system_prompt.is_empty() {
        parts.extend(["## System".into(), chat.settings.system_prompt.clone()]);
    }
    for side in chat.messages.chunk_by(|a, b| !a.is_user && !b.is_user) {
        parts.push(format!("## {}", if side[0].is_user { "You" } else { &side[0].model }));
        parts.extend(side.iter().flat_map(blocks).filter(|block| !block.is_empty()));
    }
    parts.join("\n\n") + "\n"
}

#[test]
fn a_result_cannot_close_its_fence() {
    assert_eq!(fenced("Result:", "a\n````\nb"), "Result:\n\n`````\na\n````\nb\n`````");
}
