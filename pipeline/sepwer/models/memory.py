"""How much memory this process may use: less than the machine's in a container or a batch job."""

import os
from collections.abc import Iterator
from pathlib import Path

WORKER_BYTES = 0.5e9  # a worker's libraries and scene, without any model
_GROUPS, _MEMBERSHIP = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


def usable_memory() -> float:
    import psutil

    return float(min(psutil.virtual_memory().total, *_group_limits(), *_slurm_limits(), 2**62))


def workers_that_fit() -> int:
    """They may take half of it. The rest is for models."""
    return max(1, int(usable_memory() / 2 / WORKER_BYTES))


def _group_limits() -> Iterator[int]:
    """Of Linux's control groups, in both versions. A limit may be on any group above ours."""
    for line in _MEMBERSHIP.read_text().splitlines() if _MEMBERSHIP.exists() else ():
        _, controllers, name = line.split(":", 2)
        if controllers and "memory" not in controllers.split(","):
            continue
        file, group = (
            "memory.limit_in_bytes" if controllers else "memory.max",
            Path(name.lstrip("/")),
        )
        for each in (group, *group.parents):
            path = _GROUPS / controllers / each / file
            if os.access(path, os.R_OK) and (limit := path.read_text().strip()).isdigit():
                yield int(limit)


def _slurm_limits() -> Iterator[int]:
    """A site may enforce these without control groups. They are in MiB, and 0 means all."""
    names = ("SLURM_MEM_PER_NODE", "SLURM_MEM_PER_CPU", "SLURM_CPUS_ON_NODE")
    node, each, cpus = (int(v) if (v := os.environ.get(n, "")).isdigit() else 0 for n in names)
    return (2**20 * limit for limit in (node, each * cpus) if limit)
