//! Sockets, private folders, detached processes and spare memory, for each platform.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;

/// glibc would give each thread an arena, and never returns the spare end of one. Call it before any thread starts.
#[allow(unsafe_code)]
pub fn share_memory_among_threads() {
    // SAFETY: it takes no pointer.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 2)
    };
}

/// glibc keeps freed pages that lie between used ones until it is asked for them.
#[allow(unsafe_code)]
pub fn give_back_spare_memory() {
    // SAFETY: it takes no pointer, and locks each arena itself.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::malloc_trim(0)
    };
}
