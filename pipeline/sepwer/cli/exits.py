"""How a command ends: 0 done, 1 a method failed, 2 bad input, 130 interrupted."""

import io
import sys
import warnings
from collections.abc import Callable

from sepwer.errors import SepwerError
from sepwer.garbage import collect_seldom


def invoke(command: Callable[[], object]) -> None:
    """Run it, with one line in place of a traceback for what the user can put right."""
    warnings.formatwarning = lambda message, *_, **__: f"warning: {message}\n"
    if isinstance(sys.stdout, io.TextIOWrapper):  # as on stderr: a terminal may lack a letter
        sys.stdout.reconfigure(errors="backslashreplace")
    collect_seldom()
    try:
        command()
    except SepwerError as error:
        _stop(str(error))
    except OSError as error:
        _stop(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except MemoryError:
        _stop("out of memory")


def _stop(message: str) -> None:
    print(f"error: {message}", file=sys.stderr)
    sys.exit(2)
