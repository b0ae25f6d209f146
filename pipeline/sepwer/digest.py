"""Hashes of content: of values, of files, and of the code behind a result."""

import dataclasses
import functools
import hashlib
import json
import math
import platform
import time
from collections.abc import Mapping
from importlib import metadata
from pathlib import Path

import numpy as np

_PACKAGE = Path(__file__).parent
_IMPORTED_AT = time.time()
_SETTLED = 3  # seconds after which another write would show in a file's times
_SHARED = ("audio", "compiled", "decoding", "digest", "stft", "streams", "types")
_LIBRARIES = """sepwer numpy scipy numba soundfile av soxr pyroomacoustics openai-whisper
torch transformers jiwer mir_eval unicode-rbnf""".split()  # noqa: SIM905


def digest(*values: object) -> str:
    """A hash of JSON values, arrays, dataclasses and files (by their bytes, not their path)."""
    return hashlib.sha256(json.dumps(values, default=_plain, sort_keys=True).encode()).hexdigest()


def file_digest(path: Path) -> str:
    """The file's SHA-256. Many scenes may be spans of one large file, which is read only once."""
    stat = path.stat()
    if time.time() - changed_at(path) < _SETTLED:
        return _read_digest(path)
    return _remembered_digest(path.absolute(), stat.st_ino, stat.st_size, changed_at(path))


def _read_digest(path: Path, *version: float) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


_remembered_digest = functools.lru_cache(4096)(_read_digest)


def changed_at(path: Path) -> float:
    """When it was last written, even by a copy that keeps the time of its original."""
    try:
        stat = path.stat()
    except FileNotFoundError:
        return math.inf
    return max(stat.st_mtime, stat.st_ctime)


def own_source_has_changed() -> bool:
    """Since this process imported sepwer. It and new workers would then run different code."""
    return any(_IMPORTED_AT < changed_at(file) <= time.time() for file in _PACKAGE.rglob("*.py"))


def seed_from(*values: object) -> int:
    """A random seed that depends on these values alone."""
    return int(digest(*values)[:16], 16)


def _plain(value: object) -> object:
    if isinstance(value, np.ndarray):
        return value.dtype.str, value.shape, hashlib.sha256(value.tobytes()).hexdigest()
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, Path):
        return file_digest(value)
    if isinstance(value, Mapping):
        return dict(value)
    if dataclasses.is_dataclass(value):
        # Leaving defaults out keeps a scene's hash when a later release adds an option.
        return type(value).__name__, {
            field.name: getattr(value, field.name)
            for field in dataclasses.fields(value)
            if field.compare and repr(getattr(value, field.name)) != repr(field.default)
        }
    raise TypeError(f"cannot hash a {type(value).__name__}")


@functools.cache
def code_digest(*sources: str, libraries: tuple[str, ...] = ()) -> str:
    """A hash of these subpackages or files, the shared modules and the libraries' versions."""
    files = [_PACKAGE / f"{name}.py" for name in _SHARED]
    for path in map(_PACKAGE.joinpath, sources):
        files += sorted(path.rglob("*.py")) if path.is_dir() else [path]
    return digest(files, [library_version(name) for name in ("numpy", "scipy", "soxr", *libraries)])


@functools.cache
def library_version(name: str) -> str:
    return metadata.version(name)


def library_versions() -> dict[str, str]:
    """Of Python and the libraries that decide the numbers."""
    return {"python": platform.python_version()} | {n: library_version(n) for n in _LIBRARIES}
