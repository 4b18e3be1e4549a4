//! The `context7` pack, on version 2 of Context7's API.

use pegboard_api::json::items;
use pegboard_api::text::clip;
use pegboard_api::{Error, ErrorCode, Result};
use reqwest::{Method, StatusCode};
use serde::Serialize;
use serde_json::{Value, json};

use crate::report::field;
use crate::service::{Service, not_blank};
use crate::tool::tools;
use crate::{Context, Need, Pack, arguments};

const KEY: &str = "CONTEXT7_API_KEY";
const MAX_MOVES: usize = 3;
const MAX_SUGGESTIONS: usize = 5;
const SEARCH_HINT: &str = "context7.search lists libraries with their IDs.";
const CONTEXT7: Service = Service {
    title: "Context7",
    base_url: "https://context7.com/api",
    timeout: 60.0,
    key: Some((KEY, "authorization")),
    pause: |_, _| None,
};

pub fn pack() -> Pack {
    let tools = tools!["search" Reads Search, "doc" Reads Doc];
    let needs = &[Need::Key { name: KEY, link: "https://context7.com/dashboard" }];
    Pack {
        needs,
        service: Some(&CONTEXT7),
        ..Pack::new("context7", "Look up a library's current documentation", tools).short("c7")
    }
}

arguments! {
    /// Find a library's ID in Context7.
    ///
    /// Returns: Text with each library's title, ID and description; as dict, {results}
    ///
    /// Example: `context7.search(query='middleware', library_name='next.js')`
    struct Search {
        /// Your task, by which the libraries are ranked
        #[schemars(length(max = 500))]
        query: String,
        #[schemars(length(max = 500))]
        library_name: String,
        #[serde(default)]
        output_format: Format,
    }

    #[derive(Default, Serialize)]
    #[serde(rename_all = "lowercase")]
    enum Format { #[default] Str, Dict }

    /// Get the parts of a library's documentation that answer a question, from Context7.
    ///
    /// Returns: Markdown. Its first line names the library if that was looked up by name or has moved
    ///
    /// Example: `context7.doc(library_id='/vercel/next.js', query='redirect in middleware')`
    struct Doc {
        /// /owner/repo, /owner/repo/version, a GitHub URL, or a library's exact name
        #[schemars(length(max = 500))]
        library_id: String,
        #[schemars(length(max = 500))]
        query: String,
    }
}

async fn search(context: &Context<'_>, name: &str, query: &str) -> Result<Value> {
    if name.is_empty() {
        return Err(Error::invalid("The library's name is empty"));
    }
    let request = CONTEXT7.request(context, Method::GET, &["v2", "libs", "search"])?;
    let reply = CONTEXT7.json(context, request.query(&[("libraryName", name), ("query", query)])).await?;
    CONTEXT7.list(context, &reply, "results")?;
    Ok(reply)
}

fn describe(library: &Value) -> String {
    let heading = format!("- **{}** (`{}`)", field(&library["title"]), field(&library["id"]));
    match field(&library["description"]) {
        "" => heading,
        description => format!("{heading}\n  {description}"),
    }
}

impl Search {
    async fn call(self, context: &Context<'_>) -> Result<Value> {
        let reply = search(context, self.library_name.trim(), not_blank(&self.query)?).await?;
        let libraries = Vec::from_iter(items(&reply["results"]).iter().map(describe));
        Ok(match self.output_format {
            Format::Dict => reply,
            Format::Str if libraries.is_empty() => "No libraries found.".into(),
            Format::Str => libraries.join("\n").into(),
        })
    }
}

/// The ID that `given` spells out. None if it is a name, such as `react` or `@scope/name`.
fn written_id(given: &str) -> Result<Option<String>> {
    let address = given.trim_start_matches("https://").trim_start_matches("http://");
    let path = match address.trim_start_matches("www.").strip_prefix("github.com/") {
        Some(repository) => repository.trim_end_matches('/').trim_end_matches(".git"),
        None => given.trim_matches('/'),
    };
    if path.starts_with('@') || !path.contains('/') {
        return Ok(None);
    }
    let parts = Vec::from_iter(path.split('/'));
    if parts.len() > 3 || parts.contains(&"") {
        let message = format!("{} is not of the form /owner/repo or /owner/repo/version", clip(given, 200));
        return Err(Error::invalid(message).hint(SEARCH_HINT));
    }
    Ok(Some(format!("/{path}")))
}

/// `Next.js` and `nextjs` are one name, but `C`, `C#` and `C++` are three.
fn plain_name(name: &str) -> String {
    name.to_lowercase().replace([' ', '.', '-', '_', '@', '/'], "")
}

/// Context7 finds something for any name, so only a library of that very name is taken.
async fn id_by_name(context: &Context<'_>, name: &str) -> Result<String> {
    let reply = search(context, name, name).await?;
    let libraries = items(&reply["results"]);
    let wanted = plain_name(name);
    for library in libraries {
        let id = field(&library["id"]);
        let repository = id.rsplit('/').next().unwrap_or_default();
        let names = [field(&library["title"]), repository, id];
        if names.into_iter().any(|name| plain_name(name) == wanted) {
            return Ok(id.into());
        }
    }
    let error = Error::not_found(format!("Context7 has no library named {name}"));
    let nearest = Vec::from_iter(libraries.iter().take(MAX_SUGGESTIONS).map(|library| field(&library["id"])));
    if nearest.is_empty() {
        return Err(error.hint(SEARCH_HINT));
    }
    Err(error.hint(format!("Pass an ID. The nearest are {}.", nearest.join(", "))))
}

enum Answer {
    Text(String),
    MovedTo(String),
}

async fn documentation(context: &Context<'_>, id: &str, query: &str) -> Result<Answer> {
    let request = CONTEXT7.request(context, Method::GET, &["v2", "context"])?;
    let request = request.query(&[("libraryId", id), ("query", query), ("type", "txt")]);
    let is_expected = |status: StatusCode| matches!(status.as_u16(), 200 | 202 | 301);
    let (status, body) = CONTEXT7.send_expecting(context, request, is_expected).await.map_err(explain_404)?;
    if status == StatusCode::ACCEPTED {
        let error = Error::unavailable(format!("Context7 has not finished reading {id}"));
        return Err(error.details(json!({"status": 202})).hint("Try again later, or use another library."));
    }
    if status == StatusCode::MOVED_PERMANENTLY {
        let reply: Value = serde_json::from_slice(&body).unwrap_or_default();
        let new_id =
            reply["redirectUrl"].as_str().ok_or_else(|| CONTEXT7.odd_reply(context, "a redirect"))?;
        return Ok(Answer::MovedTo(new_id.into()));
    }
    let text = String::from_utf8_lossy(&body).into_owned();
    if text.trim().is_empty() {
        let error = Error::not_found(format!("Context7 has nothing about that in {id}"));
        return Err(error.hint("Put the question another way, or use another library."));
    }
    Ok(Answer::Text(text))
}

fn explain_404(error: Error) -> Error {
    let is_missing = error.details.as_deref().is_some_and(|details| details["status"] == 404);
    if is_missing { Error { code: ErrorCode::NotFound, ..error }.hint(SEARCH_HINT) } else { error }
}

impl Doc {
    async fn call(self, context: &Context<'_>) -> Result<String> {
        let query = not_blank(&self.query)?;
        let given = self.library_id.trim();
        let written = written_id(given)?;
        let mut id = match &written {
            Some(id) => id.clone(),
            None => id_by_name(context, given).await?,
        };
        for _ in 0..=MAX_MOVES {
            match documentation(context, &id, query).await? {
                Answer::MovedTo(new_id) => id = new_id,
                Answer::Text(text) if written.as_ref() == Some(&id) => return Ok(text),
                Answer::Text(text) => return Ok(format!("[Resolved '{given}' → '{id}']\n\n{text}")),
            }
        }
        Err(Error::limit(format!("Context7 redirects {given} more than {MAX_MOVES} times")).hint(SEARCH_HINT))
    }
}
