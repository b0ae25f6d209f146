"""The diarization error rate: how much of who speaks when is wrong."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sepwer.types import Array, Segment


@dataclass(frozen=True)
class DiarizationErrors:
    """Seconds, of which two talkers at once give two. They add; the rate is derived."""

    speech: float = 0
    missed: float = 0
    false_alarm: float = 0
    confusion: float = 0

    @property
    def rate(self) -> float:
        errors = self.missed + self.false_alarm + self.confusion
        return errors / self.speech if self.speech else np.nan


def diarization_errors(
    reference: Sequence[Segment], hypothesis: Sequence[Segment], *, collar: float = 0.25
) -> DiarizationErrors:
    """With overlap scored, and the speakers paired for the least error.

    As in NIST's evaluations, `collar` seconds on either side of each start and end of a turn of the
    reference are not scored. A speaker's own turns count once where they overlap.
    """
    from scipy.optimize import linear_sum_assignment

    changes = _spans(reference).ravel()
    forgiven = np.stack([changes - collar, changes + collar])
    edges = np.unique(np.concatenate([changes, _spans(hypothesis).ravel(), forgiven.ravel()]))
    seconds = np.diff(edges) * ~_covered(edges, forgiven)
    true, found = (_activity(edges, turns) for turns in (reference, hypothesis))
    together = (true * seconds) @ found.T
    right = together[linear_sum_assignment(together, maximize=True)].sum()
    talking, heard = true.sum(axis=0), found.sum(axis=0)
    return DiarizationErrors(
        speech=float(seconds @ talking),
        missed=float(seconds @ np.maximum(talking - heard, 0)),
        false_alarm=float(seconds @ np.maximum(heard - talking, 0)),
        confusion=max(0.0, float(seconds @ np.minimum(talking, heard) - right)),
    )


def _spans(turns: Sequence[Segment]) -> Array:
    """`(2, turns)`: starts and ends, of the turns that have a length."""
    return np.reshape([(t.start, t.end) for t in turns if t.end > t.start], (-1, 2)).T


def _covered(edges: Array, spans: Array) -> Array:
    """For each stretch between two edges, whether any span covers it."""
    begun, ended = (np.searchsorted(np.sort(times), edges[:-1], "right") for times in spans)
    return np.asarray(begun > ended)


def _activity(edges: Array, turns: Sequence[Segment]) -> Array:
    """`(speakers, stretches)`: who talks in each."""
    speakers: dict[str, list[Segment]] = {}
    for turn in turns:
        speakers.setdefault(turn.speaker, []).append(turn)
    rows = [_covered(edges, _spans(own)) for own in speakers.values()]
    return np.reshape(rows, (len(rows), len(edges[:-1])))
