"""Writing scenes as WAV files with a manifest, for outside systems to separate."""

import csv
import io
import json
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

from sepwer.annotations import to_rttm, to_seglst
from sepwer.audio import save_wav, speaker_tracks
from sepwer.files import drafted, write_files
from sepwer.formulas import guarded
from sepwer.mixtures.manifest import FACTORS, NO_TRANSCRIPT, NUMERIC_FACTS
from sepwer.points import point_label, sweep_points
from sepwer.types import Array, Fact, Mixture, Scene


def write_mixtures(
    scenes: Sequence[Scene],
    folder: Path,
    *,
    apply: Callable[..., Iterable[dict[str, Fact]]] = map,
) -> Path:
    """Render scenes to WAV files, and write the manifest that `read_mixtures` reads.

    `apply` is `map`, or one like it that uses other processes. Nothing appears unless all does.
    """
    with drafted(folder) as draft:
        rows = list(apply(partial(_write_scene, folder=draft), scenes))
        for row, point in zip(rows, sweep_points(scenes), strict=True):
            row |= _point_columns(point)
        (draft / "manifest.csv").write_text(_as_csv(rows), encoding="utf-8", newline="")
    return folder / "manifest.csv"


def _point_columns(point: dict[str, Fact]) -> dict[str, Fact]:
    factors = json.dumps(point, ensure_ascii=False) if point else ""
    return {"group": point_label(point), FACTORS: factors}


def _as_csv(rows: Sequence[dict[str, Fact]]) -> str:
    columns = list({column: None for row in rows for column in row})
    writer = csv.DictWriter(text := io.StringIO(), columns)
    writer.writeheader()
    for row in rows:
        writer.writerow({k: guarded(v) if isinstance(v, str) else v for k, v in row.items()})
    return text.getvalue()


def _write_scene(scene: Scene, folder: Path) -> dict[str, Fact]:
    mixture = scene.render()
    facts = {**scene.facts(), **mixture.facts}
    row: dict[str, Fact] = {"id": scene.name, "draw": scene.draw}

    def write(column: str, audio: Array) -> None:
        (folder / column).mkdir(exist_ok=True)
        row[column] = file = f"{column}/{scene.name}.wav"
        save_wav(folder / file, audio, sample_rate=mixture.sample_rate)

    write("mixture", mixture.observed)
    row |= _write_turns(scene.name, mixture, folder)
    signals = {
        "reference": mixture.dry,
        "clean": mixture.clean,
        "image": mixture.images,
        "reverberant": mixture.reverberant,
        "early": mixture.early,
    }
    for number, utterance in enumerate(scene.utterances, 1):
        if not mixture.takes_turns:
            row[f"text_{number}"] = NO_TRANSCRIPT if utterance.text is None else utterance.text
        row[f"speaker_{number}"] = utterance.speaker
        row[f"sex_{number}"] = utterance.facts.get("sex")
        row[f"utterance_{number}"] = utterance.id
        for kind, audio in signals.items():
            if audio is not None:
                write(f"{kind}_{number}", audio[number - 1])
    size = {"samples": mixture.observed.shape[1], "sample_rate": mixture.sample_rate}
    for kind, clips in mixture.by_turn.items():
        for number, track in enumerate(speaker_tracks(mixture.segments, clips, **size), 1):
            write(f"{kind}_{number}", track)
    row["language"] = scene.utterances[0].language
    return row | {key: facts.get(key) for key in NUMERIC_FACTS}


def _write_turns(name: str, mixture: Mixture, folder: Path) -> dict[str, Fact]:
    """The columns that name them. A meeting's RTTM is there for outside systems that are guided."""
    files, columns = {}, dict[str, Fact]()
    if mixture.takes_turns:
        columns["annotation"] = file = f"annotation/{name}.json"
        files[folder / file] = to_seglst({name: mixture.segments})
        files[folder / f"annotation/{name}.rttm"] = to_rttm({name: mixture.segments})
    if mixture.diarization is not None:
        columns["diarization"] = file = f"diarization/{name}.rttm"
        files[folder / file] = to_rttm({name: mixture.diarization})
    write_files(files)
    return columns
