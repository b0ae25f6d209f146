"""Cutting a stream into its stretches of speech, so that only those are transcribed.

Every level is judged against the stream's own. The rule is in docs/meetings.md.
"""

import itertools
from collections.abc import Sequence

import numpy as np

from sepwer.recognition.listening import (
    AVERAGED,
    BANDS,
    FRAME,
    STEADY,
    averaged,
    band_powers,
    is_silent,
    split,
    transcribe_whole,
)
from sepwer.types import SAMPLE_RATE, Array, Transcriber

_PER_SECOND = SAMPLE_RATE // FRAME  # frames
# dB against the stream's level of speech. Cross-talk comes in bursts, while a quiet talker goes on.
_LOUD = -13  # for one second
_QUIET = -19  # for most of four
_FAINT = -27  # for a syllable, next to either
# Seconds:
_REACH = 0.5  # from clear speech, within which a faint sound is a word of the same turn
_MARGIN = 0.3  # kept around a stretch
_PAUSE = 1.5  # the shortest that is left out
_UNBROKEN = 1.5  # a sound that holds its level for so long is not speech
_LONGEST = 30  # piece: Whisper's window


def hear(transcriber: Transcriber, clips: Sequence[Array]) -> list[list[tuple[float, float, str]]]:
    """Each mono 16 kHz clip's pieces of text, with their starts and ends in seconds."""
    spans = [(index, *span) for index, clip in enumerate(clips) for span in find_speech(clip)]
    texts = transcribe_whole(transcriber, [clips[index][start:end] for index, start, end in spans])
    pieces: list[list[tuple[float, float, str]]] = [[] for _ in clips]
    for (index, start, end), text in zip(spans, texts, strict=True):
        if text:
            pieces[index].append((start / SAMPLE_RATE, end / SAMPLE_RATE, text))
    return pieces


def listen(transcriber: Transcriber, clips: Sequence[Array]) -> list[str]:
    """Each clip's text."""
    return [" ".join(text for _, _, text in pieces) for pieces in hear(transcriber, clips)]


def find_speech(clip: Array) -> list[tuple[int, int]]:
    """The start and end of each piece to transcribe, in samples. Speech throughout stays whole."""
    spans: list[tuple[int, int]] = []
    for start, end in _stretches(clip):
        lengths = map(len, split(clip[start:end], _LONGEST * SAMPLE_RATE))
        spans += itertools.pairwise(itertools.accumulate(lengths, initial=start))
    return [(start, end) for start, end in spans if not is_silent(clip[start:end])]


def _stretches(clip: Array) -> list[tuple[int, int]]:
    """What is left between the long pauses."""
    if len(clip) < _PAUSE * SAMPLE_RATE:
        return [(0, len(clip))]
    loudness, noise = _loudness(clip)
    if not loudness.any():
        return []
    level = _speech_level(loudness)
    if level < noise:  # in so much noise, words could not be told from pauses
        return [(0, len(clip))]
    loudness /= level
    over_a_second = _around(loudness, 0.5)
    goes_on = _around(over_a_second > 10 ** (_QUIET / 10), 2) > 0.5
    is_clear = goes_on | (over_a_second > 10 ** (_LOUD / 10))
    is_word = (loudness > 10 ** (_FAINT / 10)) & (_around(is_clear, _REACH) > 0)
    is_speech = _around(is_word, _MARGIN) > 0
    pauses = np.flatnonzero(np.diff(is_speech, prepend=True, append=True)).reshape(-1, 2)
    pauses = pauses[pauses[:, 1] - pauses[:, 0] >= _PAUSE * _PER_SECOND]
    edges = [0, *np.minimum(pauses.ravel() * FRAME, len(clip)).tolist(), len(clip)]
    return [(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True) if start < end]


def _loudness(clip: Array) -> tuple[Array, float]:
    """Each frame's power beyond steady sound (hiss, hum or applause), and the noise floor."""
    from scipy.ndimage import grey_opening

    levels = averaged(band_powers(clip))
    steady = grey_opening(levels, size=(round(_UNBROKEN * _PER_SECOND), 1))
    weights = (np.arange(BANDS) + 0.5) ** -2  # the band powers rise by 6 dB an octave
    loudness = np.maximum(levels - STEADY * steady, 0) @ weights
    centred = np.pad(loudness, AVERAGED // 2, mode="edge")
    return centred, float(np.quantile(steady @ weights, 0.1))


def _speech_level(loudness: Array) -> float:
    """The median of the top 10 dB: the stream's own talker, however much of it is cross-talk."""
    ranked = np.sort(loudness[loudness > 0])
    # Past the frames that slammed doors, coughs and laughs take up.
    top = ranked[-max(round(_UNBROKEN * _PER_SECOND), len(ranked) // 200) :][0]
    return float(np.median(ranked[ranked >= top / 10]))


def _around(values: Array, seconds: float) -> Array:
    """The mean of the frames within so many seconds of each."""
    frames = round(seconds * _PER_SECOND)
    window = np.full(2 * frames + 1, 1 / (2 * frames + 1))
    return np.convolve(values, window)[frames : frames + len(values)]
