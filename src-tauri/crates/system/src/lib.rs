//! What Pegboard needs of the machine and the network: child processes, the environment, HTTP and its event streams.
//!
//! Nothing here knows of tools, servers or the config.

pub mod address;
pub mod certificates;
pub mod environment;
mod failure;
pub mod http;
pub mod job;
mod line;
pub mod login_shell;
pub mod network;
pub mod process;
pub mod program;
pub mod sse;
pub mod worker;

pub use line::{EDGE_BYTES, Line};
