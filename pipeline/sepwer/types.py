"""The values and protocols that the stages exchange. Time is the last axis everywhere."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Fact = str | int | float | None

SAMPLE_RATE = 16_000
MAX_TALKERS = 8
MAX_MICS = 16
MAX_UTTERANCE_SECONDS = 600
MAX_MIXTURE_SECONDS = 3600


@dataclass(frozen=True, kw_only=True)
class Utterance:
    """One speaker saying one thing. A source with no words to score, like music, has no text."""

    id: str
    speaker: str  # empty where the corpus does not say
    text: str | None
    path: Path | None
    span: tuple[float, float] | None = None  # seconds into the file; None: all of it
    channel: int | None = None  # from 0; None: the mean of the file's channels
    language: str = "en"
    facts: Mapping[str, Fact] = field(default_factory=dict, compare=False)


@dataclass(frozen=True, kw_only=True)
class Segment:
    """One turn of a reference, a diarization or a hypothesis. A talker may have any number."""

    speaker: str  # tells the talkers of one scene apart
    start: float  # seconds into the mixture
    end: float
    text: str | None = None  # None where there are no words to score


def talker_texts(segments: Sequence[Segment]) -> list[str | None]:
    """All that each talker says, in order of time. Talkers come as they are first listed."""
    said: dict[str, list[str]] = {segment.speaker: [] for segment in segments}
    for segment in sorted(segments, key=lambda segment: segment.start):
        if segment.text is not None:
            said[segment.speaker].append(segment.text)
    return [" ".join(texts) if texts else None for texts in said.values()]


def one_turn_each(
    utterances: Sequence[Utterance], spans: Sequence[tuple[float, float]]
) -> list[Segment]:
    """The segments of a scene in which each talker says one utterance."""
    return [
        Segment(speaker=str(number), start=start, end=end, text=utterance.text)
        for number, (utterance, (start, end)) in enumerate(zip(utterances, spans, strict=True), 1)
    ]


@dataclass(frozen=True, kw_only=True)
class Mixture:
    """A rendered scene, in float32. The first microphone is the reference microphone.

    A recorded scene has only the references that came with it.
    """

    observed: Array  # (mics, samples)
    sample_rate: int
    n_sources: int
    segments: Sequence[Segment] = ()  # who says what and when
    takes_turns: bool = False  # a meeting: its segments are real turns, and it has no references
    diarization: Sequence[Segment] | None = None  # what guided methods are shown; None: `segments`
    # In a meeting, `clean` and `reverberant` each have a clip for every segment.
    by_turn: Mapping[str, Sequence[Array]] = field(default_factory=dict)
    images: Array | None = None  # (talkers, mics, samples): each talker alone, without noise
    # (talkers, samples): each talker alone at the first microphone. Neither noise nor a device's
    # faults change a sample of it, so its level is its own and not that of `images`.
    reverberant: Array | None = None
    early: Array | None = None  # (talkers, samples): the first 50 ms at the reference microphone
    dry: Array | None = None  # (talkers, samples): the sources, padded to the scene
    clean: Sequence[Array] | None = None  # the sources as the corpus has them
    facts: Mapping[str, Fact] = field(default_factory=dict)  # known only once rendered

    def __post_init__(self) -> None:
        if self.reverberant is None and self.images is not None:
            object.__setattr__(self, "reverberant", self.images[:, 0])


class Scene(Protocol):
    """One mixture, fully described by a frozen dataclass that holds no arrays."""

    @property
    def name(self) -> str: ...

    @property
    def draw(self) -> str:
        """Names the utterances and positions that the points of a sweep share."""

    @property
    def seed(self) -> int: ...

    @property
    def utterances(self) -> Sequence[Utterance]: ...

    @property
    def talkers(self) -> int: ...

    @property
    def mics(self) -> int: ...

    @property
    def takes_turns(self) -> bool:
        """Whether it is a meeting, where each of `utterances` is all that one talker says."""

    @property
    def has_images(self) -> bool: ...

    def files(self) -> Sequence[Path]:
        """The audio files that rendering reads."""

    def point(self) -> dict[str, Fact]:
        """What was asked for. Entries that differ between scenes are a run's swept factors."""

    def facts(self) -> dict[str, Fact]:
        """What was drawn. Each entry becomes a column of the results."""

    def geometry(self) -> dict[str, Any] | None:
        """`size` (or None), `mics` and `talkers` in metres, where the scene has positions."""

    def render(self) -> Mixture: ...


class Separator(Protocol):
    """`(mics, samples)` in, `(n_sources, samples)` out. It sees no references or geometry.

    What else it may declare is read by `sepwer.plugins.adapter`.
    """

    def __call__(
        self, audio: Array, *, sample_rate: int, n_sources: int, rng: np.random.Generator
    ) -> Array: ...


@runtime_checkable
class Oracle(Protocol):
    """A method that is shown the references. Results label it and never rank it."""

    def from_references(self, mixture: Mixture, *, rng: np.random.Generator) -> Array: ...


class Guided(Protocol):
    """A method that is shown who speaks when. Results label it, and rank it among its kind."""

    def from_turns(
        self, audio: Array, turns: Sequence[Segment], *, sample_rate: int, rng: np.random.Generator
    ) -> list[Array]:
        """A mono clip for each turn, of its length."""


Method = Separator | Oracle | Guided


class Transcriber(Protocol):
    """Mono clips at 16 kHz in, one text each out. A text does not depend on the batch."""

    def __call__(self, clips: Sequence[Array], /) -> list[str]: ...


class Recognizer(Protocol):
    """A frozen description of a speech recogniser.

    It may also have a `fingerprint`, which lets its transcripts be stored, a `name`, and
    `describe()`, which gives its resolved settings for run.json.
    """

    def load(self) -> Transcriber: ...
