"""Showing how far a long job is."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

Item = TypeVar("Item")


def with_progress(items: Iterable[Item], *, total: int, unit: str) -> Iterable[Item]:
    with progress_bar(total=total, unit=unit) as show:
        for done, item in enumerate(items, 1):
            show(done)
            yield item


@contextmanager
def progress_bar(*, total: int, unit: str) -> Iterator[Callable[[float], None]]:
    """Show how many are done and the time left: as a bar, or in a log as a line every 30 s."""
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True)
    columns = (progress.BarColumn(), progress.MofNCompleteColumn(), f"{unit}, time left")
    with progress.Progress(
        *columns,
        progress.TimeRemainingColumn(),
        console=console,
        transient=True,
        speed_estimate_period=600,
        redirect_stdout=False,
        disable=not (console.is_terminal or console.is_jupyter),
    ) as bar:
        task, logged = bar.add_task(unit, total=total), console.get_time()

        def show(done: float) -> None:
            nonlocal logged
            bar.update(task, completed=done)
            if bar.disable and console.get_time() > logged + 30:
                left = bar.tasks[0].time_remaining
                console.print(
                    f"{done:.0f}/{total} {unit}" + (f", {left:.0f} s left" if left else "")
                )
                logged = console.get_time()

        yield show
