//! The Python worker: one RustPython interpreter that runs scripts and asks the engine for everything else.

mod analysis;
mod compile;
mod containment;
mod json;
mod link;
mod memory;
mod native;
mod runner;

use std::io;

pub use memory::LimitedAllocator;
use pegboard_sandbox_protocol::{About, FromWorker, ToWorker};
use rustpython_vm::{Interpreter, Settings};

/// Room for Python's thousand frames in an unoptimised build. Untouched pages cost nothing.
const STACK_BYTES: usize = 256 << 20;

/// Serves the engine on stdin and stdout until it hangs up.
pub fn serve() -> io::Result<()> {
    // A panic leaves the interpreter in no state to go on, and the engine reports the exit.
    std::panic::set_hook(Box::new(|panic| {
        eprintln!("{panic}");
        std::process::exit(1)
    }));
    let interpreter = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(interpret)?;
    containment::exit_when_engine_dies();
    interpreter.join().map_err(|_| io::Error::other("the interpreter panicked"))
}

fn interpreter() -> Interpreter {
    let builder = Interpreter::builder(Settings::default());
    let mut modules = rustpython_stdlib::stdlib_module_defs(&builder.ctx);
    modules.push(native::module_def(&builder.ctx));
    builder.add_native_modules(&modules).add_frozen_modules(rustpython_pylib::FROZEN_STDLIB).build()
}

fn interpret() {
    let served = interpreter().enter(|vm| -> io::Result<()> {
        link::open()?;
        let mut runner = runner::Runner::warm(vm)?;
        let python = format!("{} (RustPython)", rustpython_vm::version::get_version_number());
        link::send(&FromWorker::Ready(About { python, layers: containment::lock_down() }), &[])?;
        loop {
            match link::receive()? {
                (ToWorker::Setup(setup), _) => runner.configure(*setup)?,
                (ToWorker::Run { traceback_lines }, code) => runner.run(&code, traceback_lines)?,
                (ToWorker::Check, code) => runner.check(&code)?,
                (other, _) => return Err(io::Error::other(format!("unexpected message {other:?}"))),
            }
        }
    });
    match served {
        Err(error) if error.kind() != io::ErrorKind::UnexpectedEof => {
            eprintln!("{error}");
            std::process::exit(1)
        }
        _ => std::process::exit(0),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_interpreter_has_no_os_modules() {
        let interpreter = super::interpreter();
        let modules = &interpreter.global_state.module_defs;
        for name in
            ["posix", "nt", "_socket", "_posixsubprocess", "_ctypes", "_signal", "mmap", "select", "fcntl"]
        {
            assert!(!modules.contains_key(name), "{name} is built in");
        }
        assert!(modules.contains_key("math"));
        interpreter.enter(|vm| assert!(vm.import("_io", 0).unwrap().get_attr("FileIO", vm).is_err()));
    }
}
