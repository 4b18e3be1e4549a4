//! The worker's platform code: giving up access to the machine, and not outliving the engine.
#![allow(unsafe_code)]

use std::fs::File;
use std::io;

/// Gives up what the platform lets us give up, and names the layers in force.
pub fn lock_down() -> Vec<String> {
    let mut layers = vec!["no OS modules".to_owned(), "empty environment".to_owned()];
    #[cfg(target_os = "linux")]
    if seccomp::allow_computing_only().is_ok() {
        layers.push("seccomp".to_owned());
    }
    layers
}

/// Ends a worker whose script still loops after the engine was killed. On Windows its job object does that.
pub fn exit_when_engine_dies() {
    #[cfg(unix)]
    {
        let mut stdin = libc::pollfd { fd: 0, events: libc::POLLHUP, revents: 0 };
        // SAFETY: the pointer is to one live `pollfd`.
        while unsafe { libc::poll(&mut stdin, 1, -1) } < 0 {}
        std::process::exit(0);
    }
}

/// `Stdout` flushes at each newline, which would split a frame into many writes.
pub fn unbuffered_stdout() -> io::Result<File> {
    #[cfg(unix)]
    let handle = std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned()?;
    #[cfg(windows)]
    let handle = std::os::windows::io::AsHandle::as_handle(&io::stdout()).try_clone_to_owned()?;
    Ok(handle.into())
}

#[cfg(target_os = "linux")]
mod seccomp {
    use libc::*;
    use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

    /// Memory, clocks, randomness and the descriptors already open. Nothing here opens, connects or starts anything.
    #[rustfmt::skip]
    const ALLOWED: &[c_long] = &[
        SYS_read, SYS_write, SYS_writev, SYS_close, SYS_ppoll, SYS_restart_syscall, SYS_futex, SYS_sched_yield,
        SYS_mmap, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_brk, SYS_getrandom,
        SYS_clock_gettime, SYS_clock_getres, SYS_gettimeofday, SYS_getrusage, SYS_times, SYS_getpid, SYS_gettid,
        SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_sigaltstack, SYS_exit, SYS_exit_group,
        #[cfg(target_arch = "x86_64")]
        SYS_poll,
    ];

    pub fn allow_computing_only() -> Result<(), Box<dyn std::error::Error>> {
        let rules = ALLOWED.iter().map(|&call| (call, Vec::new())).collect();
        let refuse = SeccompAction::Errno(EPERM as u32);
        let filter =
            SeccompFilter::new(rules, refuse, SeccompAction::Allow, std::env::consts::ARCH.try_into()?)?;
        Ok(seccompiler::apply_filter_all_threads(&BpfProgram::try_from(filter)?)?)
    }

    #[test]
    fn a_locked_process_opens_no_file_socket_or_child() {
        // The filter is for good, so it is tried in a second copy of this test.
        if std::env::var_os("LOCKED_CHILD").is_some() {
            let own_path = std::env::current_exe().unwrap();
            allow_computing_only().unwrap();
            let refused = std::fs::File::open(&own_path).is_err()
                && std::net::TcpListener::bind("127.0.0.1:0").is_err()
                && std::process::Command::new(&own_path).arg("--list").spawn().is_err();
            std::process::exit(if refused { 42 } else { 1 });
        }
        let mut child = std::process::Command::new(std::env::current_exe().unwrap());
        let output = child.arg("a_locked_process").env("LOCKED_CHILD", "1").output().unwrap();
        assert_eq!(output.status.code(), Some(42));
    }
}
