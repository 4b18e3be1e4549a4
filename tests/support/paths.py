"""Where the binaries, the fixtures and the test data are."""

import os
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
ROOT = TESTS.parent
FIXTURES = TESTS / "fixtures"
NODE_BIN = TESTS / "node_modules/.bin"
RETRIEVAL_DATA = ROOT.parent / "shared/data/retrieval"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "pegboard"
# A native CPython of the version that scripts run on.
REFERENCE_PYTHON = CACHE / "reference/bin/python"
# With the libraries of all its packs.
FULL_ONETOOL = Path(os.environ.get("ONETOOL_VENV") or CACHE / "peers/full-onetool") / "bin/onetool"

BIN_DIR = Path(os.environ.get("PEGBOARD_BIN_DIR") or ROOT / "target/debug").resolve()
PEGBOARD = BIN_DIR / "pegboard"
PEGBOARD_APP = BIN_DIR / "pegboard-app"
