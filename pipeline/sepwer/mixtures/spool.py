"""A long recording at 16 kHz, kept on disk and read a slice at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soxr

from sepwer.audio import fit_length, read_blocks
from sepwer.types import SAMPLE_RATE, Array


@dataclass(frozen=True)
class Spool:
    """Sliced as an array of `(channels, samples)` is, by any number of threads.

    It is not mapped into memory, where all that had been read would count as the process's own.
    """

    files: tuple[Path, ...]  # each channel's raw float32 samples
    samples: int
    ndim = 2

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.files), self.samples

    def __getitem__(self, key: tuple[int | slice | Sequence[int], slice]) -> Array:
        channels = np.arange(len(self.files))[key[0]]
        start, stop, step = key[1].indices(self.samples)
        audio = np.empty((channels.size, max(0, stop - start)), np.float32)
        for row, channel in zip(audio, channels.ravel(), strict=True):
            found = np.fromfile(self.files[channel], np.float32, len(row), offset=start * 4)
            row[:] = fit_length(found, len(row))  # one microphone's file may end a little early
        return audio.reshape(*channels.shape, audio.shape[1])[..., ::step]

    def of_channels(self, channels: Sequence[int]) -> "Spool":
        return Spool(tuple(self.files[channel] for channel in channels), self.samples)


def spool(sources: Sequence[Path], folder: Path, *, sample_rate: int) -> Spool:
    """Decode audio files of that rate into a folder, their channels one after another."""
    files: list[Path] = []
    for source in sources:
        first = len(files)
        for block in _resampled(read_blocks(source), sample_rate):
            files[first:] = [folder / f"{first + channel}.raw" for channel in range(block.shape[1])]
            for file, channel in zip(files[first:], block.T, strict=True):
                with file.open("ab") as raw:
                    raw.write(channel.tobytes())
    return Spool(tuple(files), max(file.stat().st_size for file in files) // 4)


def _resampled(blocks: Iterator[Array], sample_rate: int) -> Iterator[Array]:
    if sample_rate == SAMPLE_RATE:
        yield from blocks
        return
    first = next(blocks)
    resampler = soxr.ResampleStream(sample_rate, SAMPLE_RATE, first.shape[1])
    yield resampler.resample_chunk(first)
    yield from map(resampler.resample_chunk, blocks)
    yield resampler.resample_chunk(first[:0], last=True)
