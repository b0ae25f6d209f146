"""Stage results on disk, each under a hash of everything that it depends on."""

import contextlib
import hashlib
import json
import os
import time
import uuid
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from sepwer.paths import cache_home
from sepwer.types import Array

Value = TypeVar("Value")
KINDS = ("scenes", "separations", "transcripts", "scores", "clips", "pictures", "checks")
_FORMAT = "v1"


@dataclass(frozen=True)
class Store:
    """JSON records and mono clips. Any number of runs may share one.

    An entry appears whole or not at all, and one that fails its checksum counts as missing.
    """

    root: Path

    @classmethod
    def at(cls, folder: str | Path | None = None) -> "Store":
        return cls(Path(folder).expanduser().absolute() if folder else cache_home() / "store")

    def get(self, kind: str, key: str) -> Any:
        """The record, or None."""
        checksum, _, content = self._read(kind, key).partition(b"\n")
        return json.loads(content) if checksum.decode("latin-1") == _sum(content, key) else None

    def put(self, kind: str, key: str, record: object) -> None:
        content = json.dumps(record).encode()
        self._write(kind, key, _sum(content, key).encode() + b"\n" + content)

    def remember(self, kind: str, key: str, compute: Callable[[], Value]) -> Value:
        record: Value | None = self.get(kind, key)
        if record is None:
            self.put(kind, key, record := compute())
        return record

    def get_clip(self, key: str) -> Array | None:
        content = self._read("clips", key)
        return np.frombuffer(content, "<f4") if _sum(content) == key else None

    def put_clip(self, clip: Array) -> str:
        """Store mono audio under the hash of its samples, which is returned."""
        content = np.asarray(clip, "<f4").tobytes()
        self._write("clips", key := _sum(content), content)
        return key

    def usage(self) -> dict[str, tuple[int, int]]:
        """Entries and bytes of each kind."""
        sizes = {kind: [stat.st_size for _, stat in self._entries(kind)] for kind in KINDS}
        return {kind: (len(found), sum(found)) for kind, found in sizes.items()}

    def prune(self, *, days: float) -> tuple[int, int]:
        """Delete what has not been used for this long. Returns the entries and bytes freed."""
        cutoff, freed = time.time() - days * 86_400, []
        for kind in KINDS:
            for path, stat in self._entries(kind):
                if stat.st_mtime <= cutoff:
                    path.unlink(missing_ok=True)
                    freed.append(stat.st_size)
        return len(freed), sum(freed)

    def _entries(self, kind: str) -> Iterator[tuple[Path, os.stat_result]]:
        hexadecimal = "[0-9a-f]"
        for path in (self.root / _FORMAT / kind).glob(f"{hexadecimal * 2}/{hexadecimal * 62}*"):
            with contextlib.suppress(FileNotFoundError):  # another run may be renaming it
                yield path, path.stat()

    def _path(self, kind: str, key: str) -> Path:
        return self.root / _FORMAT / kind / key[:2] / key[2:]

    def _read(self, kind: str, key: str) -> bytes:
        path = self._path(kind, key)
        try:
            content = path.read_bytes()
        except FileNotFoundError:
            return b""
        with contextlib.suppress(OSError):  # a colleague's entry cannot be marked as used
            os.utime(path)
        return content

    def _write(self, kind: str, key: str, content: bytes) -> None:
        path = self._path(kind, key)
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(f".{uuid.uuid4().hex}")
        try:
            draft.write_bytes(content)
            draft.replace(path)
        except OSError as error:
            draft.unlink(missing_ok=True)
            raise OSError(error.errno, error.strerror, str(self.root)) from None


def _sum(content: bytes, key: str = "") -> str:
    return hashlib.sha256(key.encode() + content).hexdigest()
