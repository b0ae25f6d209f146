"""Where a model runs, in which precision, and how many copies of it fit there."""

import re
import warnings
from collections.abc import Sequence
from pathlib import Path

from sepwer.digest import library_version
from sepwer.errors import SepwerError, SepwerWarning, explain, require
from sepwer.models.memory import WORKER_BYTES, usable_memory, workers_that_fit


def check_device(device: str) -> None:
    require(
        re.fullmatch(r"auto|cpu|cuda(:\d{1,4})?", device),
        f"device must be auto, cpu, cuda or cuda:N, not {device!r}",
    )


def choose_device(device: str) -> str:
    """For "auto", the first GPU if PyTorch can compute on it, and otherwise the CPU."""
    if device != "auto":
        return device
    if library_version("torch").endswith("+cpu"):  # which spares a rerun the import
        return "cpu"
    import torch

    if not torch.cuda.is_available():
        return "cpu"
    try:
        require_device("cuda")
    except SepwerError as error:
        warnings.warn(f"recognition runs on the CPU: {error}", SepwerWarning, stacklevel=1)
        return "cpu"
    return "cuda"


def has_device(device: str) -> bool:
    import torch

    return device == "cpu" or int(device.partition(":")[2] or 0) < torch.cuda.device_count()


def require_device(device: str) -> None:
    import torch

    require(has_device(device), f"there is no device {device} here: use --device cpu")
    try:  # a GPU that is too old for this build of PyTorch shows only when it is used
        torch.ones(1, device=device).add(1).item()
    except RuntimeError as error:
        raise SepwerError(f"PyTorch fails on {device} ({explain(error)})") from None


def cheapest_precision(device: str) -> str:
    """The 16-bit type that the device multiplies natively, or float32."""
    if device != "cpu":
        return "float16"
    from llvmlite import binding

    return "bfloat16" if binding.get_host_cpu_features().get("avx512bf16") else "float32"


def release_memory(device: str) -> None:
    """Give back what PyTorch keeps on a GPU for later."""
    if device != "cpu":
        import torch

        torch.cuda.empty_cache()


def free_gpu_memory(device: str) -> int:
    import torch

    release_memory(device)
    return torch.cuda.mem_get_info(torch.device(device).index or 0)[0]


def copies_that_fit(weights: Sequence[Path], device: str) -> int:
    """A GPU gets one copy, which then hears every worker's clips in large batches."""
    if device != "cpu":
        return 1
    import loky

    memory = usable_memory() - WORKER_BYTES * min(loky.cpu_count(), workers_that_fit())
    # Half-precision files double as they load, and a batch needs room too.
    return max(1, int(memory / (WORKER_BYTES + 3 * sum(file.stat().st_size for file in weights))))
