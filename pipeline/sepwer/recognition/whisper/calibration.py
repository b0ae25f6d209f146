"""Choosing, once for a checkpoint, the positions and the precision that keep its words."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from sepwer.audio import fit_length, read_mono
from sepwer.paths import EMBEDDED
from sepwer.progress import with_progress
from sepwer.recognition.listening import levelled
from sepwer.recognition.whisper.engine import Engine
from sepwer.recognition.whisper.padding import POSITION_SAMPLES, Padding, group_padding
from sepwer.types import SAMPLE_RATE, Array

# The most that a token may diverge from the full window in float32, in nats on average: with each
# number of groups, and then with 16 bits too. The last step, to the full window, is the dearest.
MOST_BY_COUNT = {64: 0.0005, 128: 0.0005, 256: 0.0005, 512: 0.001}
MOST_IN_ALL = 0.0015
_TOKENS = 40
_SPEECH = 100  # positions that hold a short clip, or still echo it

Reference = tuple[Array, list[int], Tensor]  # a clip, its tokens and their log-probabilities


def calibrate(
    load: Callable[[Padding, str], Engine], *, window: int, cheap: str, name: str
) -> dict[str, Any]:
    """The fewest groups that pass the check, and the `cheap` precision if it then passes too."""
    exact = load(Padding(window, []), "float32")
    short, hard = _clips(window)
    products, references = np.zeros((window, window)), list[Reference]()
    unit = f"clips to calibrate {name} on (done once)"
    for step, clip in enumerate(with_progress(short + hard, total=len(short + hard), unit=unit)):
        if step < len(short):
            products += _inner_products(exact, clip)
        else:
            tokens = exact([clip], [_TOKENS])[0]
            references.append((clip, tokens, exact.log_probabilities(clip, tokens)))
    norms = products.diagonal()
    distances = np.sqrt(np.maximum(norms[:, None] + norms - (products + products.T), 0))

    def passes(engine: Engine, most: float) -> bool:
        return _divergence(engine, references) <= most

    padding, unit = exact.padding, "numbers of positions to try, at most"
    trials = zip(group_padding(distances, (*MOST_BY_COUNT,)), MOST_BY_COUNT.values(), strict=True)
    for candidate, most in with_progress(trials, total=len(MOST_BY_COUNT), unit=unit):
        if passes(replace(exact, padding=candidate), most):
            padding = candidate
            break
    is_cheap = cheap != "float32" and passes(load(padding, cheap), MOST_IN_ALL)
    return {"groups": padding.groups, "precision": cheap if is_cheap else "float32"}


def _clips(window: int) -> tuple[list[Array], list[Array]]:
    """Short clips to describe the padding by, and others, with a second talker, to check on.

    Whisper is too sure of clean speech for small errors to show there.
    """
    files = sorted(EMBEDDED.rglob("*.flac"))
    speech = [levelled(read_mono(file, sample_rate=SAMPLE_RATE)) for file in files]
    short = [levelled(clip[:SAMPLE_RATE]) for clip in speech[::8]]
    pairs = ((speech[index], speech[(index + 9) % len(speech)]) for index in (1, 7, 13, 19))
    hard = [levelled(near + 0.4 * fit_length(far, len(near))) for near, far in pairs]
    return short, [clip[: window * POSITION_SAMPLES // 2] for clip in hard]


@torch.inference_mode()
def _inner_products(exact: Engine, clip: Array) -> Array:
    """Between positions, each described by its keys and values in every layer and its output."""
    total = np.zeros((exact.padding.window,) * 2)

    def add(part: Tensor) -> None:
        centred = part[0].flatten(1) - part[0, _SPEECH:].flatten(1).mean(dim=0)
        scaled = centred / (centred[_SPEECH:].square().mean().sqrt() + 1e-20)
        total[:] += (scaled @ scaled.T).cpu().numpy()

    add(exact.encoder([clip], [exact.padding.kept(len(clip))], observe=add)[0])
    return total


def _divergence(engine: Engine, references: list[Reference]) -> float:
    """Kullback and Leibler's, of the next token after each of the references' own."""
    terms = []
    for clip, tokens, exact in references:
        gaps = exact - engine.log_probabilities(clip, tokens)
        terms.append(torch.where(exact.isinf(), 0, exact.exp() * gaps).sum(dim=1))  # inf: banned
    return float(torch.cat(terms).mean())
