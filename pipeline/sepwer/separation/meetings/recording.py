"""A recording that is read a block at a time, and the threads that share each block's work."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from sepwer.errors import require
from sepwer.separation import spatial
from sepwer.separation.checks import as_channels, check_count, require_directions
from sepwer.separation.convolutive.wpe import wpe
from sepwer.stft import frame_size, stft
from sepwer.types import Array

Progress = Callable[[float], None]  # is told the share of the work that is done
Item = TypeVar("Item")
Result = TypeVar("Result")

_FRAME = 0.064  # seconds
_TILE = 64  # frames that are transposed at once, within the cache
_SHORTEST_BLOCK, _LONGEST_BLOCK = 20, 75  # seconds
_BLOCK_SAMPLES = 12_000_000  # over all channels: 200 MB of spectra


class Sliceable(Protocol):
    """`(channels, samples)` that gives an array for `audio[:, a:b]`, and so may stay on disk."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    def __getitem__(self, index: Any, /) -> Array: ...


@dataclass(frozen=True)
class Recording:
    audio: Sliceable
    sample_rate: int
    pool: ThreadPoolExecutor

    @property
    def channels(self) -> int:
        return self.audio.shape[0]

    @property
    def samples(self) -> int:
        return self.audio.shape[1]

    @property
    def size(self) -> int:
        """The samples in a frame."""
        return frame_size(_FRAME, self.sample_rate)

    @property
    def hop(self) -> int:
        return self.size // spatial.OVERLAP

    @property
    def block(self) -> int:
        """The most samples to work on at once."""
        shortest, longest = _SHORTEST_BLOCK * self.sample_rate, _LONGEST_BLOCK * self.sample_rate
        return min(max(_BLOCK_SAMPLES // self.channels, shortest), longest)

    def map(self, work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        return list(self.pool.map(work, items))

    def bins(self, hertz: float) -> int:
        """How many bins lie below this frequency."""
        return min(round(hertz * self.size / self.sample_rate), self.size // 2 + 1)

    def spectra(self, start: int, end: int, bins: slice = slice(None)) -> tuple[Array, float]:
        """`(bins, channels, frames)` of these samples at unit peak, and the peak that they had."""
        block = spatial.without_offsets(as_channels(self.audio[:, start:end]))
        peak = float(max(block.max(), -block.min()))
        frames = -(-block.shape[1] // self.hop) + spatial.OVERLAP - 1
        shape = len(range(self.size // 2 + 1)[bins]), self.channels, frames
        spectra = np.empty(shape, np.complex64)

        def analyze(channel: int) -> None:
            samples = (block[channel] / (peak or 1)).astype(np.float32, copy=False)
            spectrum = stft(samples, size=self.size, hop=self.hop)[bins]
            for first in range(0, frames, _TILE):
                spectra[:, channel, first : first + _TILE] = spectrum[:, first : first + _TILE]

        self.map(analyze, range(self.channels))
        return spectra, peak


@contextmanager
def opened(audio: Sliceable, *, sample_rate: int, threads: int) -> Iterator[Recording]:
    """Work is divided in the same way for any number of threads, so results do not depend on it."""
    check_count("threads", threads, highest=4096)
    shape = audio.shape
    require(
        len(shape) == 2 and 0 < shape[0] <= shape[1],
        f"audio must be (channels, samples), not {shape}",
    )
    require_directions(mics=shape[0])
    with threadpool_limits(1), ThreadPoolExecutor(threads) as pool:
        yield Recording(audio, sample_rate, pool)


def dereverberated(spectra: Array, *, iterations: int) -> Array:
    return wpe(spectra, taps=min(16, 60 // spectra.shape[1]), delay=2, iterations=iterations)
