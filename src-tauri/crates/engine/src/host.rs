//! An engine's life: winning the lock, taking connections, and ending without leaving anything behind.
//!
//! The futures are boxed. An `async fn` is compiled in the crate that awaits it, so each program would compile most
//! of the engine again, and carry both copies.

use std::fs::{File, TryLockError};
use std::io::{self, Write};
use std::path::Path;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use futures::future::BoxFuture;
use interprocess::local_socket::tokio::{Listener, Stream};
use interprocess::local_socket::traits::tokio::Listener as _;
use pegboard_api::{EngineHost, Error, ErrorCode, Result, VERSION};
use pegboard_ipc::{Hello, MAX_REQUEST_BYTES, PROTOCOL, Paths, Role, Welcome, to_line};
use pegboard_upstream::environment::{self, ENGINE_MARKER};
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::task::block_in_place;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use crate::client::Folders;
use crate::redact::Redactor;
use crate::{Engine, api, logging, mcp, search, snapshot, stats};

/// Clients test the lock by holding it for an instant, so one refusal does not mean that an engine has it.
const LOCK_ATTEMPTS: u32 = 10;
const GREETING_PATIENCE: Duration = Duration::from_secs(10);
/// However short `idle_exit_seconds` is, the client that started us needs time to connect.
const FIRST_CLIENT_PATIENCE: Duration = Duration::from_secs(5);
const QUIET_BEFORE_SHRINKING: Duration = Duration::from_secs(2);

/// One for the process, like the log that it guards.
static REDACTOR: LazyLock<Redactor> = LazyLock::new(Redactor::default);

/// An engine that this process hosts.
pub struct Hosted {
    engine: Arc<Engine>,
    listener: Listener,
    lock: File,
}

/// False when the file already exists.
pub fn create_starter_config(file: &Path) -> Result<bool> {
    let folder = file.parent().unwrap_or(file);
    let created = std::fs::create_dir_all(folder)
        .and_then(|()| File::create_new(file)?.write_all(pegboard_config::STARTER.as_bytes()));
    match created {
        Err(_) if file.symlink_metadata().is_ok() => Ok(false),
        Err(error) => {
            Err(Error::new(ErrorCode::Storage, format!("{} cannot be created: {error}", file.display()))
                .hint("Check the folder's permissions."))
        }
        Ok(()) => Ok(true),
    }
}

/// `None` when another process is this config's engine. Needs a multi-threaded runtime.
#[inline(never)]
pub fn host(paths: Paths, kind: EngineHost) -> BoxFuture<'static, Result<Option<Hosted>>> {
    Box::pin(start(paths, kind))
}

async fn start(paths: Paths, kind: EngineHost) -> Result<Option<Hosted>> {
    paths.create_data_folder()?;
    let failed = |error: io::Error| {
        Error::new(
            ErrorCode::Storage,
            format!("The engine cannot start in {}: {error}", paths.data.display()),
        )
        .hint("Check that folder's permissions.")
    };
    let Some(lock) = take_lock(&paths.lock()).await.map_err(failed)? else { return Ok(None) };
    let listener = pegboard_ipc::platform::listener_options(&paths)
        .and_then(|options| options.create_tokio())
        .map_err(failed)?;
    let login = tokio::spawn(environment::of_login_shell());
    logging::start(&paths.logs(), &REDACTOR);
    tracing::info!(version = VERSION, config = %paths.config.display(), "starting");
    // Only the app's list of configs depends on it.
    paths.note_as_known().ok();
    if paths.is_default_config {
        // If that fails, the missing file becomes a diagnostic.
        create_starter_config(&paths.config).ok();
    }
    let engine = Arc::new(Engine::new(paths, kind, &REDACTOR));
    block_in_place(|| {
        pegboard_upstream::process::end_orphans(&engine.servers_host);
        engine.reload();
    });
    let in_background = |task: BoxFuture<'static, ()>| {
        // Tracked, since one may have a child to end before this process does.
        engine.servers_host.tasks.spawn(engine.shutdown.clone().run_until_cancelled_owned(task))
    };
    in_background(Box::pin(snapshot::watch_files(engine.clone())));
    in_background(Box::pin(stats::keep_history(engine.clone())));
    in_background(Box::pin(search::keep_indexed(engine.clone())));
    in_background(Box::pin(crate::python::keep_discovering(engine.clone())));
    in_background(Box::pin(crate::pins::keep_pinning(engine.clone())));
    in_background(Box::pin(shrink_when_quiet(engine.clone())));
    let waiting = engine.clone();
    in_background(Box::pin(async move {
        let login = login.await.unwrap_or_else(|error| Err(error.to_string()));
        waiting.set_trouble("environment", login.as_ref().err().cloned());
        block_in_place(|| {
            waiting.inputs.lock().variables.set_login(login.unwrap_or_default());
            waiting.reconcile();
        });
    }));
    Ok(Some(Hosted { engine, listener, lock }))
}

