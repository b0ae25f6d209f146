"""A model's files of weights, and the tensors in them."""

import hashlib
import pickle
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from sepwer.digest import digest
from sepwer.errors import SepwerError, require

_SHARD = r"-\d+-of-(\d+)"
_FORMS = [  # in the order that transformers prefers them
    rf"{stem}{shard}\.{suffix}"
    for stem, suffix in (("model", "safetensors"), ("pytorch_model", "bin"))
    for shard in ("", _SHARD)
]
_OUTPUT_LAYERS = ("proj_out.weight", "lm_head.weight")


def weight_names(names: Iterable[str], *, model: str) -> list[str]:
    """Of these file names, the one set of weights to use."""
    names = sorted(names)
    for form in _FORMS:
        if found := [match for name in names if (match := re.fullmatch(form, name))]:
            total = int(found[0][1]) if found[0].groups() else 1
            require(
                len(found) == total,
                f"model {model!r} is incomplete: it has {len(found)} of its {total} shards of "
                f"weights ({', '.join(match[0] for match in found[:3])})",
            )
            return [match[0] for match in found]
    raise SepwerError(f"model {model!r} holds no weights (model.safetensors or pytorch_model.bin)")


def weight_files(folder: Path, *, model: str) -> list[Path]:
    names = (path.name for path in folder.iterdir() if path.is_file())
    return [folder / name for name in weight_names(names, model=model)]


def read_weights(files: Sequence[Path]) -> dict[str, Any]:
    """What the files hold. Nothing in them is executed."""
    import safetensors.torch
    import torch

    content: dict[str, Any] = {}
    for file in files:
        try:
            if file.suffix == ".safetensors":
                content |= safetensors.torch.load_file(file)
            else:
                content |= torch.load(file, map_location="cpu", weights_only=True, mmap=True)
        except (safetensors.SafetensorError, pickle.UnpicklingError, RuntimeError, EOFError):
            raise SepwerError(f"{file}: not a file of model weights, or cut short") from None
    return content


def tensors_digest(tensors: Mapping[str, Any]) -> str:
    """A hash of their names and values, whatever file format and number type they were saved in."""
    hashes = {
        name: (list(tensor.shape), hashlib.sha256(tensor.float().contiguous().numpy()).hexdigest())
        for name, tensor in tensors.items()
    }
    # A .bin file repeats an output layer that is tied to the embedding; safetensors leaves it out.
    for name in _OUTPUT_LAYERS:
        if list(hashes.values()).count(hashes.get(name)) > 1:  # type: ignore[arg-type]
            del hashes[name]
    return digest(hashes)
