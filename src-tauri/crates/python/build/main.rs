//! Makes the guest in three steps: a snapshot of CPython, its machine code, and the standard library's bytecode.

mod modules;
#[path = "../src/settings.rs"]
mod settings;
mod snapshot;

use std::path::PathBuf;
use std::{env, fs};

use wasmtime::component::{Component, Linker};
use wasmtime::{Engine, Result, bail};

/// `scripts/cross-check` sets it.
const CHECK_ONLY: &str = "PEGBOARD_CHECK_ONLY";
const COMPRESSION_LEVEL: i32 = 12;
const WIT: &str = include_str!("../wit/world.wit");

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=guest");
    println!("cargo::rerun-if-changed=wit");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let host = env::var("HOST")?;
    // The compiler here knows only the builder's kind of processor. A check for another kind runs nothing.
    println!("cargo::rerun-if-env-changed={CHECK_ONLY}");
    let target = if env::var_os(CHECK_ONLY).is_some() { host.clone() } else { env::var("TARGET")? };

    let wasm = snapshot::make(&out)?;

    let machine_code = engine_for(&target)?.precompile_component(&wasm)?;
    fs::write(out.join("machine-code.zst"), zstd::bulk::compress(&machine_code, COMPRESSION_LEVEL)?)?;
    fs::write(out.join("machine-code.blake3"), blake3::hash(&machine_code).to_hex().as_str())?;

    let engine = engine_for(&host)?;
    let component = if host == target {
        // SAFETY: the bytes are what wasmtime has just compiled.
        #[allow(unsafe_code)]
        unsafe {
            Component::deserialize(&engine, &machine_code)?
        }
    } else {
        Component::new(&engine, &wasm)?
    };
    modules::pack(&component, &out)
}

/// With a named target, the code uses no instruction that only the builder's processor has.
fn engine_for(target: &str) -> Result<Engine> {
    Engine::new(settings::settings().target(target)?)
}

/// No script runs during the build, so each of the host's functions is there only to be linked.
fn link_absent_host<T>(linker: &mut Linker<T>) -> Result<()> {
    let mut host = linker.instance("pegboard:python/host")?;
    let declared = WIT.lines().filter_map(|line| line.trim().split_once(": func("));
    for (name, _) in declared.filter(|(name, _)| !name.starts_with("export ")) {
        host.func_new(name, move |_, _, _, _| bail!("the guest called `{name}` during the build"))?;
    }
    Ok(())
}
