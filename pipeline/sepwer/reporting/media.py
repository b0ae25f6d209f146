"""The audio of a report's examples: packing it, keeping it in the run folder, and picturing it."""

import base64
import hashlib
import io
import zipfile
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import matplotlib
import numpy as np
import soundfile
from PIL import Image

from sepwer.digest import code_digest, digest
from sepwer.errors import SepwerError
from sepwer.store import Store
from sepwer.types import SAMPLE_RATE, Array

MOST_SECONDS = 30
_MOST_BYTES = 9_000_000  # a third more in the page, which must stay under 20 MB
_PICTURE_BYTES = 20_000
_DECIBELS = 60
_WINDOW, _COLUMNS = 400, 560


@dataclass(frozen=True)
class Clip:
    flac: bytes
    picture: bytes | None = None  # its spectrogram, which the archives of format 1 lack

    @property
    def seconds(self) -> float:
        return float(soundfile.info(io.BytesIO(self.flac)).duration)


def pack_clips(
    clips: Iterable[str], load: Callable[[str], Array | None], store: Store | None = None
) -> dict[str, Clip]:
    """Each clip that can be had and fits in a page, as FLAC at full level and as a picture."""
    packed = {}
    for clip in clips:
        audio = load(clip)
        if audio is not None and len(audio):
            audio = np.nan_to_num(audio[: MOST_SECONDS * SAMPLE_RATE])
            # Twelve bits are clean to the ear, and take little more than half the room of 16.
            steps = np.round(2047 * (audio / (np.abs(audio).max() or 1))).astype(np.int16)
            file = io.BytesIO()
            soundfile.write(file, steps * 16, SAMPLE_RATE, format="FLAC")
            packed[clip] = Clip(file.getvalue())
    kept = within_budget(packed)
    return {name: Clip(clip.flac, _picture(clip.flac, store)) for name, clip in kept.items()}


def _picture(flac: bytes, store: Store | None) -> bytes:
    if store is None:
        return spectrogram(flac)
    key = digest(hashlib.sha256(flac).hexdigest(), code_digest("reporting/media.py"))
    text = store.remember("pictures", key, lambda: base64.b64encode(spectrogram(flac)).decode())
    return base64.b64decode(text)


def within_budget(clips: Mapping[str, Clip]) -> dict[str, Clip]:
    """The first clips that fit in a page, with their spectrograms."""
    totals = np.cumsum([len(clip.flac) + _PICTURE_BYTES for clip in clips.values()])
    return dict(list(clips.items())[: np.searchsorted(totals, _MOST_BYTES, "right")])


def to_archive(clips: Mapping[str, Clip]) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, clip in clips.items():
            archive.writestr(zipfile.ZipInfo(f"{name}.flac"), clip.flac)
            if clip.picture:
                archive.writestr(zipfile.ZipInfo(f"{name}.jpg"), clip.picture)
    return file.getvalue()


def read_archive(path: Path) -> dict[str, Clip]:
    """The clips that a run kept; none if the file is gone."""
    if not path.exists():
        return {}
    try:
        with zipfile.ZipFile(path) as archive:
            files = {name: archive.read(name) for name in archive.namelist()}
    except (OSError, zipfile.BadZipFile) as error:
        raise SepwerError(f"{path}: cannot read it ({error}); delete it or run again") from None
    names = [name.removesuffix(".flac") for name in files if name.endswith(".flac")]
    return {name: Clip(files[f"{name}.flac"], files.get(f"{name}.jpg")) for name in names}


def spectrogram(flac: bytes) -> bytes:
    """A JPEG of the whole clip, from 0 to 8 kHz. It is worth keeping: librosa loads slowly."""
    import librosa

    from sepwer.compiled import with_numba_cache

    stft = with_numba_cache(lambda: librosa.stft)  # librosa imports it here
    audio = soundfile.read(io.BytesIO(flac), dtype="float32")[0]
    audio = librosa.util.fix_length(audio, size=max(len(audio), _WINDOW))
    spectra = np.abs(stft(audio, n_fft=_WINDOW, hop_length=max(1, len(audio) // _COLUMNS)))
    # The loudest thousandth sets the scale, so that one click does not darken the rest.
    loud = max(float(np.quantile(spectra, 0.999)), 1)
    level = librosa.amplitude_to_db(spectra[:0:-1, :_COLUMNS], ref=loud, top_db=None)
    shade = np.clip(1 + level / _DECIBELS, 0, 1)
    image = Image.fromarray(matplotlib.colormaps["magma"](shade, bytes=True)[..., :3])
    file = io.BytesIO()
    image.resize((_COLUMNS, _WINDOW // 4), Image.Resampling.BOX).save(file, "jpeg", quality=80)
    return file.getvalue()
