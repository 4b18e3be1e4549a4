//! Reaching, running and stopping the engine.

use pegboard_api::{EngineEvent, EngineHost, Error, ErrorCode, NoParams, Result, StopRequest};
use pegboard_ipc::{
    ApiClient, Connection, Paths, Role, api_client, connect, connect_or_start, engine_is_running,
};
use tokio::sync::mpsc::UnboundedReceiver;

use crate::arguments::Format;
use crate::output::{complain, say, show, table};

/// A mistyped path must not quietly give an engine with no servers.
pub fn require_config(paths: &Paths) -> Result<()> {
    if paths.is_default_config || paths.config.is_file() || engine_is_running(paths) {
        return Ok(());
    }
    Err(Error::not_found(format!("The config file {} does not exist", paths.config.display()))
        .hint("Check the path, or create it with `pegboard init --config FILE`."))
}

pub async fn reach(paths: &Paths, role: Role) -> Result<Connection> {
    require_config(paths)?;
    connect_or_start(paths, role, &pegboard_ipc::sibling_program("pegboard")).await
}

pub async fn api(paths: &Paths) -> Result<(ApiClient, UnboundedReceiver<EngineEvent>)> {
    reach(paths, Role::Cli).await.map(api_client)
}

pub async fn reload_if_running(paths: &Paths) {
    if let Ok(Some(connection)) = connect(paths, Role::Cli).await {
        api_client(connection).0.reload_config(NoParams {}).await.ok();
    }
}

pub async fn serve(paths: Paths, on_demand: bool, http: Option<String>) -> Result<()> {
    require_config(&paths)?;
    let config = paths.config.display().to_string();
    let hosting = if on_demand {
        pegboard_engine::host_on_demand(paths)
    } else {
        pegboard_engine::host(paths, EngineHost::Headless)
    };
    let Some(hosted) = hosting.await? else {
        let taken = Error::new(ErrorCode::Conflict, format!("An engine already runs for {config}"))
            .hint("See `pegboard status`, or end it with `pegboard stop`.");
        return if on_demand { Ok(()) } else { Err(taken) };
    };
    if let Some(address) = http {
        match hosted.listen_on_http(&address).await {
            Ok(bound) => {
                complain(format!("MCP is at http://{bound}/mcp, for tokens from `pegboard token create`."))
            }
            Err(error) => {
                hosted.stopper().cancel();
                hosted.serve(false).await;
                return Err(error);
            }
        }
    }
    if !on_demand {
        complain(format!("Serving {config}. Stop with Ctrl+C or `pegboard stop`."));
    }
    stop_on_signal(&hosted);
    hosted.serve(on_demand).await;
    Ok(())
}

/// The app holds our stdin open for as long as it lives, however it ends.
pub async fn serve_for_app(paths: Paths) -> Result<()> {
    let Some(hosted) = pegboard_engine::host(paths, EngineHost::App).await? else { return Ok(()) };
    let stopper = hosted.stopper();
    std::thread::spawn(move || {
        // A failed read means that the app has gone, as the end of the stream does.
        std::io::copy(&mut std::io::stdin(), &mut std::io::sink()).ok();
        stopper.cancel();
    });
    stop_on_signal(&hosted);
    hosted.serve(false).await;
    Ok(())
}

fn stop_on_signal(hosted: &pegboard_engine::Hosted) {
    let stopper = hosted.stopper();
    tokio::spawn(async move {
        pegboard_ipc::platform::asked_to_end().await;
        stopper.cancel();
    });
}

pub async fn stop(paths: &Paths) -> Result<()> {
    let Some(connection) = connect(paths, Role::Cli).await? else {
        pegboard_ipc::wait_for_exit(paths).await?;
        return say("No engine is running.");
    };
    let (client, mut events) = api_client(connection);
    client.stop(StopRequest { drain: false }).await.ok();
    while events.recv().await.is_some() {}
    pegboard_ipc::wait_for_exit(paths).await?;
    say("Stopped.")
}

pub async fn status(paths: &Paths, format: Format) -> Result<()> {
    let absent = || {
        Error::unavailable(format!("No engine is running for {}", paths.config.display()))
            .hint("The app, an AI client or `pegboard serve` starts one.")
    };
    let status =
        api_client(connect(paths, Role::Cli).await?.ok_or_else(absent)?).0.status(NoParams {}).await?;
    show(&status, format, || {
        let host = if status.host == EngineHost::App { "the app" } else { "headless" };
        let rows = [
            ("Engine", format!("running, {host}, version {}, pid {}", status.version, status.pid)),
            ("Config", status.config_path.clone()),
            ("Data", status.data_dir.clone()),
            ("Clients", if status.clients.is_empty() { "none".into() } else { status.clients.join(", ") }),
        ];
        let problems = status
            .diagnostics
            .iter()
            .map(|diagnostic| [diagnostic.severity.to_string(), diagnostic.to_string()]);
        table(
            rows.into_iter()
                .chain(status.http_url.clone().map(|url| ("HTTP", url)))
                .map(|(name, value)| [name.into(), value])
                .chain(problems),
        )
    })
}

pub async fn ui(paths: &Paths) -> Result<()> {
    let (client, mut events) = api_client(reach(paths, Role::Window).await?);
    say(client.serve_ui(NoParams {}).await?.url)?;
    complain("Open that address in a browser. It works until you press Ctrl+C.");
    while events.recv().await.is_some() {}
    complain("The engine has stopped.");
    Ok(())
}
