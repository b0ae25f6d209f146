"""Transcribing audio files on all cores."""

import functools
import math
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from sepwer.audio import inspect_audio, read_audio
from sepwer.recognition import Whisper, listen
from sepwer.runner.plan import Part
from sepwer.runner.workers import Guard, in_order, in_workers
from sepwer.types import SAMPLE_RATE, Recognizer

_BATCH = 16


def transcribe_files(
    files: Sequence[str | Path], recognizer: Recognizer | None = None, *, jobs: int | None = None
) -> Iterator[str]:
    """Each file's text, in order, from its first channel. The default recogniser is Whisper."""
    recognizer = recognizer or Whisper()
    paths = [Path(file) for file in files]
    for path in paths:
        inspect_audio(path)
    getattr(recognizer, "prepare", lambda: None)()
    size = max(1, min(_BATCH, math.ceil(len(paths) / (jobs or os.cpu_count() or 1))))
    batches = [paths[start : start + size] for start in range(0, len(paths), size)]
    work = functools.partial(_transcribe, Part(recognizer))
    limit = getattr(recognizer, "max_workers", None)
    for texts in in_order(in_workers(work, batches, jobs=jobs, max_workers=limit)):
        yield from texts


def _transcribe(recognizer: Part, paths: list[Path], guard: Guard) -> list[str]:
    recognizer.ready = recognizer.ready or recognizer.value.load()
    clips = [read_audio(path, sample_rate=SAMPLE_RATE)[0][0].copy() for path in paths]
    return listen(recognizer.ready, clips)
