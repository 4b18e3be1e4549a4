//! Hiding the window in the tray, and bringing it back.

use tauri::{AppHandle, Manager};

pub fn show(app: &AppHandle) {
    if let Some(window) = app.get_webview_window("main") {
        window.show().and_then(|()| window.unminimize()).and_then(|()| window.set_focus()).ok();
    }
}

/// Shows the window without taking the keyboard from what the user is typing in.
pub fn call_for_attention(app: &AppHandle) {
    if let Some(window) = app.get_webview_window("main") {
        window
            .show()
            .and_then(|()| window.request_user_attention(Some(tauri::UserAttentionType::Informational)))
            .ok();
    }
}

#[cfg(target_os = "linux")]
pub fn desktop_has_tray() -> bool {
    let ask = || -> zbus::Result<bool> {
        let bus = zbus::blocking::Connection::session()?;
        Ok(zbus::blocking::fdo::DBusProxy::new(&bus)?
            .name_has_owner("org.kde.StatusNotifierWatcher".try_into()?)?)
    };
    can_make_tray_icon() && ask().unwrap_or(false)
}

/// The tray's library is loaded by these names when the icon is made, which panics if there is none.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
pub fn can_make_tray_icon() -> bool {
    // SAFETY: the tray loads the same library, which stays loaded since GTK's types cannot be registered twice.
    let load = |name: &&str| unsafe { libloading::Library::new(*name) }.map(std::mem::forget).is_ok();
    ["libayatana-appindicator3.so.1", "libappindicator3.so.1"].iter().any(load)
}

#[cfg(not(target_os = "linux"))]
pub fn can_make_tray_icon() -> bool {
    true
}

#[cfg(not(target_os = "linux"))]
pub fn desktop_has_tray() -> bool {
    true
}
