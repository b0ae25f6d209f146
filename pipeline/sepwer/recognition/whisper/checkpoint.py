"""Finding a Whisper checkpoint, and reading it under openai-whisper's tensor names."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sepwer.digest import digest
from sepwer.errors import SepwerError, require
from sepwer.models.folder import find_folder, read_settings
from sepwer.models.hub import fetch_model
from sepwer.models.weights import read_weights, weight_files

_SIZES = [size + end for size in ("tiny", "base", "small", "medium") for end in ("", ".en")]
_SIZES += ["large-v1", "large-v2", "large-v3", "large-v3-turbo", "large", "turbo"]
# openai-whisper's aliases. On Hugging Face, "whisper-large" is the first version.
_REPOSITORIES = {"large": "large-v3", "large-v1": "large", "turbo": "large-v3-turbo"}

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
    name: str
    folder: Path | None  # None for a .pt file, which has no settings beside it
    files: tuple[Path, ...]
    dimensions: dict[str, int]
    digest: str  # of the weights' bytes

    def settings(self, file: str) -> dict[str, Any]:
        return read_settings(self.folder / file) if self.folder else {}

    def tensors(self) -> dict[str, Any]:
        """In the number type of the file. `proj_out.weight` is there if it is not the embedding."""
        content = read_weights(self.files)
        tensors = content.get("model_state_dict") or {_rename(n): t for n, t in content.items()}
        output, embedding = tensors.get("proj_out.weight"), "decoder.token_embedding.weight"
        if output is not None and tensors.setdefault(embedding, output).equal(output):
            del tensors["proj_out.weight"]
        return dict(tensors)


def find_checkpoint(model: str) -> Checkpoint:
    """A Whisper size, a Hugging Face repository, a transformers folder or an openai .pt file."""
    path = Path(model).expanduser().absolute()
    if model in _SIZES:
        path = fetch_model(f"openai/whisper-{_REPOSITORIES.get(model, model)}")
    elif "/" in model and not path.is_file() and path.suffix != ".pt":
        path = find_folder(model)
    require(path.exists(), f"model {model!r} is no checkpoint and none of {', '.join(_SIZES)}")
    try:
        if path.is_file():
            folder, files, dimensions = None, [path], dict(read_weights([path])["dims"])
        else:
            config = read_settings(path / "config.json")
            dimensions = {ours: config[theirs] for ours, theirs in _DIMENSIONS.items()}
            activation = config.get("activation_function", "gelu")
            require(activation == "gelu", f"model {model!r} has {activation} for Whisper's gelu")
            folder, files = path, weight_files(path, model=model)
    except (KeyError, TypeError):
        raise SepwerError(f"model {model!r} is not a Whisper checkpoint") from None
    return Checkpoint(model, folder, tuple(files), dimensions, digest(files, dimensions)[:16])


def _rename(name: str) -> str:
    for theirs, ours in _TENSOR_NAMES.items():
        name = name.replace(theirs, ours)
    return name
