//! `pegboard-app`: the window and the tray. Everything they do goes through the engine's API.
#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod desktop;
mod link;
mod tray;
mod window;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Parser;
use desktop::Desktop;
use link::Link;
use pegboard_api::{Result, Transport};
use pegboard_ipc::Paths;
use serde_json::Value;
use tauri::{AppHandle, Manager, RunEvent, State};
use tauri_plugin_window_state::StateFlags;

/// Pegboard's window and tray.
#[derive(Parser)]
#[command(name = "pegboard-app", version)]
struct Arguments {
    /// The config file, such as an onetool.yaml; by default the one last chosen in the window
    #[arg(short, long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// The secrets file; by default secrets.yaml beside the config
    #[arg(short, long, value_name = "FILE")]
    secrets: Option<PathBuf>,
    /// Start in the tray, where the desktop has one
    #[arg(long)]
    hidden: bool,
}

impl Arguments {
    /// `None` when they name no file.
    fn paths(&self, folder: &Path) -> Result<Option<Paths>> {
        let locate = |file: &PathBuf| if file.starts_with("~") { file.clone() } else { folder.join(file) };
        let (config, secrets) = (self.config.as_ref().map(locate), self.secrets.as_ref().map(locate));
        (config.is_some() || secrets.is_some())
            .then(|| Paths::resolve(config.as_deref(), secrets.as_deref()))
            .transpose()
    }
}

#[tauri::command]
async fn rpc(link: State<'_, Arc<Link>>, command: String, params: Value) -> Result<Value> {
    link.client().await?.0.request(&command, params).await
}

#[tauri::command]
async fn desktop(app: AppHandle, command: String, params: Value) -> Result<Value> {
    pegboard_api::dispatch_desktop(&Desktop(app), &command, params).await
}

fn on_second_launch(app: &AppHandle, arguments: Vec<String>, folder: String) {
    let Ok(arguments) = Arguments::try_parse_from(arguments) else { return };
    if let Ok(Some(paths)) = arguments.paths(Path::new(&folder)) {
        app.state::<Arc<Link>>().switch_to(paths);
    }
    if !arguments.hidden {
        window::show(app);
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    pegboard_ipc::platform::share_memory_among_threads();
    let (arguments, default) = (Arguments::parse(), Paths::resolve(None, None)?);
    let mut context = tauri::generate_context!();
    if std::env::var_os("PEGBOARD_HOME").is_some() {
        // There is one instance for each identifier, and each home has its own.
        context.config_mut().identifier += &format!(".c{}", default.id);
    }
    let paths = arguments.paths(Path::new(""))?.or_else(|| default.chosen()).unwrap_or(default);
    let remembered = StateFlags::SIZE | StateFlags::POSITION | StateFlags::MAXIMIZED;
    let app = tauri::Builder::default()
        .plugin(tauri_plugin_single_instance::init(on_second_launch))
        .plugin(tauri_plugin_autostart::Builder::new().arg("--hidden").build())
        .plugin(tauri_plugin_dialog::init())
        .plugin(tauri_plugin_window_state::Builder::new().with_state_flags(remembered).build())
        .manage(Arc::new(Link::new(paths)))
        .invoke_handler(tauri::generate_handler![rpc, desktop])
        .on_window_event(desktop::hide_on_close)
        .setup(move |app| {
            let link = app.state::<Arc<Link>>().inner().clone();
            if window::can_make_tray_icon() {
                tray::start(app.handle(), link.clone())?;
            }
            tauri::async_runtime::spawn(link.maintain(app.handle().clone()));
            if !arguments.hidden || !window::desktop_has_tray() {
                window::show(app.handle());
            }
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
