"""The one identity of a plug-in, which the store, the run folder and run.json share."""

import functools
import inspect
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sepwer.digest import changed_at, code_digest, digest
from sepwer.plugins.modules import Modules
from sepwer.plugins.rendering import Rendering
from sepwer.plugins.sources import source_files


@dataclass(frozen=True)
class Identity:
    description: str  # what was asked for, with every option. It tells experiments apart
    key: str | None = None  # that, and all else that decides its results. None: never stored
    files: Mapping[Path, float] = field(default_factory=dict)  # in the key; when each last changed
    code_changed_at: float = 0  # the latest of those times among its modules

    def still_holds(self) -> bool:
        """Whether its files are as they were when they were hashed."""
        return all(changed_at(file) == time for file, time in self.files.items())


def identify(
    value: Any, *, text: str | None, fingerprint: str | None, modules: Modules
) -> Identity:
    """Of a user's plug-in. `text` is how the user named it, and `fingerprint` what it declares."""
    if text and fingerprint is None:
        return Identity(text)
    rendering = Rendering()
    state = rendering.text(value)
    if fingerprint is None or not rendering.is_whole:
        return Identity(text or state)
    # Its own package counts even where it is installed like a library.
    code = source_files([home_module(value), *rendering.modules, *modules.loaded])
    files = {file: changed_at(file) for file in (*code.values(), *rendering.files)}
    key = digest(state, fingerprint, rendering.code, code, sorted(rendering.files))
    latest = max((files[file] for file in code.values()), default=0)
    return Identity(text or state, key, files, latest)


def identify_built_in(value: Any, fingerprint: str | None) -> Identity:
    """sepwer's recognisers work out their own fingerprints, and its methods are plain options."""
    rendering = Rendering()
    if fingerprint is not None:
        return Identity(repr(value), fingerprint)
    key = digest(rendering.text(value), code_digest("separation", libraries=("numba",)))
    return Identity(repr(value), key if rendering.is_whole else None)


def home_module(value: Any) -> str:
    while isinstance(value, functools.partial):
        value = value.func
    owner = value if inspect.isroutine(value) else type(value)
    return str(owner.__module__)
