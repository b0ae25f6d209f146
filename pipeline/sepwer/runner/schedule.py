"""Sharing out an experiment's scenes among the workers, and gathering what comes back."""

import functools
import math
import warnings
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from sepwer.errors import SepwerWarning
from sepwer.models.memory import workers_that_fit
from sepwer.plugins.adapter import Part
from sepwer.progress import with_progress
from sepwer.runner.cluster import on_cluster
from sepwer.runner.plan import Lane, Plan
from sepwer.runner.stages import Job, advance, next_lane
from sepwer.runner.work import Work
from sepwer.runner.workers import count_cores, in_pools
from sepwer.types import Scene

_LONGEST_SHARE = 8
_LONGEST_BATCH = 64  # scenes, for a recogniser that hears all workers' clips


def run_plan(
    plan: Plan, scenes: Sequence[Scene], *, jobs: int | None, scheduler: Any
) -> tuple[list[Work], dict[str, tuple[int, int]]]:
    """Every scene's finished work; and of each kind of result, how many of all were stored ones."""
    works, stale = _run(plan, scenes, jobs, scheduler), set[str]()
    reused = sum((work.reused for work in works), Counter[str]())
    # Another worker may have believed a plug-in's stored results before one proved wrong.
    while found := {name for work in works for name in work.stale}:
        for name in found - stale:
            message = f"{name} gave another result than the stored one, so it runs again throughout"
            warnings.warn(message, SepwerWarning, stacklevel=3)
        stale |= found
        works = _run(plan, scenes, jobs, scheduler)
    needed = sum((work.needed for work in works), Counter[str]())
    return works, {kind: (reused[kind], total) for kind, total in needed.items()}


def _run(plan: Plan, scenes: Sequence[Scene], jobs: int | None, scheduler: Any) -> list[Work]:
    works = [Work(scene) for scene in scenes]
    if scheduler is None:
        finished = _locally(plan, works, jobs)
    else:  # any number of workers may yet join, so each scene is a task
        tasks: list[Job] = [(None, [work]) for work in works]
        run = functools.partial(advance, plan)
        results = on_cluster(run, tasks, scheduler=scheduler, store=plan.store)
        finished = (work for _, share in results for work in share)
    return list(with_progress(finished, total=len(scenes), unit="scenes"))


def _locally(plan: Plan, works: list[Work], jobs: int | None) -> Iterator[Work]:
    workers = min(count_cores(jobs), workers_that_fit(), len(works))
    plan = replace(plan, lanes=_lanes(plan, workers))
    waiting = defaultdict[Lane, deque[Work]](deque)
    for work in works:
        waiting[next_lane(plan, work)].append(work)

    def take(lane: Lane) -> Job | None:
        queue = waiting[lane]
        if lane is None:
            size = share(len(queue), workers)
        elif lane[0] == "method":  # so that the other workers soon have something to do
            size = min(1, len(queue))
        else:
            size = min(_LONGEST_BATCH, math.ceil(len(queue) / plan.lanes[lane]))
        return (lane, [queue.popleft() for _ in range(size)]) if size else None

    pools = {None: workers, **plan.lanes}
    for advanced in in_pools(functools.partial(advance, plan), take, pools, jobs=jobs):
        for work in advanced:
            if work.rows is None:
                waiting[next_lane(plan, work)].append(work)
            else:
                yield work


def share(left: int, workers: int) -> int:
    """Many scenes at first, for large batches; few at last, so that no core idles."""
    return min(_LONGEST_SHARE, math.ceil(left / (2 * workers)))


def _lanes(plan: Plan, workers: int) -> dict[Lane, int]:
    """Those that may not be in every worker get their own, and so hold back no other stage."""
    parts = {("method", label): m for label, m in plan.methods.items() if isinstance(m, Part)}
    limits = {lane: method.max_workers for lane, method in parts.items()}
    limits |= {("recogniser", name): each.max_workers for name, each in plan.recognizers.items()}
    return {lane: limit for lane, limit in limits.items() if limit and limit < workers}
