//! The language models that OpenRouter lists.

use pegboard_api::{Error, Result};
use regex::RegexBuilder;
use reqwest::Method;
use serde_json::{Value, json};

use crate::report::field;
use crate::service::Service;
use crate::tool::number;
use crate::{Context, arguments};

const MAX_NAME_BYTES: usize = 200;
const OPENROUTER: Service = Service {
    title: "OpenRouter",
    base_url: "https://openrouter.ai/api/v1",
    timeout: 60.0,
    key: None,
    pause: |_, _| None,
};

arguments! {
    /// List OpenRouter's language models, with their prices.
    ///
    /// Returns: A list of {id, name, context_length, pricing, modality}
    ///
    /// Example: `package.models(query='sonnet', provider='anthropic')`
    pub struct Models {
        /// A part of the id or the name, in any case
        #[serde(default)]
        query: String,
        /// The id's part before the slash
        #[serde(default)]
        provider: String,
        #[serde(default = "number::<20>")]
        #[schemars(range(min = 1))]
        limit: u64,
    }
}

async fn catalogue(context: &Context<'_>) -> Result<Vec<Value>> {
    let request = OPENROUTER.request(context, Method::GET, &["models"])?;
    let reply = OPENROUTER.json(context, request).await?;
    Ok(OPENROUTER.list(context, &reply, "data")?.to_vec())
}

/// OpenRouter gives dollars for one token, and -1 where the price depends on the model that a router picks.
fn price(per_token: &Value) -> String {
    let dollars = per_token.as_f64().or_else(|| field(per_token).parse().ok());
    let Some(dollars) = dollars.filter(|dollars| *dollars >= 0.0) else { return "N/A".into() };
    let per_million = dollars * 1e6;
    let exact = format!("{per_million:.4}");
    let shown = if per_million < 0.01 { &exact } else { without_spare_zeros(&exact) };
    format!("${shown}/MTok")
}

/// Of four decimals, two always stay.
fn without_spare_zeros(amount: &str) -> &str {
    amount.strip_suffix("00").or(amount.strip_suffix('0')).unwrap_or(amount)
}

fn pricing(model: &Value) -> Value {
    json!({"prompt": price(&model["pricing"]["prompt"]), "completion": price(&model["pricing"]["completion"])})
}

impl Models {
    pub async fn call(self, context: &Context<'_>) -> Result<Vec<Value>> {
        let query = self.query.trim().to_lowercase();
        let provider = self.provider.trim();
        let is_wanted = |model: &&Value| {
            let id = field(&model["id"]);
            let maker = id.split('/').next().unwrap_or_default();
            let is_named =
                [id, field(&model["name"])].iter().any(|name| name.to_lowercase().contains(&query));
            is_named && (provider.is_empty() || maker.eq_ignore_ascii_case(provider))
        };
        let row = |model: &Value| {
            json!({
                "id": model["id"],
                "name": field(&model["name"]),
                "context_length": model["context_length"],
                "pricing": pricing(model),
                "modality": model["architecture"]["modality"],
            })
        };
        let models = catalogue(context).await?;
        Ok(models.iter().filter(is_wanted).take(self.limit as usize).map(row).collect())
    }
}

/// The model of that very id. Else the first whose id holds `name`, or matches it whole if it has a `*`.
fn find<'a>(models: &'a [Value], name: &str) -> Result<Option<&'a Value>> {
    if name.is_empty() || name.len() > MAX_NAME_BYTES {
        return Err(Error::invalid(format!("A model's name must have 1 to {MAX_NAME_BYTES} bytes")));
    }
    let pattern = Vec::from_iter(name.split('*').map(regex::escape)).join(".*");
    let pattern = if name.contains('*') { format!("^{pattern}$") } else { pattern };
    let pattern = RegexBuilder::new(&pattern).case_insensitive(true).build().map_err(Error::internal)?;
    let exact = models.iter().find(|model| field(&model["id"]).eq_ignore_ascii_case(name));
    Ok(exact.or_else(|| models.iter().find(|model| pattern.is_match(field(&model["id"])))))
}

fn version(name: &str, model: Option<&Value>) -> Value {
    let Some(model) = model else {
        return json!({"query": name, "registry": "openrouter", "id": "unknown", "created": "unknown"});
    };
    let created = model["created"].as_i64().and_then(|seconds| jiff::Timestamp::from_second(seconds).ok());
    json!({
        "query": name,
        "registry": "openrouter",
        "id": model["id"],
        "name": field(&model["name"]),
        "created": created.map_or("unknown".into(), |time| time.strftime("%Y%m%d").to_string()),
        "context_length": model["context_length"],
        "pricing": pricing(model),
    })
}

pub async fn versions(context: &Context<'_>, names: Vec<String>) -> Result<Vec<Value>> {
    let models = catalogue(context).await?;
    let mut rows = Vec::new();
    for name in names {
        rows.push(version(&name, find(&models, &name)?));
    }
    Ok(rows)
}
