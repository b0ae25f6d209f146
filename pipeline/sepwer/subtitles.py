"""SubRip subtitles."""

import textwrap
from collections.abc import Iterator, Sequence

from sepwer.types import Segment

_LETTERS = 84  # in one subtitle: two lines, as broadcasters have it
# Players take these for markup, and the format has no way to escape them.
_PLAIN = str.maketrans("<>{}\\", "\u2039\u203a()/")


def to_srt(segments: Sequence[Segment]) -> str:
    cues = sorted(cue for segment in segments for cue in _cues(segment))
    return "".join(
        f"{number}\n{_clock(start)} --> {_clock(end)}\n{text}\n\n"
        for number, (start, end, text) in enumerate(cues, 1)
    )


def _cues(segment: Segment) -> Iterator[tuple[float, float, str]]:
    """A long segment's time is shared out by the number of letters."""
    parts = textwrap.wrap(segment.text or "", _LETTERS, break_on_hyphens=False)
    start, letters = segment.start, sum(map(len, parts))
    for part in parts:
        end = start + (segment.end - segment.start) * len(part) / letters
        yield start, end, " ".join(f"{segment.speaker}: {part}".translate(_PLAIN).split())
        start = end


def _clock(seconds: float) -> str:
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    return (
        f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds // 1000:02},{milliseconds % 1000:03}"
    )
