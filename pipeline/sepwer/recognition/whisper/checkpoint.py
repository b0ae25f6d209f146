"""Finding a Whisper checkpoint, and reading it under openai-whisper's tensor names."""

import json
import pickle
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sepwer.digest import digest
from sepwer.errors import SepwerError, require
from sepwer.models.hub import fetch_model, weight_files

_SIZES = [size + end for size in ("tiny", "base", "small", "medium") for end in ("", ".en")]
_SIZES += ["large-v1", "large-v2", "large-v3", "large-v3-turbo", "large", "turbo"]
# openai-whisper's aliases. On Hugging Face, "whisper-large" is the first version.
_REPOSITORIES = {"large": "large-v3", "large-v1": "large", "turbo": "large-v3-turbo"}
_FIRST_MULTILINGUAL_VOCABULARY = 51865

_DIMENSIONS = {  # openai-whisper's name: transformers'
    "n_mels": "num_mel_bins",
    "n_vocab": "vocab_size",
    "n_audio_ctx": "max_source_positions",
    "n_audio_state": "d_model",
    "n_audio_head": "encoder_attention_heads",
    "n_audio_layer": "encoder_layers",
    "n_text_ctx": "max_target_positions",
    "n_text_state": "d_model",
    "n_text_head": "decoder_attention_heads",
    "n_text_layer": "decoder_layers",
}
_TENSOR_NAMES = {  # part of transformers' name: openai-whisper's, replaced in this order
    "model.": "",
    "layers": "blocks",
    "final_layer_norm": "mlp_ln",
    "attn_layer_norm": "attn_ln",
    "encoder.layer_norm": "encoder.ln_post",
    "layer_norm": "ln",
    "self_attn": "attn",
    "encoder_attn": "cross_attn",
    "q_proj": "query",
    "k_proj": "key",
    "v_proj": "value",
    "out_proj": "out",
    "fc1": "mlp.0",
    "fc2": "mlp.2",
    "embed_positions.weight": "positional_embedding",
    "embed_tokens": "token_embedding",
}


@dataclass(frozen=True)
class Checkpoint:
    files: tuple[Path, ...]
    dimensions: dict[str, int]
    digest: str  # of the weights' bytes

    @property
    def is_multilingual(self) -> bool:
        return self.dimensions["n_vocab"] >= _FIRST_MULTILINGUAL_VOCABULARY

    def tokenizer(self, language: str | None = None) -> Any:
        from whisper.tokenizer import get_tokenizer

        languages = 99 + max(0, self.dimensions["n_vocab"] - _FIRST_MULTILINGUAL_VOCABULARY)
        try:
            return get_tokenizer(self.is_multilingual, num_languages=languages, language=language)
        except ValueError:
            raise SepwerError(f"this Whisper model has no language {language!r}") from None

    def tensors(self) -> dict[str, Any]:
        tensors: dict[str, Any] = {}
        for file in self.files:
            content = _load(file)
            tensors |= content.get("model_state_dict") or {
                _rename(name): tensor for name, tensor in content.items() if "proj_out" not in name
            }
        return {name: tensor.float() for name, tensor in tensors.items()}


def find_checkpoint(model: str) -> Checkpoint:
    """A Whisper size, a Hugging Face repository, a transformers folder or an openai .pt file."""
    path = Path(model).expanduser()
    if model in _SIZES:
        path = fetch_model(f"openai/whisper-{_REPOSITORIES.get(model, model)}")
    elif not path.exists() and re.fullmatch(r"\w[\w.-]*/[\w.-]+", model) and path.suffix != ".pt":
        path = fetch_model(model)
    require(path.exists(), f"model {model!r} is no checkpoint and none of {', '.join(_SIZES)}")
    try:
        if path.is_file():
            files, dimensions = [path], dict(_load(path)["dims"])
        else:
            config = json.loads((path / "config.json").read_bytes())
            dimensions = {ours: config[theirs] for ours, theirs in _DIMENSIONS.items()}
            files = weight_files(path, model=model)
    except (KeyError, TypeError, FileNotFoundError, json.JSONDecodeError):
        raise SepwerError(f"model {model!r} is not a Whisper checkpoint") from None
    return Checkpoint(tuple(files), dimensions, digest(files, dimensions)[:16])


def _load(file: Path) -> dict[str, Any]:
    import safetensors.torch
    import torch

    try:
        if file.suffix == ".safetensors":
            return safetensors.torch.load_file(file)
        return dict(torch.load(file, map_location="cpu", weights_only=True, mmap=True))
    except (safetensors.SafetensorError, pickle.UnpicklingError, RuntimeError, EOFError):
        raise SepwerError(f"{file}: not a file of model weights") from None


def _rename(name: str) -> str:
    for theirs, ours in _TENSOR_NAMES.items():
        name = name.replace(theirs, ours)
    return name
