//! Desktop notifications.

use pegboard_api::Approval;
use pegboard_api::text::clip;

pub fn of_approval(approval: &Approval, has_window: bool) {
    let (title, wish) = match &approval.host {
        Some(host) => ("Allow a connection?", format!("reach {host}")),
        None => ("Approve a call?", format!("call {}", clip(&approval.tool, 100))),
    };
    let way = if has_window { "Answer in Pegboard." } else { "Answer with `pegboard approve`." };
    let body = format!("{} wants to {wish}. {way}", approval.client);
    std::thread::spawn(move || {
        // The window, the tray and the error say the same, so a desktop without notifications loses nothing.
        if let Err(error) = show(title, &body) {
            tracing::debug!("a notification failed: {error}");
        }
    });
}

/// Blocks.
pub fn show(title: &str, message: &str) -> notify_rust::error::Result<()> {
    // Linux desktops read the body as markup.
    let body = if cfg!(target_os = "linux") {
        super::text::escape_markup(&clip(message, 500))
    } else {
        clip(message, 500).into_owned()
    };
    as_pegboard().summary(title).body(&body).show().map(drop)
}

/// Without a sender, macOS asks the user to choose one, and Windows names PowerShell.
fn as_pegboard() -> notify_rust::Notification {
    let mut notification = notify_rust::Notification::new();
    notification.appname("Pegboard");
    #[cfg(target_os = "macos")]
    if let Err(error) = notify_rust::set_application(pegboard_api::APP_ID) {
        // It can be set only once, and only if the app is installed. Either way no choice is asked for.
        tracing::debug!("the sender of notifications stays as it is: {error}");
    }
    #[cfg(windows)]
    {
        notification.app_id(pegboard_api::APP_ID);
        if let Err(error) = pegboard_ipc::platform::register_for_notifications(pegboard_api::APP_ID) {
            tracing::warn!("notifications may not be shown: {error}");
        }
    }
    notification
}
