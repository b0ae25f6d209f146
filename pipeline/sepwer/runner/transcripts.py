"""Transcribing audio files on all cores."""

import functools
import math
from collections.abc import Iterator, Sequence
from pathlib import Path

from sepwer.audio import inspect_audio, read_audio
from sepwer.plugins.recognizers import Listener, as_listener
from sepwer.recognition import Whisper
from sepwer.runner.workers import Guard, count_cores, in_order, in_workers
from sepwer.types import SAMPLE_RATE, Recognizer

_BATCH = 32


def transcribe_files(
    files: Sequence[str | Path], recognizer: Recognizer | None = None, *, jobs: int | None = None
) -> Iterator[str]:
    """Each file's text, in order, from its first channel. The default recogniser is Whisper."""
    listener = as_listener(recognizer or Whisper())
    paths = [Path(file) for file in files]
    for path in paths:
        inspect_audio(path)
    listener.plug_in.ask("prepare")
    limit = listener.max_workers
    size = max(1, min(_BATCH, math.ceil(len(paths) / min(count_cores(jobs), limit or 1024))))
    batches = [paths[start : start + size] for start in range(0, len(paths), size)]
    work = functools.partial(_transcribe, listener)
    for texts in in_order(in_workers(work, batches, jobs=jobs, max_workers=limit)):
        yield from texts


def _transcribe(listener: Listener, paths: list[Path], guard: Guard) -> list[str]:
    clips = [read_audio(path, sample_rate=SAMPLE_RATE)[0][0].copy() for path in paths]
    with guard("the recogniser", listener.time_limit(sum(map(len, clips)) / SAMPLE_RATE)):
        return listener(clips)
