"""The decorator of every loop that numba compiles, and a folder for numba's cache."""

import functools
import tempfile
from collections.abc import Callable
from typing import TypeVar, cast

import numba

Function = TypeVar("Function")


def compiled(function: Function, *, fastmath: bool | set[str] = True) -> Function:
    """Compile it at its first call, and keep the machine code.

    The cache notices edits only to the function's own file, so not to the options given here.
    """
    njit = numba.njit(fastmath=fastmath, error_model="numpy", nogil=True, cache=True)
    return with_numba_cache(lambda: cast(Function, njit(function)))


def with_numba_cache(define: Callable[[], Function]) -> Function:
    """Define or import functions that ask for numba's cache, which fails without a folder."""
    try:
        return define()
    except RuntimeError:  # a read-only install and an unwritable home
        numba.config.CACHE_DIR = _private_folder().name
        return define()


@functools.cache
def _private_folder() -> tempfile.TemporaryDirectory[str]:
    """It goes with the process. One with a fixed name would let other users plant code."""
    return tempfile.TemporaryDirectory(prefix="sepwer-numba-")
