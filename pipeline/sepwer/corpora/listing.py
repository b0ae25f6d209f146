"""What a reader finds: utterances, and everything that is wrong with them."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from sepwer.errors import SepwerError, require
from sepwer.languages import language_code
from sepwer.types import Utterance

AUDIO_SUFFIXES = (
    *(".wav", ".w64", ".rf64", ".flac", ".sph", ".aiff", ".aif", ".aifc", ".caf"),
    *(".ogg", ".oga", ".opus", ".mp3", ".aac", ".amr"),
    *(".m4a", ".m4b", ".mp4", ".mov", ".3gp", ".webm", ".weba", ".mka", ".mkv"),
)
_SEXES = {"f": "F", "female": "F", "woman": "F", "w": "F", "m": "M", "male": "M", "man": "M"}
_NOBODY = ("none", "null", "nan", "n/a", "unknown")  # what tables have for an unknown speaker


@dataclass
class Listing:
    """An utterance's language is empty here until the corpus, or the user, has given it."""

    layout: str = ""
    utterances: dict[str, Utterance] = field(default_factory=dict)
    places: dict[str, str] = field(default_factory=dict)  # where each is listed
    problems: list[str] = field(default_factory=list)
    unpaired: list[str] = field(default_factory=list)  # audio without text, or the reverse
    _place: str = ""

    @contextmanager
    def at(self, place: str | Path) -> Iterator[None]:
        """Note an error as a problem at this place, and carry on."""
        self._place = str(place)
        try:
            yield
        except SepwerError as error:
            self.problems.append(f"{place}: {str(error).removeprefix(f'{place}: ')}")

    def add(
        self,
        name: str,
        path: Path,
        text: str,
        *,
        speaker: str = "",
        sex: str = "",
        language: str = "",
        span: tuple[float, float] | None = None,
        channel: int | None = None,
    ) -> None:
        require(is_file(path), f"no file {path}")
        require(name not in self.places, f"{name} is listed twice; see {self.places.get(name)}")
        start, end = span or (0, math.inf)
        require(0 <= start < end, f"{name} starts at {start:g} s and ends at {end:g} s")
        if not text.strip():
            self.unpaired.append(f"{self._place}: the transcript of {name} is empty")
            return
        self.utterances[name] = Utterance(
            id=name,
            speaker="" if speaker.lower() in _NOBODY else speaker,
            text=" ".join(text.split()),
            path=path,
            span=None if (start, end) == (0, math.inf) else span,
            channel=channel,
            language=language and language_code(language),
            facts={"sex": sex_code(sex)},
        )
        self.places[name] = self._place


def sex_code(text: str) -> str | None:
    """F, M or None. Common Voice writes male_masculine."""
    return _SEXES.get(text.strip().lower().partition("_")[0])


def is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:  # a sentence in the wrong column is too long for a name
        return False


def audio_named(folder: Path, stem: str) -> Path:
    """A corpus's FLAC file, or the same in another format."""
    others = (folder / f"{stem}{suffix}" for suffix in (".flac", *AUDIO_SUFFIXES))
    return next(filter(is_file, others), folder / f"{stem}.flac")


@dataclass
class Locator:
    """Finds a manifest's files, also where it was written in another folder or on another machine.

    The first file to be found that way settles the way for all that start alike, so that a
    missing file is never replaced by a namesake.
    """

    folder: Path
    _moves: dict[str, tuple[Path, tuple[str, ...]]] = field(default_factory=dict)
    _written: dict[Path, tuple[str, ...]] = field(default_factory=dict)  # two paths, two files
    _is_in_place: bool = False

    def __call__(self, written: str) -> Path:
        require(written.strip(), "names no audio file")
        parts = PurePosixPath(written.strip().replace("\\", "/")).parts
        parts = (*Path.home().parts, *parts[1:]) if parts[:1] == ("~",) else parts
        if is_file(plain := self.folder.joinpath(*parts)):
            self._is_in_place = True
            return plain
        kind = parts[0] if len(parts) > 1 else ""
        if kind not in self._moves and not self._is_in_place:
            for base, dropped in self._candidates(parts):
                if is_file(base.joinpath(*parts[len(dropped) :])):
                    self._moves[kind] = base, dropped
                    break
        base, dropped = self._moves.get(kind, (self.folder, ()))
        moved = base.joinpath(*parts[len(dropped) :]) if parts[: len(dropped)] == dropped else plain
        return moved if self._written.setdefault(moved, parts) == parts else plain

    def _candidates(self, parts: tuple[str, ...]) -> Iterator[tuple[Path, tuple[str, ...]]]:
        beside = (self.folder / name for name in ("clips", "wavs", "wav", "audio"))
        for base in (*beside, *self.folder.parents[:3], Path.cwd()):
            yield base, ()
        for count in range(1, len(parts)):
            yield self.folder, parts[:count]
            if count < len(parts) - 1:
                yield self.folder.parent, parts[:count]
