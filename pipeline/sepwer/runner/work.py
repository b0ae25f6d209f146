"""What has been done for one scene so far. It holds no audio, so it can pass between workers."""

from collections import Counter
from collections.abc import Sequence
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
    # Where the clips are turns and not whole streams: each one's speaker, start and end.
    turns: list[list[Any]] | None = None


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
    diarization: str  # a hash
    conditions: dict[str, dict[str, Any]]  # the fields of their `Outputs`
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
    # By recogniser, then clip: the start, end and text of each piece.
    texts: dict[str, dict[str, list[Any]]] = field(default_factory=dict)
    rows: list[Row] | None = None

    afresh: bool = False  # make all audio again, whatever the store says
    needed: Counter[str] = field(default_factory=Counter)  # separations and transcripts
    reused: Counter[str] = field(default_factory=Counter)
    stale: set[str] = field(default_factory=set)  # plug-ins whose stored results proved wrong

    def streams(self, label: str, recognizer: str) -> list[list[Segment]]:
        """What the recogniser heard in each stream of a condition or method, in order of time."""
        outputs = self.outputs[label]
        turns = outputs.turns or [[str(n), 0, None] for n in range(1, len(outputs.clips) + 1)]
        streams: dict[str, list[Segment]] = {speaker: [] for speaker, _, _ in turns}
        for clip, (speaker, offset, _) in zip(outputs.clips, turns, strict=True):
            streams[speaker] += [
                Segment(speaker=speaker, start=offset + start, end=offset + end, text=text)
                for start, end, text in self.texts[recognizer][self.audible[clip]]
            ]
        return [sorted(pieces, key=lambda piece: piece.start) for pieces in streams.values()]


def as_turns(segments: Sequence[Segment]) -> list[list[Any]]:
    return [[turn.speaker, float(turn.start), float(turn.end)] for turn in segments]
