//! The commands that need a desktop: native dialogs, switching configs and start at login.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use pegboard_api::*;
use pegboard_ipc::{Paths, Role, api_client, command_path, connect};
use tauri::{AppHandle, Manager};
use tauri_plugin_autostart::ManagerExt;
use tauri_plugin_dialog::{DialogExt, FileDialogBuilder, FilePath, MessageDialogButtons};
use tokio::task::block_in_place;

use crate::link::Link;

pub struct Desktop(pub AppHandle);

impl Desktop {
    fn link(&self) -> Arc<Link> {
        self.0.state::<Arc<Link>>().inner().clone()
    }

    fn ask_for_file(
        &self,
        ask: impl FnOnce(FileDialogBuilder<tauri::Wry>) -> Option<FilePath>,
    ) -> Option<PathBuf> {
        let mut dialog = self.0.dialog().file();
        if let Some(window) = self.0.get_webview_window("main") {
            dialog = dialog.set_parent(&window);
        }
        block_in_place(|| ask(dialog))?.into_path().ok()
    }

    fn adopt(&self, config: &Path) -> Result<()> {
        let wanted = Paths::resolve(Some(config), None)?;
        if !wanted.is_default_config && !config.is_file() {
            return Err(
                Error::not_found(format!("{} does not exist", config.display())).hint("Choose another file.")
            );
        }
        let paths = wanted.known().into_iter().find(|known| known.id == wanted.id).unwrap_or(wanted);
        paths.create_data_folder()?;
        paths.note_as_chosen().map_err(Error::internal)?;
        self.link().switch_to(paths);
        Ok(())
    }

    /// Asks first if agents depend on the engine that would end with the app.
    pub async fn quit(self) {
        let status = async { self.link().client().await?.status(NoParams {}).await }.await.ok();
        let agents =
            status.filter(|status| self.link().is_own_engine(status.pid)).map(|status| status.clients);
        let confirm = |agents: Vec<String>| {
            let message = format!(
                "Connected now: {}.\n\nThey will go on with a headless engine, which restarts the servers. Calls in flight will fail.",
                text::clip(&agents.join(", "), 200)
            );
            let buttons = MessageDialogButtons::OkCancelCustom("Quit".into(), "Cancel".into());
            block_in_place(|| {
                self.0.dialog().message(message).title("Quit Pegboard?").buttons(buttons).blocking_show()
            })
        };
        if agents.filter(|agents| !agents.is_empty()).is_none_or(confirm) {
            self.0.exit(0);
        }
    }
}

async fn clients_of(paths: &Paths) -> Option<Vec<String>> {
    let connection = connect(paths, Role::Cli).await.ok()??;
    Some(api_client(connection).0.status(NoParams {}).await.ok()?.clients)
}

impl DesktopHandler for Desktop {
    async fn save_export(&self, what: Export) -> Result<Option<String>> {
        let ExportFile { name, text } = self.link().client().await?.export(what).await?;
        let chosen = self
            .ask_for_file(|dialog| dialog.set_title("Save a copy").set_file_name(name).blocking_save_file());
        let Some(file) = chosen else { return Ok(None) };
        block_in_place(|| std::fs::write(&file, text)).map_err(|error| {
            Error::new(ErrorCode::Storage, format!("{} cannot be saved: {error}", file.display()))
                .hint("Choose another folder.")
        })?;
        Ok(Some(file.display().to_string()))
    }

    async fn list_configs(&self, _: NoParams) -> Result<Vec<KnownConfig>> {
        let current = self.link().paths();
        let mut all = [vec![current.clone(), Paths::resolve(None, None)?], current.known()].concat();
        all.sort_by(|a, b| a.id.cmp(&b.id));
        all.dedup_by(|a, b| a.id == b.id);
        all.sort_by_key(|paths| (!paths.is_default_config, paths.config.clone()));
        let mut configs = Vec::new();
        for paths in all {
            configs.push(KnownConfig {
                path: paths.config.display().to_string(),
                is_current: paths.id == current.id,
                is_default: paths.is_default_config,
                clients: clients_of(&paths).await,
            });
        }
        Ok(configs)
    }

    async fn switch_config(&self, ConfigPath { path }: ConfigPath) -> Result<()> {
        self.adopt(Path::new(&path))
    }

    async fn choose_config(&self, _: NoParams) -> Result<bool> {
        let chosen = self.ask_for_file(|dialog| {
            dialog
                .set_title("Open a config")
                .add_filter("Config", &["yaml", "yml", "json"])
                .blocking_pick_file()
        });
        chosen.map_or(Ok(false), |file| self.adopt(&file).map(|()| true))
    }

    async fn choose_document(&self, _: NoParams) -> Result<Option<String>> {
        let chosen = self.ask_for_file(|dialog| {
            dialog.add_filter("JSON or YAML", &["yaml", "yml", "json"]).blocking_pick_file()
        });
        Ok(chosen.map(|file| file.display().to_string()))
    }

    async fn choose_folder(&self, _: NoParams) -> Result<Option<String>> {
        Ok(self
            .ask_for_file(|dialog| dialog.blocking_pick_folder())
            .map(|folder| folder.display().to_string()))
    }

    async fn choose_bundle(&self, _: NoParams) -> Result<Option<String>> {
        let chosen = self.ask_for_file(|dialog| {
            dialog.add_filter("Bundle or server.json", &["mcpb", "dxt", "json"]).blocking_pick_file()
        });
        Ok(chosen.map(|file| file.display().to_string()))
    }

    async fn choose_file(&self, _: NoParams) -> Result<Option<String>> {
        Ok(self.ask_for_file(|dialog| dialog.blocking_pick_file()).map(|file| file.display().to_string()))
    }

    async fn open_link(&self, pegboard_api::Link { url }: pegboard_api::Link) -> Result<()> {
        let url = tauri::Url::parse(&url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        open::that_detached(url.ok_or_else(|| Error::invalid("Only web addresses can be opened"))?.as_str())
            .map_err(|error| {
                Error::unavailable(format!("No browser could be opened: {error}"))
                    .hint("Copy the address into one.")
            })
    }

    async fn is_command_on_path(&self, _: NoParams) -> Result<bool> {
        Ok(command_path::is_set_up())
    }

    async fn put_command_on_path(&self, _: NoParams) -> Result<String> {
        block_in_place(command_path::add)
    }

    async fn starts_at_login(&self, _: NoParams) -> Result<bool> {
        self.0.autolaunch().is_enabled().map_err(Error::internal)
    }

    async fn set_start_at_login(&self, Switch { enabled }: Switch) -> Result<()> {
        let launcher = self.0.autolaunch();
        if enabled { launcher.enable() } else { launcher.disable() }.map_err(|error| {
            Error::new(ErrorCode::Storage, format!("Start at login cannot be changed: {error}"))
                .hint("Use your desktop's own settings for startup programs.")
        })
    }
}

/// Without a tray there would be no way back, so then closing quits.
pub fn hide_on_close(window: &tauri::Window, event: &tauri::WindowEvent) {
    if let tauri::WindowEvent::CloseRequested { api, .. } = event {
        api.prevent_close();
        if crate::window::desktop_has_tray() {
            window.hide().ok();
        } else {
            tauri::async_runtime::spawn(Desktop(window.app_handle().clone()).quit());
        }
    }
}
