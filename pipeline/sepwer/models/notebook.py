"""What has been worked out about a model once, kept in sepwer's cache folder."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from sepwer.files import write_files
from sepwer.paths import cache_home


def recall(topic: str, key: str) -> Any:
    """The note, or None."""
    try:
        return json.loads(_path(topic, key).read_bytes())
    except (FileNotFoundError, ValueError):
        return None


def note(topic: str, key: str, content: object) -> None:
    write_files({_path(topic, key): json.dumps(content)})


def work_out_once(topic: str, key: str, work_out: Callable[[], object]) -> Any:
    """Of runs that start together, one works it out and the others wait for that."""
    if (content := recall(topic, key)) is not None:
        return content
    from filelock import FileLock

    lock = _path(topic, key).with_suffix(".lock")
    lock.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(lock):
        if recall(topic, key) is None:
            note(topic, key, work_out())
    return recall(topic, key)


def _path(topic: str, key: str) -> Path:
    return cache_home() / "models" / f"{topic}-{key[:24]}.json"
