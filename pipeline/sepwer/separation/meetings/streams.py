"""A full-length stream for each talker of a long recording."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
from scipy.optimize import linear_sum_assignment

from sepwer.audio import speaker_tracks
from sepwer.separation.blocks import lay_over
from sepwer.types import Array, Segment

_SHARED = 6  # the part of a block that the next one repeats: a sixth


def from_turns(
    turns: Sequence[Segment], clips: Sequence[Array], shape: tuple[int, int], *, sample_rate: int
) -> Array:
    """`(talkers, samples)`, silent between each talker's turns."""
    streams = np.zeros(shape, np.float32)
    tracks = speaker_tracks(turns, clips, samples=shape[1], sample_rate=sample_rate)
    for talker, track in enumerate(tracks):
        streams[talker] = track
    return streams


def stitched(separate: Callable[[Array], Array], audio: Array, *, block: int) -> Array:
    """Separate overlapping blocks, and order each one's outputs by what it shares with the last."""
    shared, samples = block // _SHARED, audio.shape[1]
    count = -(-(samples - shared) // (block - shared))
    for start, end in pairwise(np.linspace(0, samples - shared, count + 1).astype(int).tolist()):
        talkers = separate(audio[:, start : end + shared])
        if start == 0:
            streams = np.zeros((len(talkers), samples), talkers.dtype)
        else:
            agreement = streams[:, start : start + shared] @ talkers[:, :shared].T
            talkers = talkers[linear_sum_assignment(agreement, maximize=True)[1]]
        lay_over(streams, talkers, at=start, fade=shared)
    return streams
