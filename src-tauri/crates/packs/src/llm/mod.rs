//! The `ot_llm` pack.

mod questions;

use pegboard_api::json::may_be_rounded;
use pegboard_api::{Error, ErrorCode, Result};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::tool::tools;
use crate::{Context, FileUse, ModelRequest, Pack, arguments};

const MAX_INPUT_BYTES: usize = 4 << 20;
const MAX_MODEL_BYTES: usize = 200;
/// What stands for a secret in the text that a model gets.
const MASK: &str = "[REDACTED:secret]";

pub fn pack() -> Pack {
    let tools = tools!["transform" Reads Transform, "transform_file" Changes TransformFile];
    Pack::new("ot_llm", "Have another model rework text or a file", tools).short("llm")
}

arguments! {
    /// Have another language model rework data as a prompt says.
    ///
    /// Returns: The model's text
    ///
    /// Example: `ot_llm.transform(data='Ada, 36; Alan, 41', prompt='As a Markdown table')`
    struct Transform {
        /// Text, or any value, which goes as JSON
        data: Value,
        prompt: String,
        /// Another model of the configured provider
        model: Option<String>,
        /// Require the text to be JSON
        #[serde(default)]
        json_mode: bool,
    }

    /// Have another language model rework a UTF-8 file as a prompt says, and save its reply.
    ///
    /// Returns: A sentence that says what was done
    ///
    /// Example: `ot_llm.transform_file(prompt='In French', in_file='a.md', out_file='fr/a.md')`
    struct TransformFile {
        prompt: String,
        in_file: String,
        /// It is replaced, and missing folders are made
        out_file: String,
        /// Another model of the configured provider
        model: Option<String>,
        /// Require the text to be JSON
        #[serde(default)]
        json_mode: bool,
    }
}

/// Asks about `text` in one request, and gives an answer for each question, in order.
pub(crate) async fn ask(
    context: &Context<'_>,
    text: &str,
    questions: &[String],
    model: Option<&str>,
) -> Result<Vec<String>> {
    let prompt = questions::prompt(questions)?;
    let reply = send(context, ModelRequest { prompt: &prompt, data: text, model, wants_json: false }).await?;
    questions::answers(&reply, questions.len())
}

async fn send(context: &Context<'_>, request: ModelRequest<'_>) -> Result<String> {
    if request.prompt.trim().is_empty() {
        return Err(Error::invalid("The prompt is empty").hint("Say what the model should do."));
    }
    if request.data.trim().is_empty() {
        return Err(Error::invalid("The text for the model is empty").hint("Check the step that made it."));
    }
    let size = request.prompt.len() + request.data.len();
    if size > MAX_INPUT_BYTES {
        return Err(Error::limit(format!("The text for the model has {size} bytes, over the limit of 4 MB"))
            .hint("Send it in parts."));
    }
    if request.model.is_some_and(|name| name.len() > MAX_MODEL_BYTES) {
        return Err(Error::invalid(format!("A model's name has at most {MAX_MODEL_BYTES} bytes")));
    }
    let wants_json = request.wants_json;
    let reply = context.host.ask_model(request).await?;
    if wants_json { checked_json(&reply) } else { Ok(reply) }
}

/// A model whose provider has no JSON mode often puts a code fence around its JSON.
fn checked_json(reply: &str) -> Result<String> {
    let reply = reply.trim();
    let fenced = reply.strip_prefix("```").and_then(|rest| rest.strip_suffix("```"));
    let json = fenced.map_or(reply, |inner| inner.trim_start_matches("json").trim());
    serde_json::from_str::<&RawValue>(json).map_err(|error| {
        Error::new(ErrorCode::ToolFailed, format!("The model's reply is not JSON: {error}"))
            .hint("Try again, or show the wanted JSON in the prompt.")
    })?;
    Ok(json.into())
}

impl Transform {
    async fn call(self, context: &Context<'_>) -> Result<String> {
        let data = match self.data {
            Value::String(text) => text,
            Value::Null => String::new(),
            other if may_be_rounded(&other) => {
                return Err(Error::invalid("The data holds a number beyond 64 bits, which would be rounded")
                    .hint("Pass json.dumps(data)."));
            }
            other => other.to_string(),
        };
        let model = self.model.as_deref();
        send(context, ModelRequest { prompt: &self.prompt, data: &data, model, wants_json: self.json_mode })
            .await
    }
}

impl TransformFile {
    async fn call(self, context: &Context<'_>) -> Result<String> {
        let (source, bytes) = context.read_file(&self.in_file).await?;
        let data = String::from_utf8(bytes).map_err(|_| {
            Error::invalid(format!("{} is not UTF-8 text", source.shown))
                .hint("Read it with file.read or convert.text, and pass that to ot_llm.transform.")
        })?;
        let target = self.check_target(context).await?;
        let model = self.model.as_deref();
        let request = ModelRequest { prompt: &self.prompt, data: &data, model, wants_json: self.json_mode };
        let reply = send(context, request).await?;

        let has_lost_secret = reply.matches(MASK).count() > data.matches(MASK).count();
        if has_lost_secret && target == source.real {
            return Err(Error::invalid(format!(
                "{} holds a secret, which the reply has as {MASK}",
                source.shown
            ))
            .hint("It is unchanged. Choose another out_file."));
        }
        let size = reply.len();
        let path = self.out_file.clone();
        context
            .write_files(&self.out_file, move |files| {
                let place = files.guard.find(&path)?;
                files.check_size(reply.len())?;
                files.permit(&place)?;
                place.create_folder()?;
                place.replace(reply.as_bytes())
            })
            .await?;
        let note = if has_lost_secret { format!(". Secrets in it are now {MASK}") } else { String::new() };
        Ok(format!("OK: Transformed {} -> {} ({size} bytes){note}", self.in_file, self.out_file))
    }

    /// Refuses before the model is paid for a reply that cannot be written. Gives the real path.
    async fn check_target(&self, context: &Context<'_>) -> Result<std::path::PathBuf> {
        context.host.judge_as_file_tool(FileUse::Write, &self.out_file).await?;
        let path = self.out_file.clone();
        context
            .read_files(move |files| {
                let place = files.guard.find(&path)?;
                if path.ends_with(std::path::is_separator)
                    || place.metadata().is_ok_and(|found| found.is_dir())
                {
                    return Err(Error::invalid(format!("{} names a folder", place.shown))
                        .hint("Add the file's name."));
                }
                files.permit_unasked(&place)?;
                Ok(place.real)
            })
            .await
    }
}
