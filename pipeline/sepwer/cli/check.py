"""`sepwer check`."""

from typing import Annotated

import typer
from typer import Argument, Option


def check(
    method: Annotated[str, Argument(metavar="METHOD", help="module:name or file.py:name.")],
    mics: Annotated[int, Option(metavar="N", help="Microphones.")] = 6,
    talkers: Annotated[int, Option(metavar="N", help="Sources.")] = 2,
) -> None:
    """Check that your own separator keeps to the contract."""
    from sepwer.plugins import check_separator
    from sepwer.runner.workers import in_a_worker

    in_a_worker(lambda: check_separator(method, mics=mics, n_sources=talkers))
    typer.echo(f"{method}: right shape, finite, repeatable, input untouched.")
