"""Existing mixtures, listed in a manifest with their transcripts and optional references."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from sepwer.audio import MAX_SAMPLES, check_mixture, fit_length, read_audio, read_mono
from sepwer.corpora.languages import is_foreign, language_code
from sepwer.corpora.listing import Locator, sex_code
from sepwer.corpora.text import number, read_table
from sepwer.digest import seed_from
from sepwer.errors import SepwerError, require
from sepwer.formulas import unguarded
from sepwer.mixtures import librimix
from sepwer.types import MAX_TALKERS, SAMPLE_RATE, Array, Fact, Mixture, Utterance

_TALKER_COLUMN = re.compile(
    r"(text|speaker|sex|utterance|reference|clean|image|reverberant|early)_?(\d+)"
)
_TRANSCRIPT_COLUMN = re.compile(r"text_?1")
NUMERIC_FACTS = ("rt60", "rt60_measured", "snr", "angle", "overlap")
_SLACK = 1.0  # seconds by which a reference may outlast its mixture
NO_TRANSCRIPT = "<none>"
Files = tuple[Path, ...] | None


@dataclass(frozen=True, kw_only=True)
class RecordedScene:
    """A mixture in a file. An utterance's `path` is its clean audio, if there is any."""

    name: str
    draw: str
    seed: int
    path: Path
    mics: int
    utterances: tuple[Utterance, ...]
    references: Files = None
    images: Files = None
    reverberant: Files = None
    early: Files = None
    label: str = ""
    sample_rate: int = SAMPLE_RATE
    known: tuple[tuple[str, float], ...] = ()

    @property
    def has_images(self) -> bool:
        return self.images is not None

    def files(self) -> list[Path]:
        clean = [utterance.path for utterance in self.utterances if utterance.path]
        groups = filter(None, (clean, self.references, self.images, self.reverberant, self.early))
        return [self.path, *(path for group in groups for path in group)]

    def point(self) -> dict[str, Fact]:
        return {"group": self.label}

    def facts(self) -> dict[str, Fact]:
        return {"mixing": "recorded", **dict(self.known)}

    def geometry(self) -> dict[str, Any] | None:
        return None

    def render(self) -> Mixture:
        observed, rate = read_audio(self.path, sample_rate=self.sample_rate)

        def stack(signals: Iterable[Array]) -> Array:
            return np.stack([fit_length(signal, observed.shape[1]) for signal in signals])

        def mono(paths: Iterable[Path]) -> list[Array]:
            return [read_audio(path, sample_rate=rate)[0][0] for path in paths]

        clean = [read_mono(u.path, sample_rate=rate) for u in self.utterances if u.path]
        images = [read_audio(path, sample_rate=rate)[0] for path in self.images or ()]
        return Mixture(
            observed=observed,
            sample_rate=rate,
            n_sources=len(self.utterances),
            images=stack(images) if images else None,
            reverberant=stack(mono(self.reverberant)) if self.reverberant else None,
            early=stack(mono(self.early)) if self.early else None,
            dry=stack(mono(self.references)) if self.references else None,
            clean=clean or None,
        )


def read_mixtures(
    manifest: str | Path,
    *,
    seed: int = 0,
    language: str | None = None,
    corpus: str | Path | None = None,
) -> list[RecordedScene]:
    """The scenes of a manifest, or of LibriMix's metadata with the LibriSpeech `corpus`."""
    path = Path(manifest).expanduser().absolute()
    path = path / "manifest.csv" if path.is_dir() else path
    rows = read_table(path, is_header=_is_header, expected="the columns mixture and text_1")
    is_librimix = librimix.is_librimix(rows[0][1]) and "mixture" not in rows[0][1]
    require(is_librimix or not corpus, f"{path} has its own transcripts: it takes no --corpus")
    speech = librimix.librispeech(corpus, path) if is_librimix else {}
    scenes, locate = [], Locator(path.parent)
    for place, cells in rows:
        row = {column: unguarded(cell) for column, cell in cells.items()}
        try:
            row = librimix.as_manifest_row(row, speech, locate) if is_librimix else row
            scenes.append(
                _read_scene(row | {"language": language} if language else row, locate, seed)
            )
        except SepwerError as error:
            raise SepwerError(f"{place}: {error}") from None
    require(
        language
        or any(row.get("language") for _, row in rows)
        or not is_foreign(u.text or "" for scene in scenes[:1000] for u in scene.utterances),
        f"{path}: its text does not look English; give its --language",
    )
    name, count = Counter(scene.name for scene in scenes).most_common(1)[0]
    require(count == 1, f"{path}: {count} rows are named {name}; give each its own id")
    return scenes


