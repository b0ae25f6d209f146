"""The modules of openai-whisper that deal in text, without its package, which imports torch."""

import functools
import importlib.util
import sys
from importlib.machinery import PathFinder
from types import ModuleType
from typing import Literal


@functools.cache
def whisper_module(name: Literal["normalizers", "tokenizer"]) -> ModuleType:
    """Neither imports from the rest of the package, so each can load under a name of its own."""
    package = importlib.util.find_spec("whisper")
    found = package and PathFinder.find_spec(name, package.submodule_search_locations)
    spec = found and importlib.util.spec_from_file_location(f"_whisper_{name}", found.origin)
    if not spec or not spec.loader:
        raise ModuleNotFoundError(f"no module whisper.{name}: pip install openai-whisper")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
