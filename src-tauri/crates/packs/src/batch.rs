//! Several requests in one call, each under a label.

use std::collections::HashMap;

use pegboard_api::json::text;
use pegboard_api::text::clip;
use pegboard_api::{Error, ErrorCode, Result};
use serde_json::Value;

use crate::arguments;
use crate::report::Layout;
use crate::tool::or_error;

arguments! {
    /// A text, or a pair of it and a label.
    #[serde(untagged)]
    pub enum Item { Plain(String), Labelled(String, String) }
}

pub struct Labelled<T> {
    pub label: String,
    pub value: T,
}

/// An item without a label is its own.
pub fn labelled(items: Vec<Item>) -> Vec<Labelled<String>> {
    let label = |item| match item {
        Item::Labelled(value, label) if !label.is_empty() => Labelled { label, value },
        Item::Labelled(value, _) | Item::Plain(value) => Labelled { label: value.clone(), value },
    };
    items.into_iter().map(label).collect()
}

/// A dict keeps one result for each label, so two different items must not share one.
pub fn check_labels(items: &[Labelled<String>]) -> Result<()> {
    let mut seen = HashMap::new();
    for Labelled { label, value } in items {
        let earlier = seen.insert(label, value);
        if earlier.is_some_and(|earlier| earlier != value) {
            let message = format!("Two different items have the label {}", clip(label, 100));
            return Err(Error::invalid(message).hint("Give each a label of its own."));
        }
    }
    Ok(())
}

/// One after another, since free plans allow one request a second. It fails only when every request does.
pub async fn in_turn<Request, T, F: Future<Output = Result<T>>>(
    items: Vec<Labelled<Request>>,
    send: impl Fn(Request) -> F,
) -> Result<Vec<Labelled<Result<T>>>> {
    let mut outcomes = Vec::new();
    for Labelled { label, value } in items {
        match send(value).await {
            Err(error) if matches!(error.code, ErrorCode::NotConfigured | ErrorCode::NotAuthorized) => {
                return Err(error);
            }
            outcome => outcomes.push(Labelled { label, value: outcome }),
        }
    }
    let all_failed = outcomes.iter().all(|outcome| outcome.value.is_err());
    match outcomes.first() {
        Some(Labelled { value: Err(error), .. }) if all_failed => Err(error.clone()),
        _ => Ok(outcomes),
    }
}

pub fn as_text<T: Into<Value>>(outcomes: Vec<Labelled<Result<T>>>) -> String {
    let mut sections = Vec::new();
    for Labelled { label, value } in outcomes {
        let body = value.map_or_else(|error| format!("Error: {error}"), |value| text(&value.into()));
        sections.push(format!("=== {label} ===\n{body}"));
    }
    sections.join("\n\n")
}

/// A dict by label, or text if `layout` asks for that.
pub async fn search_each<F: Future<Output = Result<Value>>>(
    queries: Vec<Item>,
    layout: Layout,
    search: impl Fn(String) -> F,
) -> Result<Value> {
    let queries = labelled(queries);
    if layout.format().is_some() {
        let outcomes = in_turn(queries, search).await?;
        return Ok(as_text(outcomes).into());
    }
    check_labels(&queries)?;
    let outcomes = in_turn(queries, search).await?;
    Ok(outcomes.into_iter().map(|outcome| (outcome.label, or_error(outcome.value))).collect())
}
