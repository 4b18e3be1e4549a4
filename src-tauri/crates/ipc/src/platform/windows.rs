//! Windows.
#![allow(unsafe_code)]

use std::hash::{BuildHasher, RandomState};
use std::io;
use std::os::windows::io::{AsHandle, AsRawHandle, FromRawHandle, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::ptr::null_mut;

use interprocess::local_socket::tokio::Stream;
use interprocess::local_socket::traits::tokio::Stream as _;
use interprocess::local_socket::{GenericNamespaced, ListenerOptions, ToNsName};
use interprocess::os::windows::local_socket::ListenerOptionsExt;
use interprocess::os::windows::security_descriptor::SecurityDescriptor;
use widestring::{U16CStr, U16CString};
use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, LocalFree, SetHandleInformation};
use windows_sys::Win32::Security::Authorization::{
    ConvertSidToStringSidW, GetSecurityInfo, SE_KERNEL_OBJECT,
};
use windows_sys::Win32::Security::{
    GetTokenInformation, OWNER_SECURITY_INFORMATION, PSID, TOKEN_QUERY, TOKEN_USER, TokenUser,
};
use windows_sys::Win32::System::Threading::{
    CREATE_BREAKAWAY_FROM_JOB, CREATE_NEW_PROCESS_GROUP, DETACHED_PROCESS, GetCurrentProcess,
    OpenProcessToken,
};

/// Holds the pipe's name. Each engine makes up a new one, so that another user cannot take it first.
const PIPE_FILE: &str = "pipe";

/// The folder inherits the access list of the user's profile.
pub fn create_private_folder(folder: &Path) -> io::Result<()> {
    std::fs::create_dir_all(folder)
}

/// `None` when no engine is listening.
pub(crate) async fn connect(data_folder: &Path) -> io::Result<Option<Stream>> {
    let Ok(name) = std::fs::read_to_string(data_folder.join(PIPE_FILE)) else { return Ok(None) };
    let Ok(stream) = Stream::connect(name.to_ns_name::<GenericNamespaced>()?).await else { return Ok(None) };
    // Anyone can list the pipes, and take the name of one whose engine has ended. Our greeting holds our variables.
    let is_ours = owner_of(&stream)? == own_user()?;
    Ok(is_ours.then_some(stream))
}

pub fn listener_options(data_folder: &Path) -> io::Result<ListenerOptions<'static>> {
    // The hasher's keys come from the system's source of randomness.
    let name = format!("pegboard-{:016x}", RandomState::new().hash_one(data_folder));
    std::fs::write(data_folder.join(PIPE_FILE), &name)?;
    // The owner is stated, since an elevated process would make the group of administrators the owner.
    let user = own_user()?;
    let rights = U16CString::from_str(format!("O:{user}D:P(A;;GA;;;{user})")).map_err(io::Error::other)?;
    let options = ListenerOptions::new().name(name.to_ns_name::<GenericNamespaced>()?);
    Ok(options.security_descriptor(SecurityDescriptor::deserialize(&rights)?))
}

/// The file through which clients reach the engine.
pub fn socket_file(data_folder: &Path) -> Option<PathBuf> {
    Some(data_folder.join(PIPE_FILE))
}

fn check(succeeded: i32) -> io::Result<()> {
    if succeeded == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// Such as `S-1-5-21-…`.
///
/// # Safety
/// `sid` points to a valid security identifier.
unsafe fn as_text(sid: PSID) -> io::Result<String> {
    let mut wide = null_mut();
    // SAFETY: on success `wide` is a text that ends in NUL, which is ours to free.
    unsafe {
        check(ConvertSidToStringSidW(sid, &mut wide))?;
        let text = U16CStr::from_ptr_str(wide).to_string_lossy();
        LocalFree(wide.cast());
        Ok(text)
    }
}

fn own_user() -> io::Result<String> {
    // Aligned for pointers, with room for the longest identifier, of 68 bytes.
    let mut buffer = [0_u64; 16];
    let mut length = 0;
    let mut token = null_mut();
    // SAFETY: the token is open until `_token` is dropped, and on success the buffer starts with a `TOKEN_USER`.
    unsafe {
        check(OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &mut token))?;
        let _token = OwnedHandle::from_raw_handle(token);
        let size = size_of_val(&buffer) as u32;
        check(GetTokenInformation(token, TokenUser, buffer.as_mut_ptr().cast(), size, &mut length))?;
        as_text((*buffer.as_ptr().cast::<TOKEN_USER>()).User.Sid)
    }
}

fn owner_of(Stream::NamedPipe(pipe): &Stream) -> io::Result<String> {
    let handle = pipe.inner().as_handle().as_raw_handle();
    let mut owner = null_mut();
    let mut descriptor = null_mut();
    // SAFETY: the handle is open, and `owner` points into `descriptor`, which is freed after its last use.
    unsafe {
        let code = GetSecurityInfo(
            handle,
            SE_KERNEL_OBJECT,
            OWNER_SECURITY_INFORMATION,
            &mut owner,
            null_mut(),
            null_mut(),
            null_mut(),
            &mut descriptor,
        );
        if code != 0 {
            return Err(io::Error::from_raw_os_error(code as i32));
        }
        let text = if owner.is_null() { Ok(String::new()) } else { as_text(owner) };
        LocalFree(descriptor);
        text
    }
}

/// Not the time of its creation, which Windows hands on to a new file of the same name.
pub fn file_id(path: &Path) -> Option<(u64, u64)> {
    let handle = winapi_util::Handle::from_path_any(path).ok()?;
    let found = winapi_util::file::information(&handle).ok()?;
    Some((found.volume_serial_number(), found.file_index()))
}

/// Windows has no such limit on handles.
pub fn raise_open_file_limit() -> io::Result<()> {
    Ok(())
}

pub async fn asked_to_end() {
    if tokio::signal::ctrl_c().await.is_err() {
        std::future::pending().await
    }
}

/// The engine outlives its starter, so it must hold none of the starter's streams, and must leave its job.
pub(crate) fn spawn_detached(command: &mut Command) -> io::Result<Child> {
    for stream in [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()] {
        // SAFETY: it takes no pointer. It fails only for a stream that is absent, and so cannot be inherited.
        unsafe { SetHandleInformation(stream, HANDLE_FLAG_INHERIT, 0) };
    }
    let flags = DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP;
    match command.creation_flags(flags | CREATE_BREAKAWAY_FROM_JOB).spawn() {
        // This job lets nobody leave. When it ends the engine, the other clients start a new one.
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
            command.creation_flags(flags).spawn()
        }
        started => started,
    }
}

/// Without a registered name, Windows shows no notification of a program that its Start menu lacks.
pub fn register_for_notifications(app_id: &str) -> io::Result<()> {
    let key = windows_registry::CURRENT_USER.create(format!(r"Software\Classes\AppUserModelId\{app_id}"))?;
    Ok(key.set_string("DisplayName", "Pegboard")?)
}
