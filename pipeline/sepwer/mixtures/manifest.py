"""Existing mixtures, listed in a manifest with their transcripts and optional references."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from sepwer.audio import check_mixture, span_seconds
from sepwer.corpora.languages import is_foreign
from sepwer.corpora.listing import Locator, sex_code
from sepwer.digest import seed_from
from sepwer.errors import SepwerError, require
from sepwer.formulas import unguarded
from sepwer.languages import language_code
from sepwer.mixtures import libricss, librimix
from sepwer.mixtures.channels import channel_files, check_channels, recording_name
from sepwer.mixtures.scene import Files, RecordedScene
from sepwer.mixtures.spans import read_span, span_in
from sepwer.mixtures.turns import Excerpt, TurnFiles
from sepwer.text_files import number, read_table
from sepwer.types import MAX_TALKERS, SAMPLE_RATE, Fact, Segment, Utterance, talker_texts

_TALKER_COLUMN = re.compile(
    r"(text|speaker|sex|utterance|reference|clean|image|reverberant|early)_?(\d+)"
)
_TRANSCRIPT_COLUMN = re.compile(r"text_?1")
_MIXTURE_COLUMN = re.compile(r"mixture(?:_?(\d+))?")
NUMERIC_FACTS = ("rt60", "rt60_measured", "snr", "angle", "overlap")
_SLACK = 1.0  # seconds by which a reference may outlast its mixture
FACTORS = "swept_factors"
NO_TRANSCRIPT = "<none>"


def read_mixtures(
    manifest: str | Path,
    *,
    seed: int = 0,
    language: str | None = None,
    corpus: str | Path | None = None,
) -> list[RecordedScene]:
    """The scenes of a manifest, of LibriCSS's folder, or of LibriMix's metadata.

    LibriMix takes its transcripts from the LibriSpeech `corpus`.
    """
    path = Path(manifest).expanduser().absolute()
    if path.is_dir() and not (path / "manifest.csv").exists():
        rows, folder = libricss.sessions(path), path
        require(rows, f"{path}: has no manifest.csv, and no session of LibriCSS")
    else:
        path = path / "manifest.csv" if path.is_dir() else path
        expected = "the columns mixture and text_1, or mixture and annotation"
        rows, folder = read_table(path, is_header=_is_header, expected=expected), path.parent
    is_librimix = librimix.is_librimix(rows[0][1]) and "mixture" not in rows[0][1]
    require(is_librimix or not corpus, f"{path} has its own transcripts: it takes no --corpus")
    speech = librimix.librispeech(corpus, path) if is_librimix else {}
    scenes, locate = [], Locator(folder)
    names = [(row.get("id", ""), Path(row.get("mixture", "")).stem) for _, row in rows]
    turn_files = TurnFiles([name for pair in names for name in pair if name])
    for place, cells in rows:
        row = {column: unguarded(cell) for column, cell in cells.items()}
        try:
            row = librimix.as_manifest_row(row, speech, locate) if is_librimix else row
            row |= {"language": language} if language else {}
            scenes.append(_read_scene(row, locate, turn_files, seed))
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
    has_text = "annotation" in names or any(map(_TRANSCRIPT_COLUMN.fullmatch, names))
    return (any(map(_MIXTURE_COLUMN.fullmatch, names)) and has_text) or librimix.is_librimix(names)


def _read_scene(
    row: dict[str, str], locate: Locator, turn_files: TurnFiles, seed: int
) -> RecordedScene:
    channels, span = _read_channels(row, locate), read_span(row)
    info = check_channels(channels, span)
    name = row.get("id") or recording_name(channels) + (f"@{span[0]:.2f}s" if span else "")
    span_seconds(channels[0], info, span, of=name)
    excerpt = Excerpt([recording_name(channels), name], info.seconds, span)
    segments: tuple[Segment, ...] = ()
    diarization = None
    if row.get("annotation"):
        segments = turn_files.reference(locate(row["annotation"]), excerpt)
    if row.get("diarization"):
        diarization = turn_files.diarization(locate(row["diarization"]), excerpt)
    talkers = _meeting_talkers(row, segments) if segments else _read_talkers(row)

    def files(column: str) -> Files:
        paths = tuple(locate(talker[column]) for talker in talkers if column in talker)
        require(len(paths) in (0, len(talkers)), f"give {column}_N for every talker or for none")
        headers = {file: check_mixture(file, span) for file in paths}
        for file, header in headers.items():
            if span:
                span_in(
                    file, span, whole=info.seconds, may_be_short=column == "clean" and not segments
                )
            require(
                span or not segments or header.seconds > info.seconds - _SLACK,
                f"{file} is not lined up with its meeting, which lasts {info.seconds:.1f} s",
            )
            require(
                header.seconds < info.seconds + _SLACK,
                f"{file} lasts {header.seconds:.1f} s, but its mixture only {info.seconds:.1f} s",
            )
        widths = {header.channels for header in headers.values()}
        require(len(widths) <= 1, f"the {column}_N files differ in their number of channels")
        return paths or None

    clean = files("clean") or files("reference")
    tracks, clean = (clean, None) if segments else (None, clean)
    utterances = tuple(
        Utterance(
            id=talker.get("utterance", f"{name}-{index + 1}"),
            speaker=talker.get("speaker", ""),
            text=None if talker["text"] == NO_TRANSCRIPT else " ".join(talker["text"].split()),
            path=clean[index] if clean else None,
            span=span_in(clean[index], span, whole=info.seconds, may_be_short=True)
            if clean and span
            else None,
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
        path=channels[0],
        more_channels=tuple(channels[1:]),
        span=span,
        mics=info.channels,
        sample_rate=8000 if info.sample_rate <= 8000 else SAMPLE_RATE,
        utterances=utterances,
        references=None if segments else files("reference"),
        images=files("image"),
        reverberant=files("reverberant"),
        early=files("early"),
        segments=segments,
        diarization=diarization,
        clean=tracks,
        label=row.get("group", ""),
        factors=_read_factors(row.get(FACTORS, "")),
        known=tuple((key, number(key, row[key])) for key in NUMERIC_FACTS if row.get(key)),
    )


def _read_channels(row: dict[str, str], locate: Locator) -> list[Path]:
    """The files of the column `mixture`, or of `mixture_1`, `mixture_2` and so on."""
    matches = (_MIXTURE_COLUMN.fullmatch(column) for column, cell in row.items() if cell)
    columns = {int(match[1] or -1): match[0] for match in matches if match}
    require(columns, "names no mixture file")
    require(len(columns) == 1 or -1 not in columns, "give mixture or mixture_N, not both")
    return channel_files([locate(row[columns[number]]) for number in sorted(columns)])


def _read_factors(cell: str) -> dict[str, Fact]:
    """JSON keeps a number apart from text that looks like one, also through a spreadsheet."""
    try:
        factors = json.loads(cell or "{}")
    except (ValueError, RecursionError):
        factors = None
    require(
        isinstance(factors, dict) and all(isinstance(value, Fact) for value in factors.values()),
        f'{FACTORS} must be like {{"rt60": 0.2, "room": "office"}}, not {cell[:80]}',
    )
    return dict(factors)


def _talker_cells(row: dict[str, str]) -> dict[int, dict[str, str]]:
    """The cells that are filled in for each talker, by column name without its number."""
    talkers: dict[int, dict[str, str]] = {}
    for column, cell in row.items():
        if cell and (match := _TALKER_COLUMN.fullmatch(column)):
            talkers.setdefault(int(match[2]), {})[match[1]] = cell
    return talkers


def _meeting_talkers(row: dict[str, str], segments: Sequence[Segment]) -> list[dict[str, str]]:
    """The annotation's talkers, each with the cells of the `speaker_N` that names them."""
    texts = dict(
        zip(dict.fromkeys(s.speaker for s in segments), talker_texts(segments), strict=True)
    )
    talkers = {name: {"speaker": name, "utterance": name} for name in texts}
    for index, cells in _talker_cells(row).items():
        require(
            not cells.keys() & {"image", "early"},
            "a meeting has no signal metrics, and so takes no image_N or early_N",
        )
        require(
            "text" not in cells
            or cells["text"].split() in [(t or "").split() for t in texts.values()],
            f"text_{index} is not what a talker of the annotation says: give only one of them",
        )
        require(
            "speaker" in cells or cells.keys() == {"text"},
            f"speaker_{index} must give that talker's name in the annotation",
        )
        talkers.get(cells.get("speaker", ""), {}).update(cells)
    return [talkers[name] | {"text": text or NO_TRANSCRIPT} for name, text in texts.items()]


def _read_talkers(row: dict[str, str]) -> list[dict[str, str]]:
    talkers = _talker_cells(row)
    require(0 not in talkers, "talkers are numbered from 1, not 0")
    count = max(talkers, default=1)
    require(count <= MAX_TALKERS, f"at most {MAX_TALKERS} talkers fit in a scene")
    for index in range(1, count + 1):
        require("text" in talkers.get(index, {}), f"text_{index} is empty")
    return [talkers[index] for index in sorted(talkers)]
