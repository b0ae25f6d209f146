"""Any method's way to a meeting's turns, and a clip for each."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sepwer.errors import SepwerError, SepwerWarning, require
from sepwer.mixtures.spool import Spool
from sepwer.plugins import parse_method
from sepwer.plugins.methods import Method, as_method
from sepwer.progress import progress_bar
from sepwer.recognition.speech import find_speech
from sepwer.separation.channels import sound_channels
from sepwer.separation.checks import check_count
from sepwer.types import MAX_TALKERS, SAMPLE_RATE, Array, Segment

Turns = tuple[Sequence[Segment], list[Array]]


@dataclass(frozen=True)
class Separation:
    method: Method
    diarization: Sequence[Segment] | None
    talkers: int | None

    @classmethod
    def chosen(
        cls, method: Any, *, diarization: Sequence[Segment] | None, talkers: int | None
    ) -> "Separation":
        """From a user's options, if they go together."""
        if method is None:
            method = "best" if diarization is None else "gss"
        name = method if isinstance(method, str) else "the method"
        adapted = as_method(parse_method(method) if isinstance(method, str) else method)
        require(not adapted.is_oracle, f"{name} needs references: use it in a run")
        if talkers is not None:
            check_count("--talkers", talkers, highest=MAX_TALKERS)
        if diarization is None:
            require(
                not adapted.is_guided, f"{name} needs to know who speaks when: add --diarization"
            )
            require(talkers or adapted.finds_turns, f"{name} cannot count talkers: add --talkers")
        else:
            count = len({turn.speaker for turn in diarization})
            require(adapted.is_guided, f"{name} is blind: leave out --diarization, or use gss")
            require(
                talkers in (None, count), f"--talkers is {talkers}, but the diarization has {count}"
            )
        return cls(adapted, diarization, talkers)

    @property
    def works_in_blocks(self) -> bool:
        """As sepwer's own methods for meetings do. Others are given the whole recording at once."""
        method = self.method
        is_own = method.is_built_in and len(method.steps) == 1
        return is_own and (method.is_guided or method.finds_turns)

    def __call__(self, recording: Spool, *, cores: int, seed: int) -> Turns:
        sound = sound_channels(recording, sample_rate=SAMPLE_RATE)  # type: ignore[arg-type]
        if sound.note:
            warnings.warn(sound.note, SepwerWarning, stacklevel=2)
        recording, rng = recording.of_channels(sound.kept), np.random.default_rng(seed)
        if self.works_in_blocks and len(sound.kept) == 1:
            return self._unseparated(recording)
        try:
            if self.works_in_blocks:
                turns, clips = self._in_blocks(recording, cores, rng)
            else:
                turns, clips = self._at_once(recording[:, :], rng)
        except SepwerError as error:
            raise SepwerError(f"{error}: {sound.note}" if sound.note else str(error)) from None
        return (_numbered(turns) if self.diarization is None else turns), clips

    def _unseparated(self, recording: Spool) -> Turns:
        result = (
            "all words go to one talker, unless --diarization tells the talkers apart"
            if self.diarization is None
            else "the turns are cut out as they are"
        )
        warnings.warn(f"with one microphone nothing is separated: {result}", SepwerWarning, 2)
        if self.diarization is None:
            turns, clips = _stretches(recording[:, :])
            return _numbered(turns), clips
        spans = (
            (round(turn.start * SAMPLE_RATE), round(turn.end * SAMPLE_RATE))
            for turn in self.diarization
        )
        return self.diarization, [recording[0, start:end] for start, end in spans]

    def _in_blocks(self, recording: Spool, cores: int, rng: np.random.Generator) -> Turns:
        (method,) = self.method.load()
        with progress_bar(total=100, unit="separated") as show:
            options = {
                "sample_rate": SAMPLE_RATE,
                "rng": rng,
                "threads": cores,
                "progress": lambda share: show(100 * share),
            }
            if self.diarization is not None:
                return self.diarization, method.from_turns(recording, self.diarization, **options)
            turns, clips = method.find_turns(recording, n_sources=self.talkers, **options)
            return turns, clips

    def _at_once(self, audio: Array, rng: np.random.Generator) -> Turns:
        method, talkers = self.method, self.talkers
        if method.is_guided or method.finds_turns:
            method.check(mics=len(audio), n_sources=1)
            return method.by_turn(
                audio, self.diarization, sample_rate=SAMPLE_RATE, n_sources=talkers, rng=rng
            )
        assert talkers
        method.check(mics=len(audio), n_sources=talkers)
        return _stretches(method(audio, sample_rate=SAMPLE_RATE, n_sources=talkers, rng=rng))


def _stretches(streams: Array) -> Turns:
    """Each stream is a talker, whose turns are its stretches of speech."""
    turns, clips = [], []
    for number, stream in enumerate(streams):
        for start, end in find_speech(stream):
            turns.append(
                Segment(speaker=str(number), start=start / SAMPLE_RATE, end=end / SAMPLE_RATE)
            )
            clips.append(stream[start:end])
    return turns, clips


def _numbered(turns: Sequence[Segment]) -> list[Segment]:
    """With the talkers named in the order in which they first speak."""
    order = dict.fromkeys(turn.speaker for turn in sorted(turns, key=lambda turn: turn.start))
    names = {speaker: f"talker{number}" for number, speaker in enumerate(order, 1)}
    return [replace(turn, speaker=names[turn.speaker]) for turn in turns]
