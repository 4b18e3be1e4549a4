//! Runs scripts on CPython, compiled to WebAssembly, inside this process.
//!
//! A script can reach all of the guest and every import, so what contains it is here: the imports that exist
//! (`imports`, `wasi`), and the limits on time (`execution`) and memory (`memory`).

mod analysis;
mod conversation;
mod execution;
mod imports;
mod interpreter;
mod lone_call;
mod machine_code;
mod memory;
mod outcome;
mod plan;
mod pool;
mod printout;
mod sandbox;
mod started_calls;
mod ticker;
mod wasi;
mod yaml;

use futures::future::BoxFuture;
pub use interpreter::Interpreter;
pub use outcome::{Finished, Format, Outcome, ValueKind};
use pegboard_api::{Error, Result};
pub use pegboard_python::VERSION as PYTHON_VERSION;
pub use plan::Setup;
pub use printout::Printout;
pub use sandbox::{Sandbox, Script};

/// The most that one value, tool result or stored result may hold.
pub const MAX_RESULT_BYTES: usize = 256 << 20;
/// What contains a script, as `ot.health` and `doctor` list it.
pub const LAYERS: [&str; 3] = ["WebAssembly", "no files, sockets or processes", "empty environment"];

/// What a script reaches through the sandbox.
pub trait Tools: Sync {
    /// `arguments` is `[positional, keywords]` as JSON, and may have `Attachments` as a third item.
    fn call(&self, name: String, arguments: Vec<u8>) -> BoxFuture<'_, Result<Reply>>;

    /// Whether a tool goes by this name. A name that ends in a dot asks for a pack.
    fn exists<'a>(&'a self, name: &'a str) -> BoxFuture<'a, bool>;

    /// Whether the client has kept a value under this name.
    fn is_kept(&self, name: &str) -> bool;

    /// That value, as `{"pickle": base64}` or `{"json": value}`.
    fn kept(&self, name: &str) -> Result<Reply>;

    /// The script has `__background__ = True`. An error keeps it from starting.
    fn go_to_background(&self) -> Result<()>;
}

/// What JSON cannot say of a call's arguments.
#[derive(Debug, Default, serde::Deserialize)]
#[serde(default)]
pub struct Attachments {
    /// The texts of the tools' results that are among them.
    pub texts: Vec<String>,
    /// The texts among them that were dates or times in the script.
    pub dates: Vec<String>,
    /// The text of each `Decimal` among them, as often as it occurs.
    pub decimals: Vec<String>,
    /// For `ot.keep`, each value as a pickle in base64. Only the same client's scripts ever read one.
    pub pickles: std::collections::HashMap<String, String>,
}

#[derive(Debug, Default)]
pub struct Reply {
    pub json: String,
    /// Each takes the place of that item of the list in `json`.
    pub failures: Vec<(usize, Error)>,
    /// `json` is a tool's own text, which the value remembers.
    pub is_text: bool,
    /// The same, for these items of the list.
    pub text_items: Vec<usize>,
}
