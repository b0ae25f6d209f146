"""Writing scenes as WAV files with a manifest, for outside systems to separate."""

import csv
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

from sepwer.audio import write_audio
from sepwer.formulas import guarded
from sepwer.mixtures.manifest import NO_TRANSCRIPT, NUMERIC_FACTS
from sepwer.types import Array, Fact, Scene


def write_mixtures(
    scenes: Sequence[Scene],
    folder: Path,
    *,
    groups: Iterable[str] | None = None,
    apply: Callable[..., Iterable[dict[str, Fact]]] = map,
) -> Path:
    """Render scenes to WAV files, and write the manifest that `read_mixtures` reads.

    `apply` is `map`, or one like it that uses other processes.
    """
    written = apply(partial(_write_scene, folder=folder), scenes)
    rows = [
        row | {"group": group}
        for row, group in zip(written, groups or [""] * len(scenes), strict=True)
    ]
    manifest = folder / "manifest.csv"
    with manifest.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list({column: None for row in rows for column in row}))
        writer.writeheader()
        for row in rows:
            writer.writerow({k: guarded(v) if isinstance(v, str) else v for k, v in row.items()})
    return manifest


def _write_scene(scene: Scene, folder: Path) -> dict[str, Fact]:
    mixture = scene.render()
    facts = {**scene.facts(), **mixture.facts}
    row: dict[str, Fact] = {"id": scene.name, "draw": scene.draw}

    def write(column: str, audio: Array) -> None:
        (folder / column).mkdir(parents=True, exist_ok=True)
        row[column] = file = f"{column}/{scene.name}.wav"
        write_audio(folder / file, audio, sample_rate=mixture.sample_rate)

    write("mixture", mixture.observed)
    signals = {
        "reference": mixture.dry,
        "clean": mixture.clean,
        "image": mixture.images,
        "reverberant": mixture.reverberant,
        "early": mixture.early,
    }
    for number, utterance in enumerate(scene.utterances, 1):
        row[f"text_{number}"] = NO_TRANSCRIPT if utterance.text is None else utterance.text
        row[f"speaker_{number}"] = utterance.speaker
        row[f"sex_{number}"] = utterance.facts.get("sex")
        row[f"utterance_{number}"] = utterance.id
        for kind, audio in signals.items():
            if audio is not None:
                write(f"{kind}_{number}", audio[number - 1])
    row["language"] = scene.utterances[0].language
    return row | {key: facts.get(key) for key in NUMERIC_FACTS}
