"""A beamformer for each turn, from the masks of a whole block."""

from collections.abc import Sequence

import numpy as np

from sepwer.separation import spatial
from sepwer.separation.beamforming import covariances, mvdr
from sepwer.types import Array


def beamformed(
    white: Array, whitener: Array, masks: Array, turns: Sequence[tuple[int, slice]]
) -> list[Array]:
    """`(bins, frames)` for each turn, which is given as a class of the masks and its frames."""
    reference = np.linalg.inv(whitener)[:, 0]
    outputs = []
    for talker, frames in turns:
        heard, mask = np.ascontiguousarray(white[..., frames]), masks[:, talker, None, frames]
        filters = mvdr(covariances(heard, mask), covariances(heard, 1 - mask), reference)
        outputs.append(spatial.filtered(filters, heard)[:, 0])
    return outputs
