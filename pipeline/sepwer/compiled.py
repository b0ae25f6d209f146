"""The decorator of every loop that numba compiles."""

from functools import partial
from typing import TypeVar, cast

import numba

Function = TypeVar("Function")


def compiled(function: Function, *, fastmath: bool | set[str] = True) -> Function:
    """Compile it at its first call, and keep the machine code if numba has a folder to write to.

    The cache notices edits only to the function's own file, so not to the options given here.
    """
    njit = partial(numba.njit, fastmath=fastmath, error_model="numpy")
    try:
        return cast(Function, njit(cache=True)(function))
    except RuntimeError:  # a read-only install and an unwritable home
        return cast(Function, njit()(function))
