//! Fetching the model's files.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use pegboard_api::{Error, ErrorCode, Result};
use sha2::{Digest, Sha256};

pub const NAME: &str = "sentence-transformers/all-MiniLM-L6-v2";
const DEFAULT_HUB: &str = "https://huggingface.co";
const REVISION: &str = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41";

/// Name, size and SHA-256.
const FILES: [(&str, u64, &str); 3] = [
    ("config.json", 612, "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41"),
    ("tokenizer.json", 466_247, "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037"),
    ("model.safetensors", 90_868_376, "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"),
];

/// The hub, or the mirror that `HF_ENDPOINT` names.
pub fn hub() -> String {
    std::env::var("HF_ENDPOINT").ok().filter(|hub| !hub.is_empty()).unwrap_or_else(|| DEFAULT_HUB.into())
}

pub fn total_bytes() -> u64 {
    FILES.iter().map(|(_, size, _)| size).sum()
}

pub fn is_present(folder: &Path) -> bool {
    FILES.iter().all(|(name, ..)| folder.join(name).is_file())
}

/// Fetches what is missing or damaged. A file gets its name only once it is whole, so stopping is always safe.
pub async fn fetch(
    client: &reqwest::Client,
    hub: &str,
    folder: &Path,
    mut on_bytes: impl FnMut(u64),
) -> Result<()> {
    let unwritable = |error: io::Error| {
        Error::new(ErrorCode::Storage, format!("The model cannot be saved in {}: {error}", folder.display()))
            .hint("Check the free space and its permissions.")
    };
    fs::create_dir_all(folder).map_err(unwritable)?;
    let lock = File::create(folder.join(".lock")).map_err(unwritable)?;
    lock.try_lock().map_err(|_| {
        Error::new(ErrorCode::Conflict, "Another fetch of the model is under way").hint("Wait for it to end.")
    })?;
    for (name, size, checksum) in FILES {
        let (path, partial) = (folder.join(name), folder.join(format!("{name}.part")));
        if fs::read(&path).is_ok_and(|bytes| hex::encode(Sha256::digest(bytes)) == checksum) {
            on_bytes(size);
            continue;
        }
        let failed = |cause: String| {
            Error::unavailable(format!("{name} cannot be fetched: {cause}"))
                .hint("Check the network and try again, or set HF_ENDPOINT to a mirror.")
        };
        let lost = |error: reqwest::Error| {
            let error = error.without_url();
            let causes =
                std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source());
            failed(causes.last().map(ToString::to_string).unwrap_or_default())
        };
        let request = client.get(format!("{}/{NAME}/resolve/{REVISION}/{name}", hub.trim_end_matches('/')));
        let mut response =
            request.send().await.and_then(reqwest::Response::error_for_status).map_err(lost)?;
        let (mut file, mut digest, mut received) =
            (File::create(&partial).map_err(unwritable)?, Sha256::new(), 0);
        while received <= size
            && let Some(chunk) = response.chunk().await.map_err(lost)?
        {
            file.write_all(&chunk).map_err(unwritable)?;
            digest.update(&chunk);
            received += chunk.len() as u64;
            on_bytes(chunk.len() as u64);
        }
        if hex::encode(digest.finalize()) != checksum {
            fs::remove_file(&partial).ok();
            return Err(failed("what arrived does not match its checksum".into()));
        }
        file.sync_all().and_then(|()| fs::rename(&partial, &path)).map_err(unwritable)?;
    }
    Ok(())
}