/// The API of an engine that starts nothing and takes no lock. Servers and Python packs have their cached tools.
pub struct Embedded(Arc<api::Session>);

impl Embedded {
    /// Needs a multi-threaded runtime.
    pub fn new(paths: Paths) -> Result<Self> {
        paths.create_data_folder()?;
        let folders = Folders { stated: None, working: std::env::current_dir().ok() };
        let (profile, mut engine) =
            (paths.profile.clone(), Engine::new(paths, EngineHost::Headless, &REDACTOR));
        engine.is_embedded = true;
        let (report, engine) = (block_in_place(|| engine.reload()), Arc::new(engine));
        if let Some(problem) =
            report.diagnostics.first().filter(|_| !report.applied && engine.paths.config.exists())
        {
            return Err(Error::invalid(format!("The config is broken: {problem}")));
        }
        crate::client::check_profile(engine.snapshot().config(), &profile)?;
        Ok(Self(api::Session::new(engine.admit(Role::Cli, folders, Default::default(), profile))))
    }

    #[inline(never)]
    fn handle<'a>(&'a self, command: &'a str, params: Value) -> BoxFuture<'a, Result<Value>> {
        Box::pin(self.0.handle(command, params))
    }
}

impl pegboard_api::Transport for Embedded {
    async fn request(&self, command: &str, params: Value) -> Result<Value> {
        self.handle(command, params).await
    }
}

async fn take_lock(path: &Path) -> io::Result<Option<File>> {
    let lock = File::options().create(true).truncate(false).write(true).open(path)?;
    for _ in 0..LOCK_ATTEMPTS {
        match lock.try_lock() {
            Ok(()) => return Ok(Some(lock)),
            Err(TryLockError::WouldBlock) => sleep(Duration::from_millis(3)).await,
            Err(TryLockError::Error(error)) => return Err(error),
        }
    }
    Ok(None)
}

impl Hosted {
    /// Cancel it to stop the engine.
    pub fn stopper(&self) -> CancellationToken {
        self.engine.shutdown.clone()
    }

    /// Listens there in place of `http.listen`.
    #[inline(never)]
    pub fn listen_on_http<'a>(&'a self, address: &'a str) -> BoxFuture<'a, Result<std::net::SocketAddr>> {
        Box::pin(self.engine.listen_on_http(address, self.engine.shutdown.child_token()))
    }

    /// Returns once the engine has stopped and its servers have ended.
    #[inline(never)]
    pub fn serve(self, exit_when_idle: bool) -> BoxFuture<'static, ()> {
        Box::pin(self.serve_until_stopped(exit_when_idle))
    }

    async fn serve_until_stopped(self, exit_when_idle: bool) {
        let Self { engine, listener, lock } = self;
        if engine.http_address.lock().is_none() {
            tokio::spawn(
                engine.shutdown.clone().run_until_cancelled_owned(crate::http::follow_config(engine.clone())),
            );
        }
        let accept = async {
            loop {
                match listener.accept().await {
                    Ok(stream) => drop(tokio::spawn(converse(engine.clone(), stream))),
                    Err(error) => {
                        tracing::warn!("a connection could not be accepted: {error}");
                        sleep(Duration::from_millis(200)).await;
                    }
                }
            }
        };
        tokio::select! {
            () = accept => {}
            () = engine.shutdown.cancelled() => {}
            () = idle(&engine), if exit_when_idle => engine.shutdown.cancel(),
        }
        drop(listener);
        for tracker in [&engine.runs, &engine.servers_host.tasks] {
            tracker.close();
            timeout(Duration::from_secs(10), tracker.wait()).await.ok();
        }
        block_in_place(|| {
            engine.flush_history();
            // Whoever waits for the lock may move or copy the database next.
            if engine.has_store() {
                engine.store().and_then(pegboard_store::Store::close).ok();
            }
        });
        tracing::info!("stopped");
        drop(lock);
    }
}

