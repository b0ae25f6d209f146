"""LibriCSS's folder, as rows of a manifest of mixtures."""

from pathlib import Path

from sepwer.annotations import timed_segment
from sepwer.errors import SepwerError, require
from sepwer.text_files import read_lines
from sepwer.types import Segment

_INFO = "transcription/meeting_info.txt"
_RECORDING = "record/raw_recording.wav"
_FIELDS = "a start, end, speaker, utterance and text, with tabs between"
_DEPTHS = ("", "*/", "*/*/", "*/*/*/")  # a session, a condition, for_release, or the one above


def sessions(folder: Path) -> list[tuple[str, dict[str, str]]]:
    """A place and a row for each session in the folder. Its condition is its group."""
    found = sorted(
        {
            file.parent.parent
            for depth in _DEPTHS
            for part in (_INFO, _RECORDING)
            for file in folder.glob(depth + part)
        }
    )
    is_unique = len({session.name for session in found}) == len(found)
    return [
        (
            str(session),
            {
                "id": session.name if is_unique else f"{session.parent.name}-{session.name}",
                "mixture": str(session / _RECORDING),
                "annotation": str(session / _INFO),
                "group": session.parent.name,
            },
        )
        for session in found
    ]


def is_info(path: Path) -> bool:
    return path.name == Path(_INFO).name


def read_info(path: Path) -> list[Segment]:
    """The turns under its header."""
    turns: list[Segment] = []
    for place, line in read_lines(path):
        fields = [field.strip() for field in line.split("\t")]
        if not turns and not any(field[:1].isdigit() for field in fields[:2]):
            continue
        try:
            require(len(fields) == 5, f"needs {_FIELDS}")
            start, end, speaker, _, text = fields
            turns.append(timed_segment(speaker, start, end, " ".join(text.split())))
        except SepwerError as error:
            raise SepwerError(f"{place}: {error}") from None
    require(turns, f"{path}: has no line of {_FIELDS}")
    return turns
