"""A scene's sources: whole utterances, and excerpts of music or noise to go with them."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from sepwer.audio import duration, fit_length, inspect_audio, read_utterance
from sepwer.errors import require
from sepwer.simulation.timing import staggered
from sepwer.types import SAMPLE_RATE, Array, Utterance

_FRAME_SECONDS = 0.01
_MARGIN_FRAMES = 8  # kept on each side of speech, for the weak sounds that begin and end words


def sentence(utterance: Utterance) -> str:
    """What is said, in a form that is the same for every speaker who says it."""
    return re.sub(r"\W", "", (utterance.text or "").casefold()) or utterance.id


def speech_span(signal: Array, *, sample_rate: int) -> tuple[float, float]:
    """The seconds between which a clean utterance has its speech."""
    from scipy.ndimage import median_filter

    size = round(_FRAME_SECONDS * sample_rate)
    frames = fit_length(signal, max(len(signal) // size, 1) * size).reshape(-1, size)
    decibels = median_filter(10 * np.log10(frames.var(axis=1, dtype=float) + 1e-20), 5)  # no clicks
    floor, loud = np.percentile(decibels, [5, 95])
    speech = np.flatnonzero(decibels >= np.clip(floor + 10, loud - 35, loud - 25))
    first = max(speech[0] - _MARGIN_FRAMES, 0)
    last = min(speech[-1] + 1 + _MARGIN_FRAMES, len(frames))
    return round(int(first) * _FRAME_SECONDS, 2), round(int(last) * _FRAME_SECONDS, 2)


def interferer(path: str | Path, language: str) -> Utterance:
    """A recording of music or noise, as a source without a transcript in a scene's language."""
    path = Path(path).expanduser()
    inspect_audio(path)
    return Utterance(
        id=path.name, speaker=path.stem, text=None, path=path.resolve(), language=language
    )


def read_sources(
    utterances: Sequence[Utterance],
    rng: np.random.Generator,
    *,
    sample_rate: int = SAMPLE_RATE,
    overlap: float | None = None,
) -> tuple[list[Array], list[int]]:
    """The sources, and the sample at which each starts.

    Speech is never cut. A source without a transcript is made as long as all the speech.
    """
    whole = [u for u in utterances if u.text is not None] or utterances
    signals = {u: read_utterance(u, sample_rate=sample_rate) for u in whole}
    starts = dict(zip(signals, staggered(list(map(len, signals.values())), overlap), strict=True))
    samples = max(starts[u] + len(signal) for u, signal in signals.items())
    sources = [
        signals[u] if u in signals else _excerpt(u, samples, sample_rate, rng) for u in utterances
    ]
    return sources, [starts.get(u, 0) for u in utterances]


def _excerpt(source: Utterance, samples: int, sample_rate: int, rng: np.random.Generator) -> Array:
    seconds = samples / sample_rate
    start = rng.random() * max(duration(source) - seconds, 0)
    part = replace(source, span=(start, start + seconds))
    excerpt = read_utterance(part, sample_rate=sample_rate)
    require(excerpt.any(), f"{source.path}: silent for {seconds:.0f} s from {start:.0f} s")
    return np.resize(excerpt, samples)
