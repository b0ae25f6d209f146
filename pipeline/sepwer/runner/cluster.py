"""Tasks on a Dask cluster that shares this machine's files.

Each Dask worker hands its tasks to one of sepwer's worker processes. So a cluster has the threads,
the single model load and the handling of crashes that a local run has, and gives its numbers.
"""

import logging
import multiprocessing
import os
import pickle
import sys
import threading
import uuid
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from sepwer.digest import code_digest, library_versions
from sepwer.errors import SepwerError, explain, require
from sepwer.paths import cache_home
from sepwer.runner.workers import Guard, Result, Task, Worker, pack
from sepwer.store import Store

_ADVICE = "Finished work is stored: run the command again to resume"
_CONNECT_SECONDS = 10
_IDLE_SECONDS = 120  # after which a worker lets go of the models of a run that was killed


def on_cluster(
    work: Callable[[Task, Guard], Result], tasks: Sequence[Task], *, scheduler: Any, store: Store
) -> Iterator[tuple[int, Result]]:
    """Each task's index and result, as they finish. `scheduler` is an address or a cluster."""
    require(find_spec("distributed"), "a scheduler needs Dask: install sepwer's extra, [dask]")
    import distributed

    try:
        client = distributed.Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SepwerError(f"cannot reach the scheduler {scheduler}: {explain(error)}") from None
    run = uuid.uuid4().hex * 2
    store.put("scenes", run, "a mark that shows workers this store")
    packed = pack(_Elsewhere(pack(work), store, run))
    with client:
        if not client.nthreads():
            print(f"Waiting for workers to join {scheduler}.", file=sys.stderr)
        futures = client.map(_run, list(map(pack, tasks)), pure=False, run=run, work=packed)
        indices = {future.key: index for index, future in enumerate(futures)}
        try:
            for future in distributed.as_completed(futures, loop=client.loop):
                yield indices[future.key], future.result()
                future.release()
        except distributed.KilledWorker:
            raise SepwerError(f"one scene keeps killing Dask workers. {_ADVICE}") from None
        except (CancelledError, distributed.comm.CommClosedError):
            with distributed.utils.silence_logging_cmgr(logging.CRITICAL):
                client.close()  # it logs a traceback as it gives up reconnecting
            raise SepwerError(f"the scheduler {scheduler} has gone. {_ADVICE}") from None
        finally:
            if client.status == "running":
                client.run(_finish, run, on_error="ignore")


@dataclass(frozen=True)
class _Elsewhere:
    """Unpickles as the work, once it has made the process like this one and checked that it is."""

    work: bytes
    store: Store
    run: str

    def __reduce__(self) -> tuple[Any, ...]:
        return _arrive, (vars(self), Path.cwd(), sys.path, cache_home().absolute(), _software())


def _arrive(
    sent: dict[str, Any], folder: Path, imports: list[str], home: Path, software: dict[str, str]
) -> Any:
    # Results are stored under the sender's versions, so other code would poison the store.
    differing = [name for name, version in _software().items() if software.get(name) != version]
    require(not differing, f"a Dask worker has another version of {', '.join(differing)}")
    require(
        sent["store"].get("scenes", sent["run"]),
        f"a Dask worker cannot see the store {sent['store'].root}: put --cache on a shared disk",
    )
    require(folder.is_dir(), f"a Dask worker cannot see {folder}: run from a shared disk")
    os.chdir(folder)
    sys.path[:0] = [entry for entry in imports if entry not in sys.path]
    os.environ["SEPWER_HOME"] = str(home)
    return pickle.loads(sent["work"])


def _software() -> dict[str, str]:
    return library_versions() | {"sepwer": code_digest(".")}


@dataclass
class _Host:
    """One run's process on one Dask worker. It is stopped once it has been idle for a while."""

    patience: float = _IDLE_SECONDS
    _lock: threading.Lock = field(default_factory=threading.Lock)
    _worker: Worker | None = None
    _timer: threading.Timer | None = None

    def run(self, work: bytes, task: bytes, *, threads: int) -> Any:
        with self._lock:
            if self._timer:
                self._timer.cancel()
            # Dask's workers are daemons, which may have no children. Ours never outlive a parent.
            multiprocessing.current_process().daemon = False
            self._worker = self._worker or Worker(work, threads=threads)
            try:
                return self._worker.run(task)
            finally:
                self.stop_when_idle()

    def stop_when_idle(self) -> None:
        self._timer = threading.Timer(self.patience, self._stop)
        self._timer.daemon = True
        self._timer.start()

    def _stop(self) -> None:
        with self._lock:
            if self._worker:
                self._worker.stop()
            self._worker = None


_hosts: dict[str, _Host] = {}


def _run(task: bytes, *, run: str, work: bytes) -> Any:
    from distributed import get_worker

    return _hosts.setdefault(run, _Host()).run(work, task, threads=get_worker().state.nthreads)


def _finish(run: str) -> None:
    if host := _hosts.get(run):
        host.patience = 0
        host.stop_when_idle()
