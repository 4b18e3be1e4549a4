"""The real embedding model, fetched once and kept between runs."""

import shutil
from pathlib import Path

from support.home import Home
from support.paths import CACHE

MODEL_FOLDER = Path("models/all-MiniLM-L6-v2")


def cached_model() -> Path:
    cached = CACHE / MODEL_FOLDER
    if not cached.exists():
        with Home() as home:
            home.cli("model", "fetch", patience=900)
            # Renamed last, so that an interrupted copy is never taken for the model.
            staging = shutil.copytree(
                home.folder / MODEL_FOLDER, cached.with_suffix(".new"), dirs_exist_ok=True
            )
            staging.rename(cached)
    return cached
