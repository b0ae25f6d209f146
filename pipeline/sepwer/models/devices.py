"""Where a recogniser runs, and how much of it fits there."""

import ctypes
import dataclasses
import os
import pickle
import re
import subprocess
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sepwer.errors import SepwerWarning, require

_OVERHEAD = 1e9  # bytes: a worker's libraries and scene, or on a GPU its CUDA context
_GPU_SHARE = 0.8  # the rest is for the desktop and the allocator's slack
_TRIAL = """import numpy, pickle, sys
pickle.load(sys.stdin.buffer).load()([numpy.sin(numpy.arange(16000, dtype="float32"))])"""


def check_device(device: str) -> None:
    require(
        re.fullmatch(r"auto|cpu|cuda(:\d{1,4})?", device),
        f"device must be auto, cpu, cuda or cuda:N, not {device!r}",
    )


def choose_device(recognizer: Any) -> str:
    """Its `device`; for "auto", the first GPU if the recogniser works there, else the CPU."""
    if recognizer.device != "auto":
        return str(recognizer.device)
    if not memory("cuda"):
        return "cpu"
    # Libraries of the wrong CUDA version show only when used, and may abort the process.
    trial = subprocess.run(
        [sys.executable, "-P", "-c", _TRIAL],
        input=pickle.dumps(dataclasses.replace(recognizer, device="cuda")),
        capture_output=True,
    )
    if trial.returncode == 0:
        return "cuda"
    reason = trial.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    message = f"{recognizer.name} runs on the CPU, since it fails on the GPU: {reason}"
    warnings.warn(message, SepwerWarning, stacklevel=1)
    return "cpu"


def require_device(device: str) -> None:
    require(memory(device), f"there is no device {device} here: use --device cpu")


def memory(device: str) -> float:
    """Bytes that workers may share; 0 for a GPU that is not there."""
    if device == "cpu":
        import psutil

        return float(psutil.virtual_memory().total)
    # The driver itself, since CTranslate2 does not tell, and PyTorch may be built without CUDA.
    try:
        driver = ctypes.CDLL("nvcuda.dll" if os.name == "nt" else "libcuda.so.1")
    except OSError:
        return 0
    handle, total = ctypes.c_int(), ctypes.c_size_t()
    failed = (
        driver.cuInit(0)
        or driver.cuDeviceGet(ctypes.byref(handle), int(device.partition(":")[2] or 0))
        or driver.cuDeviceTotalMem_v2(ctypes.byref(total), handle)
    )
    return 0 if failed else _GPU_SHARE * total.value


def copies_that_fit(weights: Sequence[Path], device: str) -> int:
    return max(1, int(memory(device) / _footprint(weights)))


def spare_memory(weights: Sequence[Path], device: str) -> float:
    """Bytes left for each copy's batch, when every core that can have a copy does."""
    copies = min(copies_that_fit(weights, device), os.cpu_count() or 1)
    return memory(device) / copies - _footprint(weights)


def _footprint(weights: Sequence[Path]) -> float:
    """Half-precision files double as they load, and one clip needs room too."""
    return _OVERHEAD + 3 * sum(file.stat().st_size for file in weights)
