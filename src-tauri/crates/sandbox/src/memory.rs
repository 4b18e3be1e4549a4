//! Enforces `security.limits.memory_mb` the same way on every platform, by counting allocations.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use pegboard_sandbox_protocol::OUT_OF_MEMORY_EXIT_CODE;

static IN_USE: AtomicUsize = AtomicUsize::new(0);
static PEAK: AtomicUsize = AtomicUsize::new(0);
static LIMIT: AtomicUsize = AtomicUsize::new(usize::MAX);

pub struct LimitedAllocator;

pub fn set_limit(bytes: usize) {
    LIMIT.store(bytes, Relaxed);
}

pub fn peak() -> usize {
    PEAK.load(Relaxed)
}

// Only the interpreter's thread allocates once it runs, so plain loads and stores count well enough.
fn count(freed: usize, taken: usize) {
    let in_use = IN_USE.load(Relaxed).saturating_sub(freed).saturating_add(taken);
    IN_USE.store(in_use, Relaxed);
    if in_use > PEAK.load(Relaxed) {
        PEAK.store(in_use, Relaxed);
        if in_use > LIMIT.load(Relaxed) {
            // The interpreter cannot recover from a failed allocation, and exiting may itself allocate.
            set_limit(usize::MAX);
            std::process::exit(OUT_OF_MEMORY_EXIT_CODE);
        }
    }
}

// SAFETY: every method passes its arguments on to the system allocator unchanged.
unsafe impl GlobalAlloc for LimitedAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(0, layout.size());
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(0, layout.size());
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        count(layout.size(), new_size);
        unsafe { System.realloc(pointer, layout, new_size) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        count(layout.size(), 0);
        unsafe { System.dealloc(pointer, layout) }
    }
}
