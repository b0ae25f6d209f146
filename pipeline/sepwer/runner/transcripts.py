"""Transcribing audio files, or a meeting's turns, on all cores."""

import functools
import math
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from sepwer.audio import inspect_audio, read_audio
from sepwer.errors import SepwerError, explain
from sepwer.plugins.recognizers import Listener, as_listener
from sepwer.progress import with_progress
from sepwer.recognition import Whisper
from sepwer.recognition.speech import find_speech
from sepwer.runner.workers import Guard, count_cores, in_order, in_workers
from sepwer.types import SAMPLE_RATE, Array, Recognizer, Segment

Item = TypeVar("Item")
_BATCH = 32
_CORES_PER_WORKER = 2  # in a meeting, where the workers' copies of the model are most of the memory


def transcribe_files(
    files: Sequence[str | Path], recognizer: Recognizer | None = None, *, jobs: int | None = None
) -> Iterator[str]:
    """Each file's text, in order, from its first channel. The default recogniser is Whisper."""
    listener = as_listener(recognizer or Whisper())
    paths = [Path(file) for file in files]
    for path in paths:
        inspect_audio(path)
    listener.plug_in.ask("prepare")
    yield from _in_batches(_files_texts, listener, paths, workers=count_cores(jobs), jobs=jobs)


def prepare(listener: Listener, *, jobs: int | None) -> None:
    """A model's first calibration takes over a gigabyte, which only a process's end gives back."""
    if listener.is_built_in:
        list(in_workers(lambda own, _: own.plug_in.ask("prepare"), [listener], jobs=jobs))
    listener.plug_in.ask("prepare")


def transcribe_turns(
    turns: Sequence[Segment], clips: Sequence[Array], listener: Listener, *, jobs: int | None
) -> list[Segment]:
    """The words in each turn's clip, as pieces in order of time."""
    pieces = [
        (turn, clip[start:end], start)
        for turn, clip in zip(turns, clips, strict=True)
        for start, end in find_speech(clip)
    ]
    audio = [piece for _, piece, _ in pieces]
    workers = math.ceil(count_cores(jobs) / _CORES_PER_WORKER)
    texts = _in_batches(_pieces_texts, listener, audio, workers=workers, jobs=jobs)
    shown = with_progress(texts, total=len(pieces), unit="pieces transcribed")
    segments = []
    for (turn, piece, first), text in zip(pieces, shown, strict=True):
        start = turn.start + first / SAMPLE_RATE
        end = min(start + len(piece) / SAMPLE_RATE, turn.end)
        if words := " ".join(text.split()):
            segments.append(Segment(speaker=turn.speaker, start=start, end=end, text=words))
    return sorted(segments, key=lambda segment: segment.start)


def _in_batches(
    work: Callable[[Listener, list[Item], Guard], list[str]],
    listener: Listener,
    items: list[Item],
    *,
    workers: int,
    jobs: int | None,
) -> Iterator[str]:
    workers = min(workers, listener.max_workers or workers)
    size = max(1, min(_BATCH, math.ceil(len(items) / workers)))
    batches = [items[start : start + size] for start in range(0, len(items), size)]
    finished = in_workers(
        functools.partial(work, listener), batches, jobs=jobs, max_workers=workers
    )
    for texts in in_order(finished):
        yield from texts


def _files_texts(listener: Listener, paths: list[Path], guard: Guard) -> list[str]:
    clips = [read_audio(path, sample_rate=SAMPLE_RATE)[0][0].copy() for path in paths]
    return _guarded(listener, listener, clips, guard)


def _pieces_texts(listener: Listener, pieces: list[Array], guard: Guard) -> list[str]:
    return _guarded(listener.whole, listener, pieces, guard)


def _guarded(
    transcribe: Callable[[list[Array]], list[str]],
    listener: Listener,
    clips: list[Array],
    guard: Guard,
) -> list[str]:
    try:
        with guard("the recogniser", listener.time_limit(sum(map(len, clips)) / SAMPLE_RATE)):
            return transcribe(clips)
    except Exception as error:  # such as a model that does not load
        raise SepwerError(f"the recogniser failed: {explain(error)}") from None
