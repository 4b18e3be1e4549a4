//! `pegboard`: the bridge that AI clients start, the headless engine, and the commands for people.

mod approvals;
mod arguments;
mod bridge;
mod catalog;
mod chat;
mod connect;
mod credentials;
mod engine;
mod import;
mod install;
mod output;
mod reports;
mod run;
mod servers;
mod setup;
mod workers;

use std::io::IsTerminal;
use std::process::ExitCode;
use std::time::Duration;

use arguments::{
    CatalogCommand, Cli, Command, InitCommand, Mode, ModelCommand, PathCommand, WorkflowCommand,
};
use catalog::Inspection;
use clap::{CommandFactory, Parser};
use pegboard_api::{Error, Result};
use pegboard_ipc::{Paths, ProfileChoice};

/// Blocking work has threads of its own, so more would only cost memory.
const ENGINE_THREADS: usize = 2;
/// Those threads must have ended by the time a quiet engine gives memory back, or they keep their part of it.
const SPARE_THREAD_LIFETIME: Duration = Duration::from_secs(1);

fn main() -> ExitCode {
    if let Some(code) = pegboard_confine::run_if_helper().or_else(workers::run_if_worker) {
        return code;
    }
    pegboard_ipc::platform::share_memory_among_threads();
    let mut cli = Cli::parse();
    if let Some(Command::Call { words, .. }) = &cli.command {
        cli = Cli::parse_from(catalog::hoist_own_flags(std::env::args_os().collect(), words.len()));
    }
    let mut builder = match cli.command {
        Some(Command::Serve { .. } | Command::Catalog(_) | Command::Tool(_) | Command::Explain { .. }) => {
            tokio::runtime::Builder::new_multi_thread()
        }
        _ => tokio::runtime::Builder::new_current_thread(),
    };
    builder.worker_threads(ENGINE_THREADS).thread_keep_alive(SPARE_THREAD_LIFETIME).enable_all();
    let outcome = builder.build().map_err(Error::internal).and_then(|runtime| {
        let outcome = runtime.block_on(dispatch(cli));
        // A blocked read of stdin would hold up an orderly end.
        runtime.shutdown_background();
        outcome
    });
    match outcome {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            output::complain(format!("pegboard: {error}"));
            ExitCode::FAILURE
        }
    }
}

/// False when the command has reported a failure in its own words.
async fn dispatch(Cli { config, secrets, format, profile, mode, showing, command }: Cli) -> Result<bool> {
    let mut paths = Paths::resolve(config.as_deref(), secrets.as_deref())?;
    paths.profile = match (&profile, mode) {
        // There it only filters, and may name a profile that is gone.
        _ if matches!(command, Some(Command::Audit { .. })) => ProfileChoice::Default,
        (Some(name), _) => ProfileChoice::Named(name.clone()),
        (None, Some(Mode::Discover)) => ProfileChoice::Discover,
        (None, Some(Mode::Curated)) => ProfileChoice::Curated,
        (None, None) => ProfileChoice::Default,
    };
    match command {
        None if std::io::stdin().is_terminal() => Cli::command().print_help().map_err(Error::internal)?,
        None | Some(Command::Mcp(_)) => {
            let own = if let Some(Command::Mcp(own)) = &command { own } else { &showing };
            paths.exposure = own.exposure().or(showing.exposure()).unwrap_or_default();
            paths.reply_within = own.reply_within.or(showing.reply_within);
            bridge::serve(&paths).await?
        }
        Some(Command::Import(options)) => import::import(&paths, options, format).await?,
        Some(Command::Connect(options)) => connect::connect(&paths, options, profile, format).await?,
        Some(Command::Disconnect { client, yes }) => connect::disconnect(&paths, client, yes, format)?,
        Some(Command::Secret(command)) => credentials::secret(&paths, command, format).await?,
        Some(Command::Token(command)) => credentials::token(&paths, command, profile, format).await?,
        Some(Command::Run { code }) => return run::run(&paths, code, format).await,
        Some(Command::Serve { for_app: true, .. }) => engine::serve_for_app(paths).await?,
        Some(Command::Serve { on_demand, http, .. }) => engine::serve(paths, on_demand, http).await?,
        Some(Command::Path(PathCommand::Add)) => output::say(pegboard_ipc::command_path::add()?)?,
        Some(Command::Path(PathCommand::Remove)) => pegboard_ipc::command_path::remove()?,
        Some(Command::Call { dry_run, words }) => catalog::call(&paths, words, dry_run, format).await?,
        Some(Command::Catalog(CatalogCommand::List(own))) => {
            catalog::inspect(&paths, Inspection::Catalog, own.embedded, format).await?
        }
        Some(Command::Tool(command)) => catalog::tool(&paths, command, format).await?,
        Some(Command::Explain { id, embedded }) => {
            catalog::inspect(&paths, Inspection::Explain(id), embedded.embedded, format).await?
        }
        Some(Command::Workflow(WorkflowCommand::Run { id, input, inputs })) => {
            catalog::workflow(&paths, id, input, inputs, format).await?
        }
        Some(Command::Audit { tool, decision, client, limit }) => {
            let filter = pegboard_api::AuditFilter {
                before: None,
                profile,
                decision,
                tool,
                client,
                limit: Some(limit),
            };
            catalog::audit(&paths, filter, format).await?
        }
        Some(Command::Chat(options)) => return chat::chat(&paths, *options, format).await,
        Some(Command::Approve { follow }) => approvals::approve(&paths, follow).await?,
        Some(Command::Stop) => engine::stop(&paths).await?,
        Some(Command::Status) => engine::status(&paths, format).await?,
        Some(Command::Ui) => engine::ui(&paths).await?,
        Some(Command::Server(command)) => servers::manage(&paths, command, format).await?,
        Some(Command::Stats { period, tool, html }) => {
            reports::stats(&paths, period, tool, html, format).await?
        }
        Some(Command::Result(options)) => run::result(&paths, options, format).await?,
        Some(Command::Init { command: None }) => setup::init(&paths)?,
        Some(Command::Init { command: Some(InitCommand::Validate) }) => {
            return setup::validate(&paths, format);
        }
        Some(Command::Doctor) => return reports::doctor(&paths, format).await,
        Some(Command::Model(ModelCommand::Fetch)) => setup::fetch_model(&paths).await?,
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "pegboard", &mut script);
            output::write(&String::from_utf8_lossy(&script))?;
        }
    }
    Ok(true)
}
