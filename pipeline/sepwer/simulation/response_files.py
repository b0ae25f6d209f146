"""Measured impulse responses: a SOFA file, or one multichannel audio file per position."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from sepwer.audio import fit_length, inspect_audio, read_audio
from sepwer.errors import SepwerError, require
from sepwer.types import Array

MAX_SECONDS = 30.0  # of one response
MAX_POSITIONS = 100_000
MAX_CHANNELS = 128


@dataclass(frozen=True)
class ResponseFiles:
    files: tuple[Path, ...]
    positions: int
    channels: int
    sample_rate: int
    directions: Array | None = None  # (positions, 3) unit vectors, as the array faces
    placings: Array | None = None  # (positions,) which of several places the array stood at

    def read(self, position: int) -> Array:
        """`(channels, taps)`."""
        if not _is_sofa(path := self.files[0]):
            path = self.files[position]
            response = read_audio(path)[0].astype(float)
        else:
            with _open_sofa(path) as sofa:
                response = np.array(sofa["Data.IR"][position], float)
                delays = sofa.get("Data.Delay", np.zeros((1, self.channels)))
                shifts = np.round(delays[position % len(delays)]).astype(int)
            require(np.ptp(shifts) < self.sample_rate, f"{path}: its delays differ by over 1 s")
            taps = response.shape[1] + np.ptp(shifts)
            rows = zip(fit_length(response, taps), shifts - shifts.min(), strict=True)
            response = np.stack([np.roll(row, shift) for row, shift in rows])
        require(
            np.isfinite(response).all() and response.any(),
            f"{path}: the response at position {position + 1} is silent or not finite",
        )
        return response


def find_responses(path: Path) -> ResponseFiles:
    require(path.exists(), f"{path}: no such file or folder of impulse responses")
    files = sorted(path.glob("[!.]*")) if path.is_dir() else [path]
    audio = [file for file in files if file.suffix.lower() in (".wav", ".flac")]
    if audio:
        infos = [inspect_audio(file) for file in audio]
        shapes = {(info.channels, info.sample_rate) for info in infos}
        require(len(shapes) == 1, f"{path}: its files differ in channels or sample rate")
        found = ResponseFiles(tuple(audio), len(audio), *shapes.pop())
        _check_size(path, found.positions, found.channels, max(info.seconds for info in infos))
        return found
    sofas = list(filter(_is_sofa, files))
    require(sofas, f"{path}: give a SOFA file, or a folder with a WAV file for each position")
    require(len(sofas) == 1, f"{path}: holds {len(sofas)} SOFA files; name one")
    return _describe_sofa(sofas[0])


def _describe_sofa(path: Path) -> ResponseFiles:
    with _open_sofa(path) as sofa:
        require(
            "Data.IR" in sofa and "Data.SamplingRate" in sofa and sofa["Data.IR"].ndim == 3,
            f"{path}: not a SOFA file of the data type FIR (positions x receivers x taps)",
        )
        positions, channels, taps = sofa["Data.IR"].shape
        rate = round(float(np.ravel(sofa["Data.SamplingRate"])[0]))
        require(1000 <= rate <= 384_000, f"{path}: its sample rate is {rate} Hz")
        _check_size(path, positions, channels, taps / rate)
        listeners = _points(sofa, "ListenerPosition", (0, 0, 0), positions)
        offsets = _points(sofa, "SourcePosition", (0, 0, 0), positions) - listeners
        directions = _directions(offsets, *_orientation(sofa, positions))
    return ResponseFiles((path,), positions, channels, rate, directions, _placings(listeners))


def _points(sofa: Any, name: str, default: tuple[int, int, int], positions: int) -> Array:
    """A variable's Cartesian point at each measurement, or NaN where it is malformed."""
    variable = sofa.get(name)
    values = np.array(default if variable is None else variable, float)
    if values.size not in (3, 3 * positions):
        return np.full((positions, 3), np.nan)
    points = np.broadcast_to(values.reshape(-1, 3), (positions, 3))
    # ListenerUp has ListenerView's type, but files leave it at its Cartesian default.
    is_up = name == "ListenerUp"
    if variable is None or (is_up and np.all(points == default)):
        return points
    typed = sofa.get("ListenerView", variable) if is_up else variable
    if "spherical" not in str(variable.attrs.get("Type", typed.attrs.get("Type"))).lower():
        return points
    azimuths, elevations = np.radians(points[:, :2].T)
    level = np.cos(elevations)
    units = np.stack([level * np.cos(azimuths), level * np.sin(azimuths), np.sin(elevations)], 1)
    return np.asarray(units * points[:, 2:] if name.endswith("Position") else units)


def _orientation(sofa: Any, positions: int) -> tuple[Array, Array]:
    return (
        _points(sofa, "ListenerView", (1, 0, 0), positions),
        _points(sofa, "ListenerUp", (0, 0, 1), positions),
    )


def _directions(offsets: Array, view: Array, up: Array) -> Array | None:
    """Where each source is as the listener faces then: ahead, to the left and above."""
    left = np.cross(up, view)
    with np.errstate(invalid="ignore"):  # a source at the listener has no direction
        axes = [_unit(axis) for axis in (view, left, np.cross(view, left))]
        directions = np.einsum("apc,pc->pa", axes, _unit(offsets))
    is_known = np.isfinite(directions).all() and np.ptp(directions, 0).max() > 1e-9
    return directions if is_known else None


def _unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


def _placings(listeners: Array) -> Array | None:
    """Which place of the listener each measurement has, if it has several, each with sources."""
    _, places, counts = np.unique(
        listeners.round(2), axis=0, return_inverse=True, return_counts=True
    )
    return places.ravel() if len(counts) > 1 and counts.min() > 1 else None


def _check_size(path: Path, positions: int, channels: int, seconds: float) -> None:
    require(
        positions <= MAX_POSITIONS and channels <= MAX_CHANNELS and seconds <= MAX_SECONDS,
        f"{path}: {positions} responses of {channels} channels and {seconds:.0f} s; the limits "
        f"are {MAX_POSITIONS}, {MAX_CHANNELS} and {MAX_SECONDS:.0f} s",
    )


def _is_sofa(path: Path) -> bool:
    return path.suffix.lower() == ".sofa"


def _open_sofa(path: Path) -> Any:
    try:
        import h5py
    except ImportError:
        raise SepwerError("SOFA files need h5py: pip install 'sepwer[sofa]'") from None
    try:
        return h5py.File(path, "r")
    except OSError:
        raise SepwerError(f"{path}: not a SOFA file, or a damaged one") from None
