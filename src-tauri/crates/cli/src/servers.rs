//! `pegboard server`.

use pegboard_api::{NewServer, NoParams, Result, ServerName, ServerState, ServerSwitch, ServerView};
use pegboard_ipc::Paths;

use crate::arguments::{Format, ServerCommand};
use crate::engine::api;
use crate::output::{say, show, spinner, table};

/// How long the table waits for servers that are starting.
const PATIENCE: std::time::Duration = std::time::Duration::from_secs(3);

pub async fn manage(paths: &Paths, command: ServerCommand, format: Format) -> Result<()> {
    let (client, mut events) = api(paths).await?;
    let (verb, name) = match command {
        ServerCommand::List => {
            let (deadline, waiting) =
                (tokio::time::Instant::now() + PATIENCE, spinner("Waiting for servers"));
            let mut servers = client.list_servers(NoParams {}).await?;
            while format == Format::Table
                && servers.iter().any(|server| server.state == ServerState::Starting)
                && let Ok(Some(_)) = tokio::time::timeout_at(deadline, events.recv()).await
            {
                servers = client.list_servers(NoParams {}).await?;
            }
            drop(waiting);
            return show(&servers, format, || list(&servers));
        }
        ServerCommand::Add { name, url, env, header, command } => {
            let mut words = command.into_iter();
            let server = NewServer {
                name: name.clone(),
                command: words.next(),
                args: words.collect(),
                env: env.into_iter().collect(),
                url,
                headers: header.into_iter().collect(),
            };
            client.add_server(server).await.map(|()| ("Added", name))?
        }
        ServerCommand::Remove { name } => {
            client.remove_server(ServerName { name: name.clone() }).await.map(|()| ("Removed", name))?
        }
        ServerCommand::Enable { name } => client
            .set_server_enabled(ServerSwitch { name: name.clone(), enabled: true })
            .await
            .map(|()| ("Enabled", name))?,
        ServerCommand::Disable { name } => client
            .set_server_enabled(ServerSwitch { name: name.clone(), enabled: false })
            .await
            .map(|()| ("Disabled", name))?,
        ServerCommand::Restart { name } => {
            client.restart_server(ServerName { name: name.clone() }).await.map(|()| ("Restarting", name))?
        }
    };
    if format == Format::Table {
        return say(format!("{verb} {name}."));
    }
    show(
        &client.list_servers(NoParams {}).await?.iter().find(|server| server.name == name),
        format,
        String::new,
    )
}

fn list(servers: &[ServerView]) -> String {
    if servers.is_empty() {
        return "No servers yet. Add one with `pegboard server add NAME -- COMMAND ARGS`.".into();
    }
    let row = |server: &ServerView| {
        let detail =
            pegboard_api::text::clip(server.error.as_ref().unwrap_or(&server.target), 110).into_owned();
        [
            server.name.clone(),
            server.transport.clone(),
            server.state.to_string(),
            server.tool_count.to_string(),
            detail,
        ]
    };
    table(
        std::iter::once(["NAME", "TYPE", "STATE", "TOOLS", "TARGET OR ERROR"].map(String::from))
            .chain(servers.iter().map(row)),
    )
}
