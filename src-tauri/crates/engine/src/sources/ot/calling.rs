//! Calling by name, calling in parallel, and reading stored results.

use crate::run::Run;
use crate::run::call::Call;
use futures::StreamExt;
use pegboard_api::{Error, PageRequest, Result};
use pegboard_packs::stored_texts::Handle;
use pegboard_store::{StoredResult, unfolded_handle};
use pegboard_tools::built_in::yes;
use pegboard_tools::{Output, Texts};
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};
use tokio::task::block_in_place;

use pegboard_tools::arguments;
use pegboard_tools::built_in::number;

arguments! {
    /// Call a tool whose name is in a string.
    ///
    /// Returns: The tool's value
    ///
    /// Example: `ot.call(name='ot.version', args={'info': 'full'})`
    pub struct CallByName {
        /// `pack.tool`, an alias, or a tool's name alone
        name: String,
        /// The tool's arguments
        #[serde(default)]
        args: Map<String, Value>,
        /// Return the whole MCP result, even when it is an error
        #[serde(default)]
        raw: bool,
        /// Check the arguments against the schema first
        #[serde(default = "yes")]
        validate: bool,
    }

    /// Run several calls at once. Results come in order, with a ToolError in place of each failure.
    ///
    /// Returns: A list with one value or ToolError for each call
    ///
    /// Example: `ot.parallel(calls=[(ot.version, {}), (ot.packs, {'info': 'min'})])`
    pub struct Parallel {
        /// Pairs of a tool (or its name) and a dict of its arguments
        #[schemars(with = "Vec<Value>")]
        calls: Vec<Value>,
        /// How many run at a time
        #[serde(default = "number::<8>")]
        #[schemars(range(min = 1, max = 256))]
        limit: u64,
    }

    /// Bring a stored result back into code, whole.
    ///
    /// Returns: The dict, list or text that was stored
    ///
    /// Example: `ot.load(handle='...')`
    pub struct Load {
        /// From a reply that was too large
        handle: Handle,
    }

    /// Read a page of a stored result, or search it.
    ///
    /// Returns: {handle, content, total_lines, returned, offset, has_more, progress, total_size_bytes}, and
    /// next_query while there is more
    ///
    /// Example: `ot.result(handle='...', search='error', context=2)`
    pub struct ReadResult {
        /// From a reply that was too large
        handle: Handle,
        /// The first line, counted from 1 after the filter
        #[serde(default = "number::<1>")]
        offset: u64,
        /// Lines at most
        #[serde(default = "number::<100>")]
        limit: u64,
        /// A case-insensitive regex that lines must match
        #[serde(default)]
        search: String,
        /// Take `search` as words that may be misspelt
        #[serde(default)]
        fuzzy: bool,
        /// The last lines instead; ignores `offset` and `search`
        #[serde(default)]
        tail: u64,
        /// Lines to show around each match
        #[serde(default)]
        context: u64,
    }
}

impl CallByName {
    pub async fn call(self, run: &Run) -> Result<Output> {
        run.call_nested(Call { raw: self.raw, validate: self.validate, ..Call::new(self.name, self.args) })
            .await
    }
}

impl Parallel {
    pub async fn call(self, run: &Run) -> Result<Output> {
        let parse = |(at, pair): (usize, Value)| {
            let malformed = |_| {
                Error::invalid(format!("calls[{at}] is not a pair of a tool and its arguments"))
                    .hint("Write (pack.tool, {'key': value}), without calling the tool.")
            };
            serde_json::from_value(pair)
                .map(|(name, arguments)| (at, Call::new(name, arguments)))
                .map_err(malformed)
        };
        let calls = self.calls.into_iter().enumerate().map(parse).collect::<Result<Vec<_>>>()?;
        let mut values = vec!["null".to_owned(); calls.len()];
        let mut failures = Vec::new();
        let mut texts = Vec::new();
        let mut outcomes = futures::stream::iter(calls)
            .map(|(at, call)| async move { (at, run.call_nested(call).await) })
            .buffer_unordered(self.limit.clamp(1, 256) as usize);
        let mut bytes = 0;
        while let Some((at, outcome)) = outcomes.next().await {
            bytes += outcome.as_ref().map_or(0, |output| output.json.len());
            match outcome {
                Ok(_) if bytes > pegboard_sandbox::MAX_RESULT_BYTES => {
                    failures.push((
                        at,
                        Error::limit("The call ran, but the results together are over the limit of 256 MB"),
                    ));
                }
                Ok(output) => match output.failures.into_iter().next() {
                    Some((_, error)) => failures.push((at, error)),
                    None => {
                        values[at] = output.json;
                        texts.extend((output.texts == Texts::Whole).then_some(at));
                    }
                },
                Err(error) => failures.push((at, error)),
            }
        }
        Ok(Output {
            failures,
            texts: Texts::Items(texts),
            ..Output::from_json(format!("[{}]", values.join(",")))
        })
    }
}

fn open(run: &Run, handle: &str) -> Result<StoredResult> {
    let stored = run.engine().stored_result(run.client(), handle)?;
    run.ledger().is_external |= stored.is_external;
    Ok(stored)
}

impl Load {
    pub async fn call(self, run: &Run) -> Result<Output> {
        block_in_place(|| {
            // A page of the unfolded copy has that copy's handle.
            let stored = open(run, self.handle.text().trim_end_matches(&unfolded_handle("")))?;
            run.ledger().has_loaded = true;
            let text = stored.text()?;
            // Masking a secret that was a bare number leaves text that is no longer JSON.
            let is_json = stored.is_json && serde_json::from_str::<&RawValue>(&text).is_ok();
            Ok(if is_json { Output::from_json(text) } else { Value::from(text).into() })
        })
    }
}

impl ReadResult {
    pub async fn call(self, run: &Run) -> Result<Output> {
        let Self { handle, offset, limit, search, fuzzy, tail, context } = self;
        let handle = handle.text().to_owned();
        let mut stored = block_in_place(|| open(run, &handle))?;
        // Pages of the original join to its JSON. A search or a tail is for the lines of the texts inside it.
        if (!search.is_empty() || tail > 0)
            && let Ok(unfolded) = block_in_place(|| open(run, &unfolded_handle(&handle)))
        {
            stored = unfolded;
        }
        let request = PageRequest { handle, offset, limit, search, fuzzy, tail, context };
        let page = read_stored(stored, move |stored| stored.page(&request)).await?;
        Ok(json!(page).into())
    }
}

/// Reads a stored result off the async threads. Dropping the future ends the reading, which a regex can make slow.
pub async fn read_stored<T: Send + 'static>(
    stored: StoredResult,
    read: impl FnOnce(&StoredResult) -> Result<T> + Send + 'static,
) -> Result<T> {
    let _guard = stored.reading_guard();
    tokio::task::spawn_blocking(move || read(&stored)).await.map_err(Error::internal)?
}
