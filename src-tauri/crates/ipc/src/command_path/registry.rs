//! On Windows, the program's folder in the user's `Path`.

use std::io;
use std::path::Path;

use windows_registry::CURRENT_USER;
use windows_sys::Win32::UI::WindowsAndMessaging::{
    HWND_BROADCAST, SMTO_ABORTIFHUNG, SendMessageTimeoutW, WM_SETTINGCHANGE,
};

use super::windows_list;

const KEY: &str = "Environment";
/// `ERROR_FILE_NOT_FOUND`, as an `HRESULT`.
const NOT_FOUND: i32 = 0x8007_0002_u32 as i32;
const ANNOUNCE_TIMEOUT_MS: u32 = 1000;

fn folder_of(program: &Path) -> String {
    program.parent().unwrap_or(program).display().to_string()
}

/// Any other failure must not pass for an empty list, which would then replace the user's.
fn read() -> io::Result<String> {
    match CURRENT_USER.open(KEY)?.get_string("Path") {
        Err(error) if error.code().0 == NOT_FOUND => Ok(String::new()),
        list => Ok(list?),
    }
}

#[allow(unsafe_code)]
fn write(list: &str) -> io::Result<()> {
    CURRENT_USER.create(KEY)?.set_expand_string("Path", list)?;
    // Explorer then gives new terminals the new list.
    let subject = windows_sys::w!("Environment") as isize;
    // SAFETY: the text is static, and no answer is asked for.
    unsafe {
        let no_answer = std::ptr::null_mut();
        SendMessageTimeoutW(
            HWND_BROADCAST,
            WM_SETTINGCHANGE,
            0,
            subject,
            SMTO_ABORTIFHUNG,
            ANNOUNCE_TIMEOUT_MS,
            no_answer,
        )
    };
    Ok(())
}

pub fn is_added(program: &Path) -> bool {
    read().is_ok_and(|list| windows_list::has(&list, &folder_of(program)))
}

pub fn add(program: &Path) -> io::Result<String> {
    let folder = folder_of(program);
    write(&windows_list::with(&read()?, &folder))?;
    Ok(format!("Added {folder} to your PATH. New terminals find it."))
}

pub fn remove(program: &Path) -> io::Result<()> {
    if is_added(program) { write(&windows_list::without(&read()?, &folder_of(program))) } else { Ok(()) }
}
