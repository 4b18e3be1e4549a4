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

/// Unmaps the pages of data that was compiled into the program and will not be read again. A later read maps them anew.
///
/// # Safety
/// `data` lies in the program's file as it is, as that of `include_bytes!` does. Any other memory would be wiped.
#[allow(unsafe_code)]
pub unsafe fn give_back_pages_of(data: &'static [u8]) {
    /// The largest page that Linux has on x86 and ARM.
    const PAGE_BYTES: usize = 64 << 10;
    let aligned = data.get(data.as_ptr().align_offset(PAGE_BYTES)..).unwrap_or_default();
    let whole_pages = &aligned[..aligned.len() - aligned.len() % PAGE_BYTES];
    // SAFETY: the caller vouches that the file holds the same bytes.
    #[cfg(target_os = "linux")]
    unsafe {
        libc::madvise(whole_pages.as_ptr().cast_mut().cast(), whole_pages.len(), libc::MADV_DONTNEED)
    };
    #[cfg(not(target_os = "linux"))]
    let _ = whole_pages;
}
