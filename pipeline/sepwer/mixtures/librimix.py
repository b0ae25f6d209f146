"""LibriMix's metadata, as rows of a manifest of mixtures."""

from collections.abc import Mapping
from pathlib import Path

from sepwer.audio import duration, inspect_audio
from sepwer.corpora.download import ARCHIVES, fetched_folder
from sepwer.corpora.listing import Locator
from sepwer.corpora.loading import survey
from sepwer.errors import require
from sepwer.types import Utterance

Row = dict[str, str]


def is_librimix(names: list[str] | Row) -> bool:
    return "mixture_id" in names and "source_1_path" in names


def librispeech(corpus: str | Path | None, manifest: Path) -> dict[str, Utterance]:
    """The utterances of this corpus, or else of those that were fetched."""
    roots = [corpus] if corpus else [name for name in ARCHIVES if fetched_folder(name).exists()]
    require(roots, f"{manifest}: LibriMix has no transcripts; add --corpus with LibriSpeech's path")
    return {name: u for root in roots for name, u in survey(root)[1].utterances.items()}


def as_manifest_row(row: Row, speech: Mapping[str, Utterance], locate: Locator) -> Row:
    require(
        row.get("mixture_path"),
        "this file says how to make LibriMix; give a mixture_*.csv of the mixtures that it made",
    )
    mixture = locate(row["mixture_path"])
    seconds = inspect_audio(mixture).seconds
    converted = {"id": row["mixture_id"], "mixture": str(mixture)}
    names = row["mixture_id"].split("_")
    if "noise_path" in row and "source_2_path" not in row:
        names = names[:1]  # mix_single has only the first talker, in noise
    require(
        f"source_{len(names)}_path" in row and f"source_{len(names) + 1}_path" not in row,
        f"{row['mixture_id']} does not name one LibriSpeech utterance for each source",
    )
    for number, name in enumerate(names, 1):
        require(name in speech, f"the corpus has no utterance {name}")
        utterance = speech[name]
        require(
            duration(utterance) < seconds + 0.1,
            f"the mixture ends before {name} does, so its words cannot be scored: "
            "use LibriMix's max mode, not min",
        )
        converted |= {
            f"utterance_{number}": name,
            f"text_{number}": utterance.text or "",
            f"speaker_{number}": utterance.speaker,
            f"sex_{number}": str(utterance.facts.get("sex") or ""),
            f"clean_{number}": str(utterance.path),
            f"reference_{number}": str(locate(row.get(f"source_{number}_path", ""))),
        }
    return converted
