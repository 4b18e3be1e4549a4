//! The notes that OneTool keeps beside its config, and bringing them into ours.

use std::path::{Path, PathBuf};

use pegboard_api::{Error, ErrorCode, Result};
use pegboard_config::variables::{expand_home, resolve_path};
use pegboard_config::{Config, load};
use pegboard_ipc::{Paths, engine_is_running};
use pegboard_store::Store;
use pegboard_store::onetool::{self, OneToolNote};

/// The notes of a `mem.db` that our notebook lacks.
pub struct NotesOffer {
    pub database: PathBuf,
    notes: Vec<OneToolNote>,
}

impl NotesOffer {
    /// None unless `file` is a config that has a `mem.db`. Blocks.
    pub fn beside(paths: &Paths, file: &str) -> Result<Option<Self>> {
        let file = std::path::absolute(expand_home(file)).map_err(Error::internal)?;
        if !file.extension().is_some_and(|extension| extension == "yaml" || extension == "yml") {
            return Ok(None);
        }
        let Some(database) = database_of(&file, &load(&file).config) else { return Ok(None) };
        Self::of(database, paths, &open_store(paths)?).map(Some)
    }

    fn of(database: PathBuf, paths: &Paths, store: &Store) -> Result<Self> {
        let all = onetool::read_notes(&database, &paths.data)?;
        let notes = store.notes().read(|notebook| onetool::not_brought(notebook, all))?;
        Ok(Self { database, notes })
    }

    pub fn count(&self) -> usize {
        self.notes.len()
    }

    /// Each topic that cannot be kept as it is, with what it becomes.
    pub fn changed_topics(&self) -> impl Iterator<Item = (&str, &str)> {
        self.notes.iter().filter_map(|each| Some((each.former_topic.as_deref()?, each.note.topic.as_str())))
    }

    /// Brings all or none. Returns the topics that now hold several notes. Blocks.
    pub fn accept(self, paths: &Paths) -> Result<Vec<String>> {
        open_store(paths)?.notes().change(|notebook| onetool::bring(notebook, self.notes))
    }
}

fn database_of(file: &Path, config: &Config) -> Option<PathBuf> {
    let stated = config.tools.packs.get("mem").and_then(|section| section["db_path"].as_str());
    let database = resolve_path(stated.unwrap_or("mem.db"), file.parent()?);
    database.exists().then_some(database)
}

/// SQLite lets this process write while an engine runs, but the format must not change under that engine.
fn open_store(paths: &Paths) -> Result<Store> {
    paths.create_data_folder()?;
    if engine_is_running(paths) && Store::has_older_format(&paths.data) {
        return Err(Error::new(
            ErrorCode::Conflict,
            "An older Pegboard is running, and has the notebook open",
        )
        .hint("Run `pegboard stop`, then import again."));
    }
    Store::open(&paths.data)
}

/// For `pegboard doctor`: what to say of notes beside the engine's own config. Blocks.
pub(super) fn reminder(paths: &Paths, config: &Config, store: &Store) -> Result<Option<String>> {
    let Some(database) = database_of(&paths.config, config) else { return Ok(None) };
    let offer = NotesOffer::of(database, paths, store)?;
    if offer.count() == 0 {
        return Ok(None);
    }
    Ok(Some(format!(
        "{} has notes of OneTool's that are not in this notebook: {}. \
         `pegboard --config \"{file}\" import \"{file}\"` brings them",
        offer.database.display(),
        offer.count(),
        file = paths.config.display()
    )))
}