/// Once after each spell of work, so that the busiest minute does not set the memory for the day.
async fn shrink_when_quiet(engine: Arc<Engine>) {
    let mut events = engine.events.subscribe();
    loop {
        events.recv().await.ok();
        while timeout(QUIET_BEFORE_SHRINKING, events.recv()).await.is_ok() {}
        tokio::task::spawn_blocking(pegboard_ipc::platform::give_back_spare_memory).await.ok();
    }
}

async fn idle(engine: &Engine) {
    let mut clients = engine.clients.subscribe();
    timeout(FIRST_CLIENT_PATIENCE, clients.changed()).await.ok();
    loop {
        clients.wait_for(Vec::is_empty).await.map(drop).ok();
        let patience = Duration::from_secs_f64(engine.snapshot().config().idle_exit_seconds);
        // A client over HTTP could not start another engine.
        if timeout(patience.max(Duration::from_millis(10)), clients.changed()).await.is_err()
            && engine.http_address.lock().is_none()
        {
            return;
        }
    }
}

fn refusal(engine: &Engine, hello: &Hello) -> Option<Error> {
    if let Err(error) = crate::client::check_profile(engine.snapshot().config(), &hello.profile) {
        return Some(error);
    }
    if hello.protocol > PROTOCOL && hello.role != Role::Cli {
        return Some(
            Error::unavailable(format!("The running Pegboard ({VERSION}) is too old for this one"))
                .hint("Restart the app, or run `pegboard stop`."),
        );
    }
    if let pegboard_ipc::Exposure::Server(name) = &hello.exposure
        && let servers = &engine.snapshot().config().servers
        && !servers.contains_key(name)
    {
        return Some(
            Error::not_found(format!("The config has no server named {name}"))
                .suggest(name, servers.keys().map(String::as_str)),
        );
    }
    let is_our_child = hello.role == Role::Agent && hello.env.get(ENGINE_MARKER) == Some(&engine.paths.id);
    is_our_child.then(|| {
        Error::invalid("Pegboard cannot be a server in its own config")
            .hint("Remove that server, or give it another --config.")
    })
}

async fn converse(engine: Arc<Engine>, stream: Stream) -> io::Result<()> {
    // An engine that is stopping must not pass for its successor.
    if engine.runs.is_closed() {
        return Ok(());
    }
    let (reader, mut writer) = tokio::io::split(stream);
    let (mut reader, mut line) = (BufReader::new(reader), String::new());
    timeout(GREETING_PATIENCE, (&mut reader).take(MAX_REQUEST_BYTES as u64).read_line(&mut line)).await??;
    let hello: Hello = serde_json::from_str(&line)?;
    // A profile that has only just been saved may not have been read yet.
    if crate::client::check_profile(engine.snapshot().config(), &hello.profile).is_err() {
        block_in_place(|| engine.reload());
    }
    let welcome = Welcome { version: VERSION.into(), host: engine.host, refusal: refusal(&engine, &hello) };
    if welcome.refusal.is_some() {
        return writer.write_all(&to_line(&welcome)?).await;
    }
    let stated = hello.env.get("OT_CWD").filter(|folder| !folder.is_empty());
    let stated = stated.map(|folder| {
        pegboard_config::variables::resolve_path(folder, hello.cwd.as_deref().unwrap_or(Path::new("")))
    });
    let membership = engine.admit(
        hello.role,
        Folders { stated, working: hello.cwd.clone() },
        hello.exposure.clone(),
        hello.profile.clone(),
    );
    block_in_place(|| engine.adopt(hello));
    writer.write_all(&to_line(&welcome)?).await?;
    match membership.client.role {
        Role::Agent => mcp::serve(membership, reader, writer).await,
        Role::Cli | Role::Window => api::serve(membership, reader, writer).await,
    }
    Ok(())
}
