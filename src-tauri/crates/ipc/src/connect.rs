//! Reaching the engine, and starting one when there is none.

use std::fs::{File, TryLockError};
use std::io;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use pegboard_api::{EngineHost, Error, Result, StopRequest, VERSION};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};

use crate::{Connection, Hello, Paths, Role, Welcome, api_client, platform, to_line};

const TIMEOUT: Duration = Duration::from_secs(20);
const RETRY_PAUSE: Duration = Duration::from_millis(2);

fn silent(paths: &Paths) -> Error {
    Error::unavailable("Pegboard's engine does not answer")
        .hint(format!("Its log is in {}.", paths.logs().display()))
}

/// `None` when no engine is listening.
pub async fn connect(paths: &Paths, role: Role) -> Result<Option<Connection>> {
    let opened =
        tokio::time::timeout(TIMEOUT, platform::connect(&paths.data)).await.map_err(|_| silent(paths))?;
    let Some(stream) = opened.map_err(|error| Error::unavailable(error.to_string()))? else {
        return Ok(None);
    };
    let greet = async {
        let (reader, mut writer) = tokio::io::split(stream);
        writer.write_all(&to_line(&Hello::new(role, paths))?).await?;
        let (mut reader, mut line) = (BufReader::new(reader), String::new());
        reader.read_line(&mut line).await?;
        io::Result::Ok(Connection { reader, writer, welcome: serde_json::from_str(&line)? })
    };
    match tokio::time::timeout(TIMEOUT, greet).await.map_err(|_| silent(paths))? {
        Ok(Connection { welcome: Welcome { refusal: Some(refusal), .. }, .. }) => Err(refusal),
        connection => Ok(connection.ok()),
    }
}

/// Starts `program serve` if no engine runs, and replaces a headless engine that is older than we are.
pub async fn connect_or_start(paths: &Paths, role: Role, program: &Path) -> Result<Connection> {
    let (connection, started) = reach(paths, role, program, EngineHost::Headless).await?;
    if let Some(mut engine) = started {
        // Reaped when it exits, so that it does not linger as a zombie.
        std::thread::spawn(move || engine.wait());
    }
    Ok(connection)
}

/// The same for the app. An engine that this starts ends when its stdin closes, and so with the app.
pub async fn connect_or_start_for_app(paths: &Paths, program: &Path) -> Result<(Connection, Option<Child>)> {
    reach(paths, Role::Window, program, EngineHost::App).await
}

async fn reach(
    paths: &Paths,
    role: Role,
    program: &Path,
    host: EngineHost,
) -> Result<(Connection, Option<Child>)> {
    let mut deadline = Instant::now() + TIMEOUT;
    let mut started: Option<Child> = None;
    let mut may_replace = true;
    loop {
        match connect(paths, role).await? {
            Some(old)
                if may_replace
                    && old.welcome.host == EngineHost::Headless
                    && is_older(&old.welcome.version, VERSION) =>
            {
                drop(old);
                may_replace = false;
                if let Some(connection) = connect(paths, Role::Cli).await? {
                    api_client(connection).0.stop(StopRequest { drain: true }).await.ok();
                    wait_for_exit(paths).await.ok();
                }
                deadline = Instant::now() + TIMEOUT;
            }
            Some(connection) => return Ok((connection, started)),
            None if Instant::now() > deadline => return Err(silent(paths)),
            None => {
                match started.as_mut().map(Child::try_wait) {
                    Some(Ok(None)) => {}
                    Some(Ok(Some(status))) if !status.success() => return Err(start_failure(started)),
                    // A clean exit means that it lost the election, and the winner may have gone since.
                    _ if !engine_is_running(paths) => started = Some(start(paths, program, host)?),
                    _ => {}
                }
                tokio::time::sleep(RETRY_PAUSE).await;
            }
        }
    }
}

fn start(paths: &Paths, program: &Path, host: EngineHost) -> Result<Child> {
    paths.create_data_folder()?;
    let mut command = Command::new(program);
    let (flag, stdin) = match host {
        EngineHost::Headless => ("--on-demand", Stdio::null()),
        EngineHost::App => ("--for-app", Stdio::piped()),
    };
    command.args(["serve", flag, "--config"]).arg(&paths.config);
    if let Some(secrets) = &paths.secrets {
        command.arg("--secrets").arg(secrets);
    }
    command.current_dir(&paths.data).stdin(stdin).stdout(Stdio::null()).stderr(Stdio::piped());
    platform::spawn_detached(&mut command)
        .map_err(|error| Error::unavailable(format!("{} cannot be started: {error}", program.display())))
}

fn start_failure(engine: Option<Child>) -> Error {
    let stderr = engine.and_then(|engine| io::read_to_string(engine.stderr?).ok()).unwrap_or_default();
    Error::unavailable(format!("Pegboard's engine did not start. {}", stderr.trim()))
}

pub fn engine_is_running(paths: &Paths) -> bool {
    File::open(paths.lock()).is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

/// Waits until the engine has stopped its servers and let go of the lock.
pub async fn wait_for_exit(paths: &Paths) -> Result<()> {
    let deadline = Instant::now() + TIMEOUT;
    while engine_is_running(paths) && connect(paths, Role::Cli).await?.is_none() {
        if Instant::now() > deadline {
            return Err(silent(paths));
        }
        tokio::time::sleep(RETRY_PAUSE * 5).await;
    }
    Ok(())
}

fn is_older(version: &str, other: &str) -> bool {
    let numbers =
        |version: &str| version.split(['.', '-']).map_while(|part| part.parse().ok()).collect::<Vec<u64>>();
    numbers(version) < numbers(other)
}

#[test]
fn versions_compare_by_number() {
    assert!(is_older("0.9.0", "0.10.0") && !is_older("0.10.0", "0.9.0") && !is_older("1.0.0", "1.0.0"));
}
