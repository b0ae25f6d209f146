"""Models on Hugging Face. The network is used only while files are missing."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from sepwer.errors import SepwerError, require

_WEIGHTS = ("model.safetensors", "model-*.safetensors", "pytorch_model*.bin")


def fetch_config(repository: str) -> Path:
    """The local folder, with config.json at least."""
    return _fetch(repository, [[]], lambda folder: True)


def fetch_model(repository: str, *, extras: Sequence[str] = (), needs: str = "*") -> Path:
    """The local folder, with one set of weights and the `extras`, one of which matches `needs`."""
    return _fetch(
        repository,
        [[*extras, weights] for weights in _WEIGHTS],
        lambda folder: _has_every_shard(folder) and any(folder.glob(needs)),
    )


def weight_files(folder: Path, *, model: str) -> list[Path]:
    files = _weights(folder)
    require(files, f"model {model!r} holds no weights ({', '.join(_WEIGHTS)})")
    return files


def _weights(folder: Path) -> list[Path]:
    return next(filter(None, (sorted(folder.glob(pattern)) for pattern in _WEIGHTS)), [])


def _has_every_shard(folder: Path) -> bool:
    files = _weights(folder)
    shards = re.search(r"-of-(\d+)", files[0].name) if files else None
    return len(files) == (int(shards[1]) if shards else 1)


def _fetch(repository: str, attempts: list[list[str]], is_whole: Callable[[Path], bool]) -> Path:
    from huggingface_hub import snapshot_download, try_to_load_from_cache

    try:
        config = try_to_load_from_cache(repository, "config.json")
        if isinstance(config, str) and is_whole(Path(config).parent):
            return Path(config).parent
        for patterns in attempts:
            folder = Path(snapshot_download(repository, allow_patterns=["config.json", *patterns]))
            if _has_every_shard(folder):
                break
    except Exception as error:  # the client passes on its HTTP library's errors, which vary
        reason = str(error).strip().partition("\n")[0]
        raise SepwerError(
            f"model {repository!r} is no folder, and cannot be fetched from Hugging Face: {reason}"
        ) from None
    return folder
