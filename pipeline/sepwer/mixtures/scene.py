"""A scene whose mixture is already in files."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from sepwer.audio import fit_length, inspect_audio, read_audio, read_utterance
from sepwer.mixtures.channels import read_channels
from sepwer.mixtures.spans import Span, span_in
from sepwer.points import point_label
from sepwer.types import SAMPLE_RATE, Array, Fact, Mixture, Utterance, one_turn_each

Files = tuple[Path, ...] | None


@dataclass(frozen=True, kw_only=True)
class RecordedScene:
    """A mixture in a file. An utterance's `path` is its clean audio, if there is any."""

    name: str
    draw: str
    seed: int
    path: Path
    more_channels: tuple[Path, ...] = ()  # where each microphone has a file, those after the first
    span: Span | None = None  # None: the whole recording
    mics: int
    utterances: tuple[Utterance, ...]
    references: Files = None
    images: Files = None
    reverberant: Files = None
    early: Files = None
    label: str = ""  # the manifest's `group`
    factors: Mapping[str, Fact] = field(default_factory=dict, compare=False)
    sample_rate: int = SAMPLE_RATE
    known: tuple[tuple[str, float], ...] = ()

    @property
    def talkers(self) -> int:
        return len(self.utterances)

    @property
    def takes_turns(self) -> bool:
        return False

    @property
    def has_images(self) -> bool:
        return self.images is not None

    @property
    def channels(self) -> Sequence[Path]:
        return self.path, *self.more_channels

    def files(self) -> list[Path]:
        clean = [utterance.path for utterance in self.utterances if utterance.path]
        groups = filter(None, (clean, self.references, self.images, self.reverberant, self.early))
        return [*self.channels, *(path for group in groups for path in group)]

    def point(self) -> dict[str, Fact]:
        # An export repeats its factors in `group`, for people to read.
        if self.factors and self.label.split() in ([], point_label(self.factors).split()):
            return dict(self.factors)
        return {**self.factors, "group": self.label}

    def facts(self) -> dict[str, Fact]:
        return {"mixing": "recorded", **dict(self.known)}

    def geometry(self) -> dict[str, Any] | None:
        return None

    def span_in(self, path: Path) -> Span | None:
        """What belongs to this scene of a file that is lined up with its mixture."""
        return self.span and span_in(path, self.span, whole=inspect_audio(self.path).seconds)

    def render(self) -> Mixture:
        observed, rate = read_channels(self.channels, sample_rate=self.sample_rate, span=self.span)

        def stack(signals: Iterable[Array]) -> Array:
            return np.stack([fit_length(signal, observed.shape[1]) for signal in signals])

        def read(path: Path) -> Array:
            return read_audio(path, sample_rate=rate, span=self.span_in(path))[0]

        def mono(paths: Iterable[Path]) -> list[Array]:
            return [read(path)[0] for path in paths]

        clean = [read_utterance(u, sample_rate=rate) for u in self.utterances if u.path]
        images = list(map(read, self.images or ()))
        return Mixture(
            observed=observed,
            sample_rate=rate,
            n_sources=self.talkers,
            segments=one_turn_each(self.utterances, [(0, observed.shape[1] / rate)] * self.talkers),
            images=stack(images) if images else None,
            reverberant=stack(mono(self.reverberant)) if self.reverberant else None,
            early=stack(mono(self.early)) if self.early else None,
            dry=stack(mono(self.references)) if self.references else None,
            clean=clean or None,
        )
