"""Where the sound of each half second of a recording comes from."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from sepwer.separation import spatial
from sepwer.separation.meetings.recording import Progress, Recording, Result, dereverberated
from sepwer.types import Array

CELL = 32  # frames, which last half a second
_LOWEST, _HIGHEST = 200, 3200  # Hz
_BANDS = 4  # each is one thread's job
_MARGIN = 4  # cells on each side of a block that are read with it
_ABOVE_FLOOR = 1.8  # times the noise floor, from which a bin of a cell counts
_WHITENING_FLOOR = 1e-4  # of the strongest direction


@dataclass(frozen=True)
class Block:
    cells: slice  # of the recording, margins included
    own: slice  # of those, the ones that no other block answers for


def blocks(recording: Recording) -> Iterator[Block]:
    cells = -(-recording.samples // (CELL * recording.hop))
    cuts = np.linspace(0, cells, -(-recording.samples // recording.block) + 1).astype(int)
    for start, end in pairwise(cuts.tolist()):
        first = max(start - _MARGIN, 0)
        yield Block(slice(first, min(end + _MARGIN, cells)), slice(start - first, end - first))


def by_band(work: Callable[[Array], Result], recording: Recording, block: Block) -> list[Result]:
    """Work on the dereverberated bands of a block, which have `CELL` frames for each cell."""
    bins = slice(recording.bins(_LOWEST), recording.bins(_HIGHEST))
    start, end = (cell * CELL * recording.hop for cell in (block.cells.start, block.cells.stop))
    spectra, _ = recording.spectra(start, min(end, recording.samples), bins)
    frames = (end - start) // recording.hop

    def prepared(band: Array) -> Result:
        # Without the first frame, each lies about the hop of samples that has its number.
        dry = dereverberated(band, iterations=1)[..., 1 : 1 + frames]
        return work(np.pad(dry, [(0, 0), (0, 0), (0, frames - dry.shape[-1])]))

    return recording.map(prepared, np.array_split(spectra, _BANDS))


def survey(recording: Recording, progress: Progress) -> Array:
    """The strongest direction in each bin of each cell: `(bins, cells, channels)`.

    Directions are whitened by the whole recording's, which makes different places nearly
    orthogonal whatever the array. Their length is 1, falling to 0 at the noise floor.
    """
    found, spread = [], np.zeros(1, complex)
    for block in blocks(recording):
        strongest, spreads = zip(*by_band(_strongest, recording, block), strict=True)
        found.append(np.concatenate(strongest)[:, block.own])
        spread = spread + np.concatenate(spreads)
        progress(min(block.cells.stop * CELL * recording.hop / recording.samples, 1))
    values, vectors = np.linalg.eigh(spread)
    values = np.maximum(values, _WHITENING_FLOOR * values[:, -1:] + 1e-12)
    whitener = (vectors.conj() / np.sqrt(values)[:, None]).astype(np.complex64)
    for directions in found:
        lengths = np.linalg.norm(directions, axis=-1, keepdims=True)
        directions[:] = unit(directions @ whitener) * lengths
    return np.concatenate(found, axis=1)


def _strongest(spectra: Array) -> tuple[Array, Array]:
    """Each cell's principal vector, and the sum of u u^H over the unit vectors of all frames."""
    bins, channels, _ = spectra.shape
    units = unit(spectra, axis=1).astype(complex)
    cells = np.ascontiguousarray(spectra.reshape(bins, channels, -1, CELL).swapaxes(1, 2))
    power = spatial.power(cells).sum(axis=(2, 3))
    has_sound = power.any(axis=0)
    floor = np.quantile(power[:, has_sound], 0.05, axis=1, keepdims=True) if has_sound.any() else 0
    presence = np.clip(1 - _ABOVE_FLOOR * floor / (power + 1e-20), 0, 1) * (power > 1e-12)
    directions = principal(cells / np.sqrt(power + 1e-20)[..., None, None])
    return directions * np.sqrt(presence)[..., None], units @ spatial.hermitian(units)


def principal(columns: Array) -> Array:
    """The unit vector nearest to the columns of each `(..., channels, count)`, by power steps."""
    covariances = columns @ spatial.hermitian(columns)
    loudest = np.einsum("...ii->...i", covariances).real.argmax(axis=-1)
    vectors = np.take_along_axis(covariances, loudest[..., None, None], axis=-1)[..., 0]
    for _ in range(4):
        vectors = unit(np.einsum("...ij,...j->...i", covariances, vectors))
    return np.asarray(vectors)


def unit(vectors: Array, axis: int = -1) -> Array:
    return np.asarray(vectors / np.sqrt(spatial.power(vectors).sum(axis, keepdims=True) + 1e-30))
