//! Linux and macOS.

use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};

use interprocess::local_socket::tokio::Stream;
use interprocess::local_socket::traits::tokio::Stream as _;
use interprocess::local_socket::{GenericFilePath, ListenerOptions, Name, ToFsName};
use sha2::Digest;

/// `sun_path` holds 104 bytes on macOS and 108 on Linux.
const MAX_SOCKET_PATH_BYTES: usize = 100;

pub fn create_private_folder(folder: &Path) -> io::Result<()> {
    std::fs::DirBuilder::new().recursive(true).mode(0o700).create(folder)
}

/// Not under `XDG_RUNTIME_DIR` or `TMPDIR`, which AI clients do not pass to the commands they start.
fn socket_path(data_folder: &Path) -> io::Result<std::path::PathBuf> {
    let mut socket = data_folder.join("socket");
    if socket.as_os_str().len() > MAX_SOCKET_PATH_BYTES {
        let user = rustix::process::geteuid().as_raw();
        let folder = Path::new("/tmp").join(format!("pegboard-{user}"));
        create_private_folder(&folder)?;
        let found = folder.symlink_metadata()?;
        if found.uid() != user || found.mode() & 0o077 != 0 {
            return Err(io::Error::other(format!("{} is open to other users; remove it", folder.display())));
        }
        socket = folder.join(hex::encode(&sha2::Sha256::digest(socket.as_os_str().as_encoded_bytes())[..8]));
    }
    Ok(socket)
}

fn socket_name(data_folder: &Path) -> io::Result<Name<'static>> {
    socket_path(data_folder)?.to_fs_name::<GenericFilePath>()
}

/// `None` when no engine is listening.
pub(crate) async fn connect(data_folder: &Path) -> io::Result<Option<Stream>> {
    Ok(Stream::connect(socket_name(data_folder)?).await.ok())
}

/// The file through which clients reach the engine, where there is one.
pub fn socket_file(data_folder: &Path) -> Option<std::path::PathBuf> {
    socket_path(data_folder).ok()
}

/// Tells a file from another that has taken its name. `None` when there is none.
pub fn file_id(path: &Path) -> Option<(u64, u64)> {
    path.metadata().ok().map(|found| (found.dev(), found.ino()))
}

/// macOS starts programs with 256, and each client and server takes a few.
pub fn raise_open_file_limit() -> io::Result<()> {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
    /// macOS refuses more than this, its `OPEN_MAX`.
    const WANTED: u64 = 10_240;
    let limit = getrlimit(Resource::Nofile);
    let raised = limit.maximum.unwrap_or(WANTED).min(WANTED);
    if limit.current.is_some_and(|current| current < raised) {
        setrlimit(Resource::Nofile, Rlimit { current: Some(raised), ..limit })?;
    }
    Ok(())
}

/// For the holder of the engine lock, who may replace a dead engine's socket.
pub fn listener_options(data_folder: &Path) -> io::Result<ListenerOptions<'static>> {
    Ok(ListenerOptions::new().name(socket_name(data_folder)?).try_overwrite(true))
}

/// Ctrl+C, a closed terminal, or the system shutting down.
pub async fn asked_to_end() {
    use tokio::signal::unix::{SignalKind, signal};
    let received = async |kind| signal(kind).ok()?.recv().await;
    tokio::select! {
        Some(()) = received(SignalKind::interrupt()) => {}
        Some(()) = received(SignalKind::terminate()) => {}
        Some(()) = received(SignalKind::hangup()) => {}
        else => std::future::pending().await,
    }
}

/// A new session keeps the client's signals and its terminal from reaching the engine.
#[allow(unsafe_code)]
pub(crate) fn spawn_detached(command: &mut Command) -> io::Result<Child> {
    // SAFETY: `setsid` is safe to call between fork and exec.
    unsafe { command.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) };
    command.spawn()
}
