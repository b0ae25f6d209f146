"""Where sepwer keeps what it ships, and what it can make again."""

import os
from pathlib import Path

import platformdirs

PACKAGE = Path(__file__).resolve().parent
EMBEDDED = PACKAGE / "corpora" / "embedded"


def cache_home() -> Path:
    """The folder of models' calibrations, fetched corpora and the default store."""
    return Path(os.environ.get("SEPWER_HOME") or platformdirs.user_cache_dir("sepwer"))
