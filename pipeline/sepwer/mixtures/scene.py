"""A scene whose mixture is already in files."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from sepwer.annotations import joined_turns
from sepwer.audio import fit_length, inspect_audio, read_audio, read_utterance
from sepwer.mixtures.channels import read_channels
from sepwer.mixtures.spans import Span, span_in
from sepwer.points import point_label
from sepwer.simulation.timing import overlap_share
from sepwer.types import SAMPLE_RATE, Array, Fact, Mixture, Segment, Utterance, one_turn_each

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
    segments: tuple[Segment, ...] = ()  # a meeting's turns
    diarization: tuple[Segment, ...] | None = None  # the user's
    clean: Files = None  # in a meeting, each talker's track; like `reverberant`, cut at the turns
    label: str = ""  # the manifest's `group`
    factors: Mapping[str, Fact] = field(default_factory=dict, compare=False)
    sample_rate: int = SAMPLE_RATE
    known: tuple[tuple[str, float], ...] = ()

    @property
    def talkers(self) -> int:
        return len(self.utterances)

    @property
    def takes_turns(self) -> bool:
        return bool(self.segments)

    @property
    def has_images(self) -> bool:
        return self.images is not None

    @property
    def channels(self) -> Sequence[Path]:
        return self.path, *self.more_channels

    def files(self) -> list[Path]:
        clean = self.clean or [utterance.path for utterance in self.utterances if utterance.path]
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
        if self.takes_turns:
            return self._meeting(observed, rate)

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
            diarization=self.diarization,
            images=stack(images) if images else None,
            reverberant=stack(mono(self.reverberant)) if self.reverberant else None,
            early=stack(mono(self.early)) if self.early else None,
            dry=stack(mono(self.references)) if self.references else None,
            clean=clean or None,
        )

    def _meeting(self, observed: Array, rate: int) -> Mixture:
        # A talker who is listed twice at once must not be heard twice.
        joined = joined_turns(self.segments)
        own = None if len(joined) == len(self.segments) else joined
        tracks = {"clean": self.clean, "reverberant": self.reverberant}
        overlap = overlap_share([t.start for t in joined], [t.end - t.start for t in joined])
        return Mixture(
            observed=observed,
            sample_rate=rate,
            n_sources=self.talkers,
            segments=self.segments,
            takes_turns=True,
            diarization=self.diarization or own,
            by_turn={name: self._clips(files, rate) for name, files in tracks.items() if files},
            facts={} if "overlap" in dict(self.known) else {"overlap": round(overlap, 3)},
        )

    def _clips(self, tracks: Sequence[Path], rate: int) -> list[Array]:
        """Each turn, from its talker's track. One track is held at a time."""
        clips = {}
        for talker, path in zip(self.utterances, tracks, strict=True):
            track = read_audio(path, sample_rate=rate, span=self.span_in(path))[0][0]
            for turn in self.segments:
                if turn.speaker == talker.speaker:
                    start, end = round(turn.start * rate), round(turn.end * rate)
                    clips[turn] = fit_length(track[start:], end - start)
        return [clips[turn] for turn in self.segments]
