"""Worker processes that outlive a crash in a user's code, and never outlive their parent."""

import contextlib
import gc
import math
import os
import pickle
import signal
import threading
import time
import traceback
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar

from sepwer.errors import SepwerError, require
from sepwer.garbage import collect_seldom
from sepwer.plugins.failures import HangError

Task = TypeVar("Task")
Result = TypeVar("Result")
Pool = TypeVar("Pool")
Guard = Callable[[str, float | None], contextlib.AbstractContextManager[None]]
"""`with guard(name, seconds):` marks code that may kill its process, or get stuck. If it kills it
twice or outlasts the seconds, the task is run once more with that block raising `SepwerError`."""

_STUCK = "it was stuck past its time limit, so its process was killed"
_GRACE = 5  # seconds in which a stuck plug-in may still be stopped from within its process
_ENVIRONMENT = {
    # Threaded BLAS gains little on these sizes, and its sums depend on the number of threads.
    "OPENBLAS_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    "NUMBA_NUM_THREADS": "1",
    "OMP_WAIT_POLICY": "passive",  # a lane's threads share the cores with the other workers
    # Let glibc keep freed memory: mapping it afresh takes a quarter of recognition's time.
    "MALLOC_ARENA_MAX": "1",
    "MALLOC_MMAP_THRESHOLD_": str(2**27),
    "MALLOC_TRIM_THRESHOLD_": str(2**29),
}


