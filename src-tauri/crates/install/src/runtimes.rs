//! The user's Node, Python and Docker.

use std::path::PathBuf;

use pegboard_api::Os;
use pegboard_system::environment::EnvVars;
use pegboard_system::program;

use crate::recipe::{Package, Piece, Recipe};

/// Within an install's folder.
pub const VENV: &str = ".venv";
pub const VENV_PYTHON: &str = Os::CURRENT.venv_python();

/// Each error names what is missing, and how to get it.
pub struct Runtimes {
    /// The user's own variables.
    pub environment: EnvVars,
    pub python: Option<PathBuf>,
}

impl Runtimes {
    pub(crate) fn program(&self, name: &str) -> Result<PathBuf, String> {
        program::find(&[name], &self.environment).ok_or_else(|| match name {
            "node" | "npm" | "npx" => {
                format!("it needs Node.js, and `{name}` was not found. Get it from https://nodejs.org")
            }
            "python" | "python3" => no_python(),
            _ => format!("it needs the program `{name}`, which was not found"),
        })
    }

    pub(crate) fn npm(&self) -> Result<PathBuf, String> {
        self.program("node")?;
        self.program("npm")
    }

    pub(crate) fn python(&self) -> Result<PathBuf, String> {
        self.python.clone().ok_or_else(no_python)
    }

    pub(crate) fn docker(&self) -> Result<PathBuf, String> {
        let found = program::find(&["docker", "podman"], &self.environment);
        found.ok_or_else(|| {
            "it needs Docker or Podman, and neither was found. Get one from https://podman.io".into()
        })
    }

    pub(crate) fn problem(&self, recipe: &Recipe) -> Option<String> {
        let found = match (&recipe.package, recipe.command.as_ref().map(|command| &command.0[..])) {
            (Package::Npm(_), _) => self.npm(),
            (Package::Pypi(_) | Package::Bundle { requirements: Some(_), .. }, _) => self.python(),
            (Package::Image { .. }, _) => self.docker(),
            (_, Some([Piece::Text(name)])) => self.program(name),
            _ => return None,
        };
        found.err()
    }
}

fn no_python() -> String {
    "it needs Python 3, which was not found. Get it from https://www.python.org/downloads/".into()
}
