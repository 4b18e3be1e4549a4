//! The `image` pack, on Ollama's generate call or an OpenAI-compatible images endpoint.

use base64::Engine;
use pegboard_api::{Error, ErrorCode, Result};
use pegboard_config::packs::web::{Image, ImageApi};
use pegboard_system::http::ollama_url;
use reqwest::Method;
use serde_json::{Value, json};

use crate::service::{Service, not_blank};
use crate::tool::tools;
use crate::{Context, Pack, arguments};

const OLLAMA: Service = Service {
    title: "Ollama",
    base_url: "http://127.0.0.1:11434",
    timeout: 600.0,
    key: None,
    pause: |_, _| None,
};
const OPENAI: Service =
    Service { title: "The image service", base_url: "https://api.openai.com/v1", ..OLLAMA };
const OPENAI_MODEL: &str = "gpt-image-2.6-flare";
const OLLAMA_HINT: &str = "Ollama dropped image models in 0.32.6. The user can set tools.image.api to openai, \
with OPENAI_API_KEY or the base_url of a compatible service.";

pub fn pack() -> Pack {
    Pack {
        service: Some(&OLLAMA),
        ..Pack::new(
            "image",
            "Generate an image from a prompt",
            tools!["generate_image" Changes GenerateImage],
        )
    }
}

arguments! {
    /// Generate an image from a description.
    ///
    /// Returns: An image, as {type, data, mimeType}
    ///
    /// Example: `image.generate_image(prompt='A lighthouse at dawn')`
    struct GenerateImage {
        #[schemars(length(max = 32_000))]
        prompt: String,
        model: Option<String>,
    }
}

impl GenerateImage {
    async fn call(self, context: &Context<'_>) -> Result<Value> {
        let prompt = not_blank(&self.prompt)?;
        let settings: Image = context.settings.own()?;
        let model = self.model.filter(|model| !model.is_empty()).or(settings.model.clone());
        let data = match settings.api.unwrap_or(ImageApi::Ollama) {
            ImageApi::Ollama => from_ollama(context, prompt, model).await.map_err(explain_ollama),
            ImageApi::Openai => from_openai(context, prompt, model).await,
        }?;
        let start =
            data.as_str().and_then(|data| base64::prelude::BASE64_STANDARD.decode(data.get(..16)?).ok());
        let mime_type = match start.unwrap_or_default()[..] {
            [0x89, b'P', b'N', b'G', ..] => "image/png",
            [0xff, 0xd8, ..] => "image/jpeg",
            [b'R', b'I', b'F', b'F', ..] => "image/webp",
            _ => {
                return Err(Error::new(ErrorCode::ToolFailed, "The reply holds no image")
                    .hint("Check that the model is one that makes images."));
            }
        };
        Ok(json!({"type": "image", "data": data, "mimeType": mime_type}))
    }
}

/// Another service costs money and sees the prompt, so only the user may choose it.
fn explain_ollama(mut error: Error) -> Error {
    if matches!(error.code, ErrorCode::LimitExceeded | ErrorCode::Timeout) {
        return error;
    }
    if error.message.contains("not currently supported") {
        error.code = ErrorCode::NotConfigured;
    }
    error.hint(OLLAMA_HINT)
}

async fn from_ollama(context: &Context<'_>, prompt: &str, model: Option<String>) -> Result<Value> {
    let model = model.or(context.variable("OTERM_OLLAMA_IMAGE_MODEL")?);
    let host = context.variable("OLLAMA_HOST")?.and_then(|host| ollama_url(&host));
    let context = &Context { settings: context.settings.clone().or("base_url", host), ..*context };
    let body =
        json!({"model": model.as_deref().unwrap_or("x/z-image-turbo"), "prompt": prompt, "stream": false});
    let request = OLLAMA.request(context, Method::POST, &["api", "generate"])?.json(&body);
    Ok(OLLAMA
        .json(
            context,
            context.settings.api_key().iter().fold(request, |request, key| request.bearer_auth(key)),
        )
        .await?["image"]
        .take())
}

async fn from_openai(context: &Context<'_>, prompt: &str, model: Option<String>) -> Result<Value> {
    let model = model.unwrap_or_else(|| OPENAI_MODEL.into());
    let mut body = json!({"model": model, "prompt": prompt});
    // The GPT image models always send base64, and refuse this parameter.
    if !model.starts_with("gpt-image") {
        body["response_format"] = "b64_json".into();
    }
    // OpenAI's key goes to OpenAI alone.
    let key = match context.settings.base_url() {
        None => Some(context.key("OPENAI_API_KEY")?),
        Some(_) => context.settings.api_key().map(String::from),
    };
    let request = OPENAI.request(context, Method::POST, &["images", "generations"])?.json(&body);
    let reply =
        OPENAI.json(context, key.iter().fold(request, |request, key| request.bearer_auth(key))).await?;
    Ok(reply["data"][0]["b64_json"].clone())
}
