"""Worker processes that outlive a crash in a user's code, and never outlive their parent."""

import contextlib
import gc
import os
import pickle
import signal
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar

from sepwer.errors import SepwerError, require
from sepwer.garbage import collect_seldom

Task = TypeVar("Task")
Result = TypeVar("Result")
Guard = Callable[[str], contextlib.AbstractContextManager[None]]
"""`with guard(name):` marks code that may kill its process. If it does so twice, the task is run
once more with that block raising `SepwerError` instead."""

_ENVIRONMENT = {
    # Threaded BLAS gains little on these sizes, and its sums depend on the number of threads.
    "OPENBLAS_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    "NUMBA_NUM_THREADS": "1",
    # Let glibc keep freed memory: mapping it afresh takes a quarter of recognition's time.
    "MALLOC_ARENA_MAX": "1",
    "MALLOC_MMAP_THRESHOLD_": str(2**27),
    "MALLOC_TRIM_THRESHOLD_": str(2**29),
}


def in_workers(
    work: Callable[[Task, Guard], Result],
    tasks: Sequence[Task],
    *,
    jobs: int | None,
    max_workers: int | None = None,
) -> Iterator[tuple[int, Result]]:
    """Each task's index and result, as they finish, on `jobs` cores (None: all; 0: right here)."""
    cores = count_cores(jobs)
    if jobs == 0:
        from threadpoolctl import threadpool_limits

        for index, task in enumerate(tasks):
            with threadpool_limits(1):
                result = work(task, lambda name: contextlib.nullcontext())
            yield index, result
        return

    packed = pack(work)
    count = min(cores, len(tasks), max_workers or cores)
    waiting = deque(_Job(index, pack(task)) for index, task in enumerate(tasks))
    workers = [Worker(packed, threads=cores // count) for _ in range(count)]
    try:
        while waiting or any(worker.job for worker in workers):
            for worker in workers:
                if waiting and not worker.job:
                    worker.submit(waiting.popleft())
            busy = {worker.pipe: worker for worker in workers if worker.job}
            for pipe in wait(list(busy)):
                yield from busy[pipe].receive()
    finally:
        for worker in workers:
            worker.pipe.close()  # so that they all wind down at once
        for worker in workers:
            worker.stop()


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
    index: int
    task: bytes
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
        self._knows_work = False

    def run(self, task: bytes) -> Any:
        self.submit(_Job(0, task))
        while True:
            for _, result in self.receive():
                return result

    def submit(self, job: _Job) -> None:
        self.job = job
        fatal = {name for name in job.deaths if job.deaths.count(name) > 1}
        message = (None if self._knows_work else self._work, job.task, fatal)
        with contextlib.suppress(OSError):  # it has died, which `receive` will find
            self.pipe.send(message)

    def receive(self) -> Iterator[tuple[int, Any]]:
        assert self.job
        try:
            kind, content = self.pipe.recv()
        except (EOFError, OSError):
            self.stop()
            self.job.deaths.append(self._guard)
            require(
                self.job.deaths.count(None) < 2,
                f"a worker died twice (exit code {self._process.exitcode}): if memory ran out, "
                "use fewer jobs. Finished work is stored",
            )
            self._start()
            self.submit(self.job)
            return
        self._knows_work |= kind != "error"
        if kind == "guard":
            self._guard = content
        elif kind == "error":
            raise content
        else:
            index, self.job = self.job.index, None
            yield index, content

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
    def guard(name: str) -> Iterator[None]:
        require(name not in fatal, "it killed its process, twice")
        pipe.send(("guard", name))
        try:
            yield
        finally:
            pipe.send(("guard", None))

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
