//! Loads the precompiled guest. It is unpacked to a file once, so that engines start quickly and share its pages.
#![allow(unsafe_code)]

use std::fs::{self, File};
use std::io;
use std::path::Path;

use pegboard_python::{MACHINE_CODE, MACHINE_CODE_HASH};
use wasmtime::component::Component;
use wasmtime::{Engine, Result};

const EXTENSION: &str = "cwasm";

pub fn load(engine: &Engine, folder: &Path) -> Result<Component> {
    load_through_file(engine, folder).or_else(|error| {
        // A full disk, or one that is mounted `noexec`, costs only time and memory.
        tracing::warn!("the interpreter is loaded without its file in {}: {error:#}", folder.display());
        let unpacked = zstd::decode_all(MACHINE_CODE)?;
        // SAFETY: the bytes are what wasmtime compiled during our build.
        unsafe { Component::deserialize(engine, unpacked) }
    })
}

fn load_through_file(engine: &Engine, folder: &Path) -> Result<Component> {
    let file = folder.join(MACHINE_CODE_HASH).with_extension(EXTENSION);
    if !is_intact(&file) {
        unpack(folder, &file)?;
    }
    // SAFETY: the file holds what wasmtime compiled during our build. It is only ever replaced, never written to.
    unsafe { Component::deserialize_file(engine, &file) }
}

/// The file is native code, so one that has changed must not run.
fn is_intact(file: &Path) -> bool {
    let mut hasher = blake3::Hasher::new();
    let was_read = File::open(file).and_then(|file| hasher.update_reader(file).map(drop)).is_ok();
    was_read && hasher.finalize().to_hex().as_str() == MACHINE_CODE_HASH
}

fn unpack(folder: &Path, file: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    remove_other_versions(folder)?;
    let mut draft = tempfile::Builder::new().suffix(&format!(".{EXTENSION}")).tempfile_in(folder)?;
    zstd::stream::copy_decode(MACHINE_CODE, &mut draft)?;
    // SAFETY: it comes from `include_bytes!`.
    unsafe { pegboard_ipc::platform::give_back_pages_of(MACHINE_CODE) };
    draft.persist(file)?;
    Ok(())
}

/// Also removes the draft of an engine that was killed while it unpacked.
fn remove_other_versions(folder: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == EXTENSION)
            && let Err(error) = fs::remove_file(&path)
        {
            tracing::debug!("{} stays, and may be in use: {error}", path.display());
        }
    }
    Ok(())
}
