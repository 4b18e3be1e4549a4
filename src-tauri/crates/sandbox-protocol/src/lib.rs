//! What the engine and a Python worker say to each other, and the allowlists that both read.
//!
//! A frame is two lengths, a JSON header and a body. Code, arguments and results travel in the body, so large
//! text is never escaped twice.

mod rules;

use pegboard_api::{Error, Media, RunError};
pub use rules::*;
use serde::{Deserialize, Serialize};

/// The most that one value, tool result or stored result may hold.
pub const MAX_RESULT_BYTES: usize = 256 << 20;
pub const MAX_PRINTED_BYTES: usize = 64 << 20;
/// How a worker ends when a script passes `security.limits.memory_mb`.
pub const OUT_OF_MEMORY_EXIT_CODE: i32 = 86;

#[derive(Debug, Serialize, Deserialize)]
pub enum ToWorker {
    /// Sent before the first run and after each config change.
    Setup(Box<Setup>),
    /// The body is the code.
    Run {
        traceback_lines: Option<usize>,
    },
    /// The body is code to compile and not to run. The answer is `Done`.
    Check,
    /// The body is JSON. Each failure takes the place of that item of the list.
    Reply {
        failures: Vec<(usize, Error)>,
    },
    Failed(Error),
}

#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
pub struct Setup {
    pub rules: Rules,
    pub memory_bytes: usize,
    pub packs: Vec<String>,
    pub aliases: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum FromWorker {
    Ready(About),
    /// The body is `[positional arguments, keyword arguments]` as JSON.
    Call {
        name: String,
    },
    /// Asks whether a tool goes by this name; the reply is a boolean.
    IsTool {
        name: String,
    },
    /// The engine does the waiting, so that it does not count as computing.
    Sleep {
        seconds: f64,
    },
    /// The body is the printed text followed by the value's text.
    Done(Box<Outcome>),
}

#[derive(Debug, Default, Clone, Serialize, Deserialize)]
pub struct About {
    /// The version of the language.
    pub python: String,
    /// The containment layers in force.
    pub layers: Vec<String>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Outcome {
    pub printed_bytes: usize,
    pub kind: ValueKind,
    pub format: Format,
    /// The script set `__sanitize__ = False`.
    pub unsanitized: bool,
    pub media: Vec<Media>,
    pub error: Option<RunError>,
    /// The name behind a `NameError`, for the engine to explain.
    pub unknown_name: Option<String>,
    pub warnings: Vec<String>,
    /// The script may have changed shared modules or left memory behind: do not use this worker again.
    pub spent: bool,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ValueKind {
    #[default]
    Nothing,
    Text,
    Json,
}

/// The values of `__format__`.
#[derive(Debug, Default, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    #[default]
    Json,
    JsonH,
    Yml,
    YmlH,
    Raw,
}

pub const FRAME_PREFIX_BYTES: usize = 8;

/// The start of a frame, up to its body.
pub fn frame_head(header: &impl Serialize, body_bytes: usize) -> std::io::Result<Vec<u8>> {
    let mut head = vec![0; FRAME_PREFIX_BYTES];
    serde_json::to_writer(&mut head, header)?;
    for (slot, length) in [head.len() - FRAME_PREFIX_BYTES, body_bytes].into_iter().enumerate() {
        let length = u32::try_from(length).map_err(std::io::Error::other)?;
        head[slot * 4..][..4].copy_from_slice(&length.to_le_bytes());
    }
    Ok(head)
}

/// The lengths of the header and the body.
pub fn frame_lengths([a, b, c, d, e, f, g, h]: [u8; FRAME_PREFIX_BYTES]) -> std::io::Result<(usize, usize)> {
    let (header, body) =
        (u32::from_le_bytes([a, b, c, d]) as usize, u32::from_le_bytes([e, f, g, h]) as usize);
    if header.max(body) > MAX_RESULT_BYTES + MAX_PRINTED_BYTES {
        return Err(std::io::Error::other("the frame is over the size limit"));
    }
    Ok((header, body))
}
