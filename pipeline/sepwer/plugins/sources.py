"""Finding the files that a user's code is made of."""

import ast
import sys
from collections.abc import Iterable, Iterator
from importlib.machinery import PathFinder
from importlib.util import find_spec, resolve_name
from pathlib import Path

from sepwer.plugins.modules import is_library


def source_files(modules: Iterable[str]) -> dict[str, Path]:
    """By name, these modules' files and those of all the user's modules that they import.

    Import statements are read and not run, so those inside functions count too. An installed
    package is known by its list of files and their hashes, unless one of `modules` is in it.
    """
    waiting = [parent for name in modules for parent in _with_parents(name)]
    own, seen, files = {name.partition(".")[0] for name in waiting}, set[str](), {}
    while waiting:
        name = waiting.pop()
        top = name.partition(".")[0]
        if name in seen or top == "sepwer" or top in sys.stdlib_module_names:
            continue
        seen.add(name)
        if not (file := _locate(name)[0]):
            continue
        if top in own or not is_library(file):
            files[name] = file
            waiting += (parent for each in _imports(name, file) for parent in _with_parents(each))
        elif name == top:
            files |= {record.parent.name: record for record in _records(name, file)}
    return dict(sorted(files.items()))


def _with_parents(name: str) -> list[str]:
    parts = name.split(".")
    return [".".join(parts[:length]) for length in range(1, len(parts) + 1)]


def _locate(name: str) -> tuple[Path | None, list[str]]:
    """A module's file and the folders of its submodules, without importing anything."""
    if module := sys.modules.get(name):
        file, folders = vars(module).get("__file__"), vars(module).get("__path__")
    else:
        parent, _, last = name.rpartition(".")
        # Under its last name alone, since a plain folder looks for its parent among the imported.
        spec = PathFinder.find_spec(last, _locate(parent)[1]) if parent else find_spec(name)
        file, folders = (spec.origin, spec.submodule_search_locations) if spec else (None, None)
    return Path(file) if file and Path(file).is_file() else None, list(folders or ())


def _imports(name: str, file: Path) -> Iterator[str]:
    """Every name in its import statements that could be a module."""
    try:
        tree = ast.parse(file.read_bytes())
    except (SyntaxError, ValueError):  # compiled, or broken: its own hash is all there is
        return
    package = name if file.stem == "__init__" else name.rpartition(".")[0]
    depth = package.count(".") + 1 if package else 0
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.level <= depth:
            origin = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{origin}.{alias.name}" for alias in node.names)


def _records(package: str, file: Path) -> Iterator[Path]:
    folder = file.parent.parent if file.stem == "__init__" else file.parent
    return folder.glob(f"{package}-*.dist-info/RECORD")
