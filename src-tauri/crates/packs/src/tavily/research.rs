//! Tavily's research, which is started by one request and then asked after until it ends.

use std::time::Duration;

use pegboard_api::json::{items, text};
use pegboard_api::text::clip;
use pegboard_api::{Error, ErrorCode, Result};
use reqwest::Method;
use serde::Serialize;
use serde_json::{Value, json};

use super::api::{TAVILY, post};
use crate::report::{field, sources_section};
use crate::tool::number;
use crate::{Context, arguments};

const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);
/// The research is paid for, so a few failed requests in a row do not end the wait.
const MAX_FAILURES: usize = 3;

arguments! {
    /// Have Tavily research a question and write a report. It takes minutes, and many credits.
    ///
    /// Returns: The report, in Markdown
    ///
    /// Example: `tavily.research(input='How do WASI 0.2 and 0.3 differ?', model='mini')`
    pub struct Research {
        #[schemars(length(max = 100_000))]
        input: String,
        /// Mini suits a narrow question, and pro a wide one
        #[serde(default)]
        model: Model,
        /// How long to wait for the report
        #[serde(default = "number::<300>")]
        #[schemars(range(min = 1, max = 3600))]
        timeout_seconds: u64,
    }

    #[derive(Default, Serialize)]
    #[serde(rename_all = "lowercase")]
    enum Model { #[default] Auto, Mini, Pro }
}

impl Research {
    pub async fn call(self, context: &Context<'_>) -> Result<String> {
        let input = self.input.trim();
        if input.is_empty() {
            return Err(Error::invalid("The input is empty"));
        }
        let started = post(context, "research", &json!({"input": input, "model": self.model})).await?;
        let id = started["request_id"].as_str();
        let id = id.ok_or_else(|| TAVILY.odd_reply(context, "a reply without `request_id`"))?;
        let seconds = self.timeout_seconds;
        let Ok(outcome) = tokio::time::timeout(Duration::from_secs(seconds), wait_for(context, id)).await
        else {
            let message = format!("Tavily's research {id} took longer than {seconds} s");
            return Err(Error::new(ErrorCode::Timeout, message).hint(
                "Raise timeout_seconds, or use model='mini'. Each call starts and pays for new research.",
            ));
        };
        let finished = outcome.map_err(|error| error.hint(format!("The research has the ID {id}.")))?;
        let report = text(&finished["content"]);
        if report.trim().is_empty() {
            return Err(TAVILY.odd_reply(context, "an empty report"));
        }
        Ok(with_sources(report, items(&finished["sources"])))
    }
}

async fn wait_for(context: &Context<'_>, id: &str) -> Result<Value> {
    let mut pause = FIRST_PAUSE;
    let mut failures = 0;
    loop {
        tokio::time::sleep(pause).await;
        pause = LONGEST_PAUSE.min(pause * 2);
        let request = TAVILY.request(context, Method::GET, &["research", id])?;
        let reply = match TAVILY.json(context, request).await {
            Ok(reply) => reply,
            Err(error) if may_pass(&error) && failures < MAX_FAILURES => {
                failures += 1;
                continue;
            }
            Err(error) => return Err(error),
        };
        failures = 0;
        match field(&reply["status"]) {
            "pending" | "in_progress" => {}
            "completed" => return Ok(reply),
            status => {
                let message = format!("Tavily's research ended with the status `{}`", clip(status, 100));
                return Err(Error::new(ErrorCode::ToolFailed, message).hint("Put the question another way."));
            }
        }
    }
}

fn may_pass(error: &Error) -> bool {
    matches!(error.code, ErrorCode::Unavailable | ErrorCode::Timeout | ErrorCode::LimitExceeded)
}

/// A report cites by number, so it needs the list in Tavily's order, unless it has the addresses itself.
fn with_sources(report: String, sources: &[Value]) -> String {
    if sources.iter().all(|source| report.contains(field(&source["url"]))) {
        return report;
    }
    let mut lines = Vec::new();
    for (source, number) in sources.iter().zip(1..) {
        lines.push(format!("{number}. [{}]({})", field(&source["title"]), field(&source["url"])));
    }
    format!("{report}\n\n{}", sources_section(&lines.join("\n")))
}
