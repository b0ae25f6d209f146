"""Converting a Whisper checkpoint for CTranslate2, once."""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from sepwer.digest import digest, library_version
from sepwer.paths import cache_home
from sepwer.recognition.whisper.checkpoint import Checkpoint
from sepwer.types import Array


def converted(checkpoint: Checkpoint, precision: str) -> Path:
    """The converted model's folder. It appears whole, so runs may start together."""
    from filelock import FileLock

    key = digest(checkpoint.digest, Path(__file__), library_version("ctranslate2"))
    folder = cache_home() / "models" / f"{key[:16]}-{precision}"
    if folder.exists():
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            spec = _specification(checkpoint, precision)
            spec.validate()
            spec.optimize()
            with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".partial-") as scratch:
                (draft := Path(scratch, "model")).mkdir()
                spec.save(str(draft))
                draft.rename(folder)
    return folder


def quantize(weight: Array) -> tuple[Array, Array]:
    """int8 weights, and each row's scale, such that no two neighbours add up to more than 128.

    x86 CPUs without VNNI add two neighbouring products of a weight and an input (0-255) in 16 bits.
    CTranslate2's own scales let that sum saturate, which costs words on those CPUs alone.
    """
    rows = weight.reshape(len(weight), -1)
    pairs = rows[:, 1:] + rows[:, :-1]
    peak = np.maximum(np.abs(rows).max(axis=1), np.abs(pairs).max(axis=1))
    scale = 127 / np.where(peak > 0, peak, 127)
    return np.rint(rows * scale[:, None]).astype(np.int8).reshape(weight.shape), scale


def _specification(checkpoint: Checkpoint, precision: str) -> Any:
    """CTranslate2's own converter reads neither .pt files nor folders without a tokeniser."""
    from ctranslate2.specs import WhisperSpec

    weights: dict[str, Array] = {name: t.numpy() for name, t in checkpoint.tensors().items()}
    sizes = checkpoint.dimensions

    def assign(layer: Any, weight: Array) -> None:
        if precision == "int8":
            weight, layer.weight_scale = quantize(weight)
        layer.weight = weight

    def linear(layer: Any, *names: str) -> None:
        """Several layers with one input become one. Whisper's keys have no bias."""
        matrices = [weights[f"{name}.weight"] for name in names]
        assign(layer, np.concatenate(matrices))
        zeros = np.zeros(len(matrices[0]), np.float32)
        layer.bias = np.concatenate([weights.get(f"{name}.bias", zeros) for name in names])

    def norm(layer: Any, name: str) -> None:
        layer.gamma, layer.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]

    def attention(layer: Any, name: str, *groups: str) -> None:
        norm(layer.layer_norm, f"{name}_ln")
        for part, group in zip(layer.linear, groups, strict=True):
            linear(part, *(f"{name}.{role}" for role in group.split()))

    spec = WhisperSpec(
        sizes["n_audio_layer"], sizes["n_audio_head"], sizes["n_text_layer"], sizes["n_text_head"]
    )
    for side, stack in (("encoder", spec.encoder), ("decoder", spec.decoder)):
        stack.position_encodings.encodings = weights[f"{side}.positional_embedding"]
        for index, layer in enumerate(stack.layer):
            block = f"{side}.blocks.{index}"
            attention(layer.self_attention, f"{block}.attn", "query key value", "out")
            if side == "decoder":
                attention(layer.attention, f"{block}.cross_attn", "query", "key value", "out")
            norm(layer.ffn.layer_norm, f"{block}.mlp_ln")
            linear(layer.ffn.linear_0, f"{block}.mlp.0")
            linear(layer.ffn.linear_1, f"{block}.mlp.2")
    linear(spec.encoder.conv1, "encoder.conv1")
    linear(spec.encoder.conv2, "encoder.conv2")
    norm(spec.encoder.layer_norm, "encoder.ln_post")
    norm(spec.decoder.layer_norm, "decoder.ln")
    for layer in (spec.decoder.embeddings, spec.decoder.projection):
        assign(layer, weights["decoder.token_embedding.weight"])

    # Tokens go in and out as numbers, so only the special ones need their names.
    tokenizer = checkpoint.tokenizer()
    names = {number: name for name, number in tokenizer.special_tokens.items()}
    spec.register_vocabulary([names.get(n, str(n)) for n in range(sizes["n_vocab"])])
    # What openai-whisper suppresses: at the start, and throughout.
    spec.config.suppress_ids_begin = [*tokenizer.encode(" "), tokenizer.eot]
    controls = ("transcribe", "translate", "sot", "sot_prev", "sot_lm", "no_speech")
    suppressed = {*tokenizer.non_speech_tokens, *(getattr(tokenizer, name) for name in controls)}
    spec.config.suppress_ids = sorted(suppressed)
    return spec
