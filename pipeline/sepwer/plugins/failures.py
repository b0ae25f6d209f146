"""Turning whatever a user's code does wrong into one line that names its file and line."""

import contextlib
import signal
import threading
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import NoReturn

from sepwer.errors import SepwerError, explain
from sepwer.plugins.modules import is_library

LOADING_SECONDS = 3600.0  # to import and load, which may download weights


class HangError(SepwerError):
    """A plug-in has passed its time limit."""


class _Alarm(BaseException):
    """No Exception, so that a plug-in's own handlers let it pass."""


def usual_time_limit(audio_seconds: float) -> float:
    return 600 + 30 * audio_seconds


def too_slow(seconds: float) -> str:
    return f"it took over {seconds:g} s, its time limit"


@contextlib.contextmanager
def supervised(seconds: float, prefix: str = "", file: str = "") -> Iterator[None]:
    """Raise `SepwerError` if the block raises, exits or takes longer than this.

    `file` is the plug-in's: code that is sent to a worker by value arrives without that name.
    """
    try:
        with _alarm(seconds):
            yield
    except _Alarm as error:
        raise HangError(f"{prefix}{too_slow(seconds)}{_place(error, file)}") from None
    except SystemExit as error:
        raise SepwerError(f"{prefix}it called exit({error.code!r}){_place(error, file)}") from error
    except Exception as error:
        raise SepwerError(f"{prefix}{explain(error)}{_place(error, file)}") from error


@contextlib.contextmanager
def _alarm(seconds: float) -> Iterator[None]:
    """It interrupts Python code and waits. A worker that is stuck elsewhere is killed instead."""
    is_main = threading.current_thread() is threading.main_thread()
    if not (is_main and hasattr(signal, "setitimer")) or signal.getitimer(signal.ITIMER_REAL)[0]:
        yield
        return

    def ring(*_: object) -> NoReturn:
        raise _Alarm

    handler = signal.signal(signal.SIGALRM, ring)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, handler)


def _place(error: BaseException, file: str) -> str:
    """The last line of the user's own that ran. An installed plug-in's is the first after ours."""
    frames = [f for f in traceback.extract_tb(error.__traceback__) if "<frozen" not in f.filename]
    own = [frame for frame in frames if not is_library(frame.filename)]
    installed = [f for f in frames if "-packages" in f.filename and "sepwer" not in f.filename]
    for frame in own[-1:] or installed[:1]:
        name = file if file and frame.filename == "<dynamic-code>" else frame.filename
        return f" ({'/'.join(Path(name).parts[-2:])}, line {frame.lineno})"
    return ""
