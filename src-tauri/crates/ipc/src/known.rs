//! The configs that engines have run on, and the one that the app last showed.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::Paths;

const LAUNCH_FILE: &str = "launch.json";
const CHOICE_FILE: &str = "chosen.json";

#[derive(Serialize, Deserialize)]
struct Launch {
    config: PathBuf,
    secrets: Option<PathBuf>,
}

fn read(file: &Path) -> Option<Paths> {
    let Launch { config, secrets } = serde_json::from_slice(&fs::read(file).ok()?).ok()?;
    Paths::resolve(Some(&config), secrets.as_deref()).ok().filter(|paths| paths.config.is_file())
}

impl Paths {
    fn write(&self, file: &Path) -> io::Result<()> {
        fs::write(
            file,
            serde_json::to_vec(&Launch { config: self.config.clone(), secrets: self.secrets.clone() })?,
        )
    }

    pub fn note_as_known(&self) -> io::Result<()> {
        self.write(&self.data.join(LAUNCH_FILE))
    }

    /// Those whose file still exists, each with the secrets file that its last engine had.
    pub fn known(&self) -> Vec<Self> {
        let folders =
            self.data.parent().and_then(|all| fs::read_dir(all).ok()).into_iter().flatten().flatten();
        folders.filter_map(|folder| read(&folder.path().join(LAUNCH_FILE))).collect()
    }

    pub fn note_as_chosen(&self) -> io::Result<()> {
        self.write(&self.data.with_file_name(CHOICE_FILE))
    }

    pub fn chosen(&self) -> Option<Self> {
        read(&self.data.with_file_name(CHOICE_FILE))
    }
}
