//! `pegboard-app`: the window and the tray. Everything they do goes through the engine's API.
#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod link;
mod tray;
mod window;

use std::path::PathBuf;
use std::sync::Arc;

use clap::Parser;
use link::Link;
use pegboard_api::{Result, Transport};
use pegboard_ipc::Paths;
use serde_json::Value;
use tauri::{Manager, RunEvent, State};

/// Pegboard's window and tray.
#[derive(Parser)]
#[command(name = "pegboard-app", version)]
struct Arguments {
    /// The config file, such as an onetool.yaml
    #[arg(short, long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// The secrets file; by default secrets.yaml beside the config
    #[arg(short, long, value_name = "FILE")]
    secrets: Option<PathBuf>,
}

#[tauri::command]
async fn rpc(link: State<'_, Arc<Link>>, command: String, params: Value) -> Result<Value> {
    link.client().await?.0.request(&command, params).await
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments = Arguments::parse();
    let paths = Paths::resolve(arguments.config.as_deref(), arguments.secrets.as_deref())?;
    let mut context = tauri::generate_context!();
    if !paths.is_default_config || std::env::var_os("PEGBOARD_HOME").is_some() {
        // There is one instance for each identifier, and each config has its own.
        context.config_mut().identifier += &format!(".c{}", paths.id);
    }
    let app = tauri::Builder::default()
        .plugin(tauri_plugin_single_instance::init(|app, _, _| window::show(app)))
        .manage(Arc::new(Link::default()))
        .invoke_handler(tauri::generate_handler![rpc])
        .on_window_event(window::hide_on_close)
        .setup(|app| {
            let link = app.state::<Arc<Link>>().inner().clone();
            tray::start(app.handle(), link.clone())?;
            tauri::async_runtime::spawn(link.maintain(paths, app.handle().clone()));
            Ok(())
        })
        .build(context)?;
    app.run(|app, event| match event {
        RunEvent::Exit => tauri::async_runtime::block_on(app.state::<Arc<Link>>().close()),
        #[cfg(target_os = "macos")]
        RunEvent::Reopen { .. } => window::show(app),
        _ => {}
    });
    Ok(())
}
