"""Giving each plug-in file its own modules, so that two versions of a project can run together."""

import contextlib
import importlib
import pkgutil
import site
import sys
import sysconfig
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

from sepwer.paths import PACKAGE

_LIBRARIES = [*site.getsitepackages(), site.getusersitepackages(), sysconfig.get_path("stdlib")]


def is_library(path: str | Path) -> bool:
    """Whether it belongs to Python, sepwer or an installed package, and not to the user."""
    return any(Path(path).is_relative_to(folder) for folder in [*_LIBRARIES, str(PACKAGE)])


@dataclass
class Modules:
    """The modules in some folders. Python sees them only while this is entered."""

    folders: list[str] = field(default_factory=list)  # none: whatever Python imports anyway
    loaded: dict[str, ModuleType] = field(default_factory=dict)
    since: float = field(default_factory=time.time)  # all of them were read after this
    _is_entered: bool = False

    def __reduce__(self) -> tuple[Any, ...]:
        return Modules, (self.folders,)  # another process imports them again

    @contextlib.contextmanager
    def entered(self) -> Iterator[None]:
        if self._is_entered or not self.folders:
            yield
            return
        path, writes_no_bytecode = [*sys.path], sys.dont_write_bytecode
        hidden = self._take_out()
        sys.modules.update(self.loaded)
        sys.path += self.folders  # last: `find_spec` puts first what may come first
        sys.meta_path.insert(0, self)
        # Bytecode is checked by size and whole seconds, and so can outlive an edit.
        self._is_entered = sys.dont_write_bytecode = True
        try:
            yield
        finally:
            self._is_entered, sys.dont_write_bytecode = False, writes_no_bytecode
            sys.meta_path.remove(self)
            # A plug-in often adds its project's source folder to the path.
            added = [entry for entry in sys.path if entry not in path and not is_library(entry)]
            self.folders = list(dict.fromkeys([*map(str, added), *self.folders]))
            sys.path[:] = [*path, *(e for e in sys.path if e not in path and is_library(e))]
            self.loaded = self._take_out()
            sys.modules.update(hidden)

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        """As for a script, its folder comes before installed packages."""
        if path is not None or _is_reserved(name):
            return None
        spec = PathFinder.find_spec(name, self.folders)
        return spec if spec and spec.origin else None  # a plain folder comes last

    def _take_out(self) -> dict[str, ModuleType]:
        """Remove from Python's sight the modules whose names these folders have."""
        importlib.invalidate_caches()
        names = {module.name for module in pkgutil.iter_modules(self.folders)}
        plain = {p.name for folder in self.folders for p in Path(folder).glob("*/")} - names
        names |= {name for name in plain if not getattr(sys.modules.get(name), "__file__", None)}
        names = {name for name in names if not _is_reserved(name)}
        ours = [name for name in sys.modules if name.partition(".")[0] in names]
        return {name: sys.modules.pop(name) for name in ours}


def _is_reserved(name: str) -> bool:
    return name in sys.stdlib_module_names or name in ("sepwer", "__main__")


@dataclass(frozen=True)
class Imported:
    """What a text such as `model.py:Net(size=2)` names."""

    text: str
    target: Any
    modules: Modules

    def __repr__(self) -> str:
        return self.text
