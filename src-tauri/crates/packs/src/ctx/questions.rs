//! Asking about a stored text: by JMESPath, or through a model.

use pegboard_api::{Error, Result};
use pegboard_config::packs::models::Ctx;
use serde_json::{Value, json};

use super::query::{self, Data};
use super::{Handle, read_counted, with_texts};
use crate::tool::Texts;
use crate::{Context, arguments, llm};

arguments! {
    /// Pick from a handle's JSON or YAML with JMESPath.
    ///
    /// Returns: {handle, expr, result}, where result is text: JSON for a list or dict
    ///
    /// Example: `ot_context.query(handle='...', expr="items[?state=='open'].title")`
    pub struct Query {
        handle: Handle,
        expr: String,
        /// Has no meaning here
        #[serde(rename = "store")]
        _store: Option<Value>,
    }

    /// Have the model of ot_llm answer questions about a handle's text.
    ///
    /// Returns: {handle, result}, where result is a list of {question, answer}
    ///
    /// Example: `ot_context.ask(handle='...', q='What failed?')`
    pub struct Ask {
        handle: Handle,
        /// A question, or a list of them
        q: Texts,
        /// Another model of the configured provider
        model: Option<String>,
        /// Has no meaning here
        #[serde(rename = "store")]
        _store: Option<Value>,
    }
}

impl Query {
    pub async fn call(self, context: &Context<'_>) -> Result<Value> {
        let handle = self.handle.text();
        with_texts(context, |texts| {
            let data = Data::from_text(&read_counted(texts, handle)?)?;
            // A plain value is written as Python's `str` writes it.
            let result = match query::search(&self.expr, &data)? {
                Data::Null => {
                    return Err(Error::not_found("The expression matches nothing, or gives null")
                        .hint("ctx.toc lists the keys."));
                }
                Data::Bool(true) => "True".into(),
                Data::Bool(false) => "False".into(),
                Data::Text(text) => text.to_string(),
                other => other.to_indented_json()?,
            };
            Ok(json!({"handle": handle, "expr": self.expr, "result": result}))
        })
        .await
    }
}

impl Ask {
    pub async fn call(self, context: &Context<'_>) -> Result<Value> {
        let handle = self.handle.text();
        let text = with_texts(context, |texts| read_counted(texts, handle)).await?;
        let limit = context.settings.own::<Ctx>()?.ask_max_bytes;
        if let Some(limit) = limit.filter(|limit| *limit > 0 && text.len() > *limit) {
            return Err(Error::limit(format!(
                "The text has {} bytes, over the limit of {limit}",
                text.len()
            ))
            .hint("Store a part of it and ask about that, or raise tools.ctx.ask_max_bytes."));
        }
        let questions = Vec::from(self.q);
        let answers = llm::ask(context, &text, &questions, self.model.as_deref()).await?;
        let pair = |(question, answer): (String, String)| json!({"question": question, "answer": answer});
        let result = Vec::from_iter(questions.into_iter().zip(answers).map(pair));
        Ok(json!({"handle": handle, "result": result}))
    }
}
