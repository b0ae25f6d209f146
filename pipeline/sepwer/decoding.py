"""Opening an audio file: with libsndfile where its header can be trusted, else as a stream."""

import math
import mmap
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

import soundfile

from sepwer.errors import SepwerError, require
from sepwer.types import Array

# Lines of libsndfile's log, with the size that a chunk claims and, if smaller, the one it has.
_CHUNK = re.compile(
    r"(?:RIFF|riff|Riff size|FORM|SSND|Data Size|data) *: (\d+)\b(?: \(should be (\d+)\))?"
)
_Chunks = list[tuple[str, str]]
_PLACEHOLDERS = (0x7F000000, 2**31, 2**32)  # programs that write to a pipe claim about these sizes
_LONGEST_OGG_PAGE = 2**20  # samples
_SHORT = "it ends before its header says it should"


class AudioFile(Protocol):
    channels: int
    sample_rate: int
    can_hold_nan: bool

    @property
    def frames(self) -> int: ...

    def read(self, start: int, stop: int) -> Array:
        """Float32 `(samples, channels)`."""


@contextmanager
def open_audio(path: Path, *, longest: float = math.inf) -> Iterator[AudioFile]:
    """A whole file. A stream of more than `longest` seconds is counted only that far."""
    require(path.is_file(), f"{path}: no such audio file")
    require(size := path.stat().st_size, f"{path}: is empty")
    require(path.suffix.lower() != ".raw", f"{path}: raw audio does not say its sample rate")
    is_unfinished = False
    if (file := _with_libsndfile(path)) is not None:
        with file:
            chunks = [] if file.format == "FLAC" else _CHUNK.findall(file.extra_info)
            require(not _is_truncated(path, file, chunks), f"{path}: is truncated: {_SHORT}")
            is_wav = file.format in ("WAV", "WAVEX")
            is_unfinished = is_wav and (not file.frames or _goes_on(path, size, chunks))
            if not is_unfinished and _knows_length(path, file):
                require(file.frames, f"{path}: holds no samples")
                yield _Plain(path, file)
                return
    from sepwer.streams import open_stream

    yield open_stream(path, is_unfinished=is_unfinished, longest=longest)


def _with_libsndfile(path: Path) -> soundfile.SoundFile | None:
    try:
        # Its MP3 decoder guesses at lengths, and prints its doubts.
        return None if path.suffix.lower() == ".mp3" else soundfile.SoundFile(path)
    except soundfile.LibsndfileError as error:
        with _mapped(path) as content:
            require(
                content[:4] not in (b"RIFF", b"RF64", b"FORM", b"OggS"),  # PyAV would read a part
                f"{path}: not readable as audio: damaged, joined from several files, or of a rare "
                f"codec ({error.error_string})",
            )
        return None


class _Plain:
    def __init__(self, path: Path, file: soundfile.SoundFile) -> None:
        self._path, self._file = path, file
        self.channels, self.sample_rate, self.frames = file.channels, file.samplerate, file.frames
        self.can_hold_nan = file.subtype in ("FLOAT", "DOUBLE")

    def read(self, start: int, stop: int) -> Array:
        file, first = self._file, start
        if file.subtype == "VORBIS":  # a seek into the last page lands on the wrong sample
            first = min(start, max(0, self.frames - _LONGEST_OGG_PAGE))
        try:
            if first != file.tell():
                file.seek(first)
            audio: Array = file.read(stop - first, dtype="float32", always_2d=True)
        except soundfile.LibsndfileError as error:
            raise SepwerError(
                f"{self._path}: not readable as audio: truncated or damaged ({error.error_string})"
            ) from None
        require(len(audio) == stop - first, f"{self._path}: is truncated: {_SHORT}")
        return audio[start - first :]


def _knows_length(path: Path, file: soundfile.SoundFile) -> bool:
    if file.format == "OGG":
        with _mapped(path) as content:  # joined files have a first page each
            return content.find(b"OggS\0\2", 1) < 0
    return bool("MPEG" not in file.subtype and file.seekable() and file.frames < 2**62)


def _goes_on(path: Path, size: int, chunks: _Chunks) -> bool:
    """Whether samples follow the end that a WAV header gives, as when a recorder was stopped."""
    end = 8 + max((int(claimed) for claimed, _ in chunks), default=size)
    if size - end < 4096:
        return False
    with _mapped(path) as content:
        return not re.match(rb"\0?(ID3|id3|APETAGEX|LIST)", content[end : end + 9])


def _is_truncated(path: Path, file: soundfile.SoundFile, chunks: _Chunks) -> bool:
    """Both libraries read what is left of such a file, and only libsndfile's log tells of some."""
    if file.format == "NIST":
        with _mapped(path) as content:
            count = re.search(rb"sample_count -i (\d+)", content[:1024])
        return bool(count and int(count[1]) > file.frames)
    if file.format == "OGG":
        with _mapped(path) as content:
            page = content[content.rfind(b"OggS") :]
        return len(page) < 27 or len(page) < 27 + page[26] + sum(page[27 : 27 + page[26]])
    # The samples' chunk comes last, unless long tags fill the log. Wave64 notes only the outer one.
    claimed, real = chunks[0 if file.format == "W64" else -1] if chunks else (0, "")
    is_short = bool(real) and int(real) + 1 < int(claimed)
    return is_short and all(abs(int(claimed) - size) > 2**16 for size in _PLACEHOLDERS)


@contextmanager
def _mapped(path: Path) -> Iterator[mmap.mmap]:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        yield content
