"""Sharing out the errors of an optimal reference combination among the talkers."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from rapidfuzz.distance import Levenshtein

from sepwer.metrics.meetings import Streams, in_time, words_of
from sepwer.types import Segment


@dataclass
class Share:
    """The words that were heard where a talker spoke, and the edits among them."""

    heard: list[str] = field(default_factory=list)
    edits: Counter[str] = field(default_factory=Counter)  # replace, delete, insert


def shares(
    reference: Sequence[Segment], streams: Streams, chosen: Sequence[int]
) -> defaultdict[str, Share]:
    """By speaker. `chosen` is the stream of each turn, in order of time.

    An insertion goes to whoever spoke the word before it in its stream, or else spoke first.
    """
    found = defaultdict[str, Share](Share)
    turns = in_time(reference)
    for number, stream in enumerate(streams or [[]]):
        own = [turn for turn, home in zip(turns, chosen, strict=True) if home == number]
        said = [word for turn in own for word in words_of(turn)]
        speakers = [turn.speaker for turn in own for _ in words_of(turn)] or [turns[0].speaker]
        heard = [word for piece in in_time(stream) for word in words_of(piece)]
        for step in Levenshtein.opcodes(said, heard):
            for offset in range(
                max(step.src_end - step.src_start, step.dest_end - step.dest_start)
            ):
                place = (
                    max(step.src_start - 1, 0) if step.tag == "insert" else step.src_start + offset
                )
                share = found[speakers[place]]
                share.edits[step.tag] += step.tag != "equal"
                if step.tag != "delete":
                    share.heard.append(heard[step.dest_start + offset])
    return found
