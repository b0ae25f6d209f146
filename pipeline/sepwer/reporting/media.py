"""The audio of a report's examples: packing it, keeping it in the run folder, and picturing it."""

import io
import zipfile
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

import matplotlib
import numpy as np
import soundfile
from PIL import Image

from sepwer.errors import SepwerError
from sepwer.types import SAMPLE_RATE, Array

MOST_SECONDS = 30
_MOST_BYTES = 9_000_000  # a third more in the page, which must stay under 20 MB
_PICTURE_BYTES = 20_000
_DECIBELS = 60
_WINDOW, _COLUMNS = 400, 560


def pack_clips(clips: Iterable[str], load: Callable[[str], Array | None]) -> dict[str, bytes]:
    """Each clip that can be had as FLAC, at full level."""
    packed = {}
    for clip in clips:
        audio = load(clip)
        if audio is not None and len(audio):
            audio = np.nan_to_num(audio[: MOST_SECONDS * SAMPLE_RATE])
            # Twelve bits are clean to the ear, and take little more than half the room of 16.
            steps = np.round(2047 * (audio / (np.abs(audio).max() or 1))).astype(np.int16)
            file = io.BytesIO()
            soundfile.write(file, steps * 16, SAMPLE_RATE, format="FLAC")
            packed[clip] = file.getvalue()
    return within_budget(packed)


def within_budget(
    clips: Mapping[str, bytes],
) -> dict[str, bytes]:
    """The first clips that fit in a page, with their spectrograms."""
    totals = np.cumsum([len(flac) + _PICTURE_BYTES for flac in clips.values()])
    return dict(list(clips.items())[: np.searchsorted(totals, _MOST_BYTES, "right")])


def to_archive(clips: Mapping[str, bytes]) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for clip, flac in clips.items():
            archive.writestr(zipfile.ZipInfo(f"{clip}.flac"), flac)
    return file.getvalue()


def read_archive(path: Path) -> dict[str, bytes]:
    """The clips that a run kept; none if the file is gone."""
    if not path.exists():
        return {}
    try:
        with zipfile.ZipFile(path) as archive:
            return {name.removesuffix(".flac"): archive.read(name) for name in archive.namelist()}
    except (OSError, zipfile.BadZipFile) as error:
        raise SepwerError(f"{path}: cannot read it ({error}); delete it or run again") from None


def clip_seconds(flac: bytes) -> float:
    return float(soundfile.info(io.BytesIO(flac)).duration)


def spectrogram(flac: bytes, *, seconds: float) -> bytes:
    """A JPEG of 0-8 kHz over this many seconds.

    Importing librosa's STFT would add a second to every run, and ten to the first. It also fails
    where numba has no folder for its cache.
    """
    audio = soundfile.read(io.BytesIO(flac), dtype="float32")[0]
    starts = np.linspace(0, seconds * SAMPLE_RATE, _COLUMNS, endpoint=False).astype(int)
    padded = np.pad(audio, (_WINDOW // 2, max(0, starts[-1] + _WINDOW - len(audio))))
    frames = padded[starts + np.arange(_WINDOW)[:, None]] * np.hanning(_WINDOW)[:, None]
    level = 20 * np.log10(np.abs(np.fft.rfft(frames, axis=0))[:0:-1] + 1e-6)
    shade = np.clip(1 + (level - max(np.quantile(level[:, ::4], 0.999), 0)) / _DECIBELS, 0, 1)
    image = Image.fromarray(matplotlib.colormaps["magma"](shade, bytes=True)[..., :3])
    file = io.BytesIO()
    image.reduce((1, 2)).save(file, "jpeg", quality=80)
    return file.getvalue()
