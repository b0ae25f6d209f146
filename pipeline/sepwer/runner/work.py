"""What has been done for one scene so far. It holds no audio, so it can pass between workers."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from sepwer.runner.scoring import Row
from sepwer.types import Scene, Segment


@dataclass(frozen=True)
class Outputs:
    """What a method or condition gives the recogniser: clips, by their keys in the store."""

    clips: list[str]
    seconds: float | None = None
    note: str = ""
    status: str = "ok"  # or failed, or skipped


@dataclass(frozen=True, kw_only=True)
class Rendered:
    """What the later stages need to know of a scene's audio, without rendering it again."""

    observed: str  # hashes
    references: str
    samples: int
    sample_rate: int
    segments: list[dict[str, Any]]
    facts: dict[str, Any]
    durations: list[float]
    conditions: dict[str, list[str]]  # clips
    sound_mics: list[int]  # the reference first
    faults: str

    @property
    def seconds(self) -> float:
        return self.samples / self.sample_rate

    def turns(self) -> list[Segment]:
        return [Segment(**segment) for segment in self.segments]


@dataclass
class Work:
    """Each stage fills in its field, in this order."""

    scene: Scene
    rendered: Rendered | None = None
    outputs: dict[str, Outputs] = field(default_factory=dict)  # by condition or method
    signals: dict[str, list[Row]] | None = None  # likewise; a row for each talker
    audible: dict[str, str] = field(default_factory=dict)  # a clip -> it at the recognisers' rate
    texts: dict[str, dict[str, str]] = field(default_factory=dict)  # by recogniser, then clip
    rows: list[Row] | None = None

    afresh: bool = False  # make all audio again, whatever the store says
    needed: Counter[str] = field(default_factory=Counter)  # separations and transcripts
    reused: Counter[str] = field(default_factory=Counter)
    stale: set[str] = field(default_factory=set)  # plug-ins whose stored results proved wrong
