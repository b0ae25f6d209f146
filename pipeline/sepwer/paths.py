"""Where sepwer keeps what it can make again."""

import os
from pathlib import Path

import platformdirs


def cache_home() -> Path:
    """The folder of converted models, fetched corpora and the default store."""
    return Path(os.environ.get("SEPWER_HOME") or platformdirs.user_cache_dir("sepwer"))