def in_pools(
    work: Callable[[Task, Guard], Result],
    take: Callable[[Pool], Task | None],
    pools: Mapping[Pool, int],
    *,
    jobs: int | None,
) -> Iterator[Result]:
    """Results as they finish, from pools of so many workers each, which share `jobs` cores.

    An idle worker `take`s its pool's next task. It ends when none is busy and none gets a task.
    With `jobs=0` the first pool's tasks run right here.
    """
    if jobs == 0:
        from threadpoolctl import threadpool_limits

        while (task := take(next(iter(pools)))) is not None:
            with threadpool_limits(1):
                result = work(task, lambda name, seconds: contextlib.nullcontext())
            yield result
        return

    cores, packed = count_cores(jobs), pack(work)
    workers = {
        Worker(packed, threads=cores // count): pool
        for pool, count in pools.items()
        for _ in range(count)
    }
    try:
        while True:
            for worker, pool in workers.items():
                if not worker.job and (task := take(pool)) is not None:
                    worker.submit(_Job(pack(task)))
            if not (busy := [worker for worker in workers if worker.job]):
                return
            for worker in _due(busy):
                yield from worker.receive()
    finally:
        for worker in workers:
            worker.pipe.close()  # so that they all wind down at once
        for worker in workers:
            worker.stop()


def in_workers(
    work: Callable[[Task, Guard], Result],
    tasks: Sequence[Task],
    *,
    jobs: int | None,
    max_workers: int | None = None,
) -> Iterator[tuple[int, Result]]:
    """Each task's index and result, as they finish, on `jobs` cores (None: all; 0: right here)."""
    cores, waiting = count_cores(jobs), enumerate(tasks)

    def numbered(task: tuple[int, Task], guard: Guard) -> tuple[int, Result]:
        return task[0], work(task[1], guard)

    count = min(cores, len(tasks), max_workers or cores)
    return in_pools(numbered, lambda _: next(waiting, None), {None: count}, jobs=jobs)


def in_a_worker(function: Callable[[], Result]) -> Result:
    """Its result and its warnings. If it ends its process, that is an error here, not an exit."""

    def work(_: object, guard: Guard) -> tuple[Result, list[Warning | str]]:
        with warnings.catch_warnings(record=True) as caught, guard("the plug-in", None):
            return function(), [warning.message for warning in caught]

    ((_, (result, warned)),) = in_workers(work, [0], jobs=None)
    for warning in warned:
        warnings.warn(warning, stacklevel=2)
    return result


def _due(workers: list["Worker"]) -> list["Worker"]:
    """Wait for those that have something to say, or have passed their deadline."""
    left = min(worker.deadline for worker in workers) - time.monotonic()
    ready = wait([worker.pipe for worker in workers], min(max(left, 0), 3600))
    return [w for w in workers if w.pipe in ready or w.deadline <= time.monotonic()]


def in_order(finished: Iterable[tuple[int, Result]]) -> Iterator[Result]:
    """The results of `in_workers` in the order of their tasks, each as soon as it is due."""
    early, due = {}, 0
    for index, result in finished:
        early[index] = result
        while due in early:
            yield early.pop(due)
            due += 1


def count_cores(jobs: int | None) -> int:
    import loky

    require(jobs is None or 0 <= jobs <= 1024, f"jobs must be from 0 to 1024, not {jobs}")
    return int(loky.cpu_count() if jobs is None else max(jobs, 1))


def pack(thing: object) -> bytes:
    import cloudpickle

    try:
        return bytes(cloudpickle.dumps(thing))
    except (pickle.PicklingError, TypeError) as error:
        raise SepwerError(f"cannot send a plug-in to a worker ({error}): use load()") from None


@dataclass
class _Job:
    task: bytes
    fatal: dict[str, str] = field(default_factory=dict)  # a guard -> why it is not entered again
    deaths: list[str | None] = field(default_factory=list)  # the guard that each happened in


class Worker:
    """One process, which is started again if it dies. Work and tasks come packed."""

    def __init__(self, work: bytes, *, threads: int) -> None:
        self._work, self._threads = work, threads
        self.job: _Job | None = None
        self._start()

    def _start(self) -> None:
        from loky.backend import get_context

        # Unlike multiprocessing's, these processes do not run the user's script again.
        context = get_context("loky")
        self.pipe, theirs = context.Pipe()
        threads = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS"), str(self._threads))
        self._process = context.Process(
            target=_serve, args=(theirs, os.getpid()), env=_ENVIRONMENT | threads
        )
        self._process.start()
        theirs.close()
        self._guard: str | None = None
        self.deadline = math.inf
        self._knows_work = False

    def run(self, task: bytes) -> Any:
        self.submit(_Job(task))
        while True:
            for _ in _due([self]):
                for result in self.receive():
                    return result

    def submit(self, job: _Job) -> None:
        self.job = job
        message = (None if self._knows_work else self._work, job.task, job.fatal)
        with contextlib.suppress(OSError):  # it has died, which `receive` will find
            self.pipe.send(message)

    def receive(self) -> Iterator[Any]:
        """Its next message, once it is due: the result, if it is that."""
        try:
            if self.deadline <= time.monotonic() and not self.pipe.poll():
                return self._restart(is_stuck=True)
            kind, content = self.pipe.recv()
        except (EOFError, OSError):
            return self._restart(is_stuck=False)
        self._knows_work |= kind != "error"
        if kind == "guard":
            self._guard, seconds = content
            self.deadline = time.monotonic() + (seconds or math.inf) + _GRACE
        elif kind == "error":
            raise content
        else:
            self.job = None
            yield content

    def _restart(self, *, is_stuck: bool) -> None:
        job, guard = self.job, self._guard
        assert job
        self.stop()
        job.deaths.append(guard)
        require(
            job.deaths.count(None) < 2,
            f"a worker died twice (exit code {self._process.exitcode}): if memory ran out, "
            "use fewer jobs. Finished work is stored",
        )
        if guard and is_stuck:
            job.fatal[guard] = _STUCK
        elif guard and job.deaths.count(guard) > 1:
            job.fatal[guard] = "it killed its process, twice"
        self._start()
        self.submit(job)

    def stop(self) -> None:
        import psutil

        self.pipe.close()
        self._process.join(0 if self.job else 5)  # an idle one exits by itself, flushing its files
        if self._process.is_alive():
            with contextlib.suppress(psutil.NoSuchProcess):
                psutil.Process(self._process.pid).kill()
        self._process.join()


def _serve(pipe: Connection, parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent stops us
    threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()
    collect_seldom()

    @contextlib.contextmanager
    def guard(name: str, seconds: float | None) -> Iterator[None]:
        if name in fatal:
            raise (HangError if fatal[name] == _STUCK else SepwerError)(fatal[name])
        pipe.send(("guard", (name, seconds)))
        try:
            yield
        finally:
            pipe.send(("guard", (None, None)))

    with contextlib.suppress(EOFError, ConnectionError):
        while True:
            packed_work, task, fatal = pipe.recv()
            try:
                if packed_work:
                    work = pickle.loads(packed_work)
                pipe.send(("result", work(pickle.loads(task), guard)))
            except (SepwerError, OSError) as error:
                pipe.send(("error", error))
            except Exception:
                pipe.send(("error", RuntimeError(f"in a worker:\n{traceback.format_exc()}")))
            gc.collect()
            gc.freeze()  # what is left is libraries and models: never look through them again


def _exit_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)
