"""Running a plan over scenes, and gathering the rows in one table."""

import functools
import math
from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from sepwer.progress import with_progress
from sepwer.results.table import result_table
from sepwer.runner.cluster import on_cluster
from sepwer.runner.plan import Plan
from sepwer.runner.rows import scene_rows
from sepwer.runner.workers import count_cores, in_workers
from sepwer.types import Scene

_LONGEST_SHARE = 8


def run_plan(
    plan: Plan, scenes: Sequence[Scene], *, jobs: int | None, scheduler: Any
) -> pd.DataFrame:
    """The rows, in the order of the scenes however the workers shared them."""
    work = functools.partial(scene_rows, plan)
    if scheduler is None:
        parts = (*plan.methods.values(), *plan.recognizers.values())
        limits = (getattr(part.value, "max_workers", None) for part in parts)
        workers = min(filter(None, [count_cores(jobs), *limits]))
        results = in_workers(work, list(shares(scenes, workers)), jobs=jobs, max_workers=workers)
    else:  # any number of workers may yet join, so each scene is a task
        tasks = [[scene] for scene in scenes]
        results = on_cluster(work, tasks, scheduler=scheduler, store=plan.store)
    named = (item for _, share in results for item in share.items())
    return result_table(scenes, dict(with_progress(named, total=len(scenes), unit="scenes")))


def shares(scenes: Sequence[Scene], workers: int) -> Iterator[Sequence[Scene]]:
    """Runs of scenes: long at first, for large batches; short at last, so that no core idles."""
    start = 0
    while start < len(scenes):
        size = min(_LONGEST_SHARE, math.ceil((len(scenes) - start) / (2 * workers)))
        yield scenes[start : start + size]
        start += size
