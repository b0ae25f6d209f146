"""Sparing sepwer's own processes most of the garbage collector's work."""

import atexit
import gc
import sys


def collect_seldom() -> None:
    """Collections take a quarter of the time of imports, and most of the time of leaving."""
    gc.set_threshold(100_000)
    atexit.register(_leave)


def _leave() -> None:
    # transformers imports Triton, where openai-whisper has installed it. Triton's bindings print
    # pages about every object of theirs that has not been collected by the end.
    if "triton" in sys.modules:
        gc.unfreeze()
    else:
        gc.freeze()