def _is_header(names: list[str]) -> bool:
    has_text = any(map(_TRANSCRIPT_COLUMN.fullmatch, names))
    return ("mixture" in names and has_text) or librimix.is_librimix(names)


def _read_scene(row: dict[str, str], locate: Locator, seed: int) -> RecordedScene:
    require(row.get("mixture"), "names no mixture file")
    path = locate(row["mixture"])
    name, info = row.get("id") or path.stem, check_mixture(path)
    require(
        info.seconds * info.sample_rate * info.channels <= MAX_SAMPLES,
        f"{path}: has more than {MAX_SAMPLES:,} samples, which is the limit",
    )
    talkers = _read_talkers(row)

    def files(column: str) -> Files:
        paths = tuple(locate(talker[column]) for talker in talkers if column in talker)
        require(len(paths) in (0, len(talkers)), f"give {column}_N for every talker or for none")
        headers = {file: check_mixture(file) for file in paths}
        for file, header in headers.items():
            require(
                header.seconds < info.seconds + _SLACK,
                f"{file} lasts {header.seconds:.1f} s, but its mixture only {info.seconds:.1f} s",
            )
        channels = {header.channels for header in headers.values()}
        require(len(channels) <= 1, f"the {column}_N files differ in their number of channels")
        return paths or None

    clean = files("clean") or files("reference")
    utterances = tuple(
        Utterance(
            id=talker.get("utterance", f"{name}-{index + 1}"),
            speaker=talker.get("speaker", ""),
            text=None if talker["text"] == NO_TRANSCRIPT else " ".join(talker["text"].split()),
            path=clean[index] if clean else None,
            language=language_code(row.get("language") or "en"),
            facts={"sex": sex_code(talker.get("sex", ""))},
        )
        for index, talker in enumerate(talkers)
    )
    draw = row.get("draw") or name
    return RecordedScene(
        name=name,
        draw=draw,
        seed=seed_from(seed, draw),
        path=path,
        mics=info.channels,
        sample_rate=8000 if info.sample_rate <= 8000 else SAMPLE_RATE,
        utterances=utterances,
        references=files("reference"),
        images=files("image"),
        reverberant=files("reverberant"),
        early=files("early"),
        label=row.get("group", ""),
        known=tuple((key, number(key, row[key])) for key in NUMERIC_FACTS if row.get(key)),
    )


def _read_talkers(row: dict[str, str]) -> list[dict[str, str]]:
    """The cells that are filled in for each talker, by column name without its number."""
    talkers: dict[int, dict[str, str]] = {}
    for column, cell in row.items():
        if cell and (match := _TALKER_COLUMN.fullmatch(column)):
            talkers.setdefault(int(match[2]), {})[match[1]] = cell
    require(0 not in talkers, "talkers are numbered from 1, not 0")
    count = max(talkers, default=1)
    require(count <= MAX_TALKERS, f"at most {MAX_TALKERS} talkers fit in a scene")
    for index in range(1, count + 1):
        require("text" in talkers.get(index, {}), f"text_{index} is empty")
    return [talkers[index] for index in sorted(talkers)]
