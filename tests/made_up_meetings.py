"""Transcripts of meetings drawn from a known model."""

from dataclasses import replace

import numpy as np

from sepwer.types import Segment

_FREQUENCIES = np.cumsum(1 / np.arange(1, 5001))  # Zipf's law


def _words(rng, count):
    ranks = np.searchsorted(_FREQUENCIES, rng.random(count) * _FREQUENCIES[-1])
    return ["w" + str(rank).translate(str.maketrans("0123456789", "bcdfgjkmpq")) for rank in ranks]


def _garbled(rng, text, rate):
    said, heard = text.split(), []
    for word, chance, other in zip(
        said, rng.random(len(said)), _words(rng, len(said)), strict=True
    ):
        if chance >= rate:
            heard.append(word)
        elif chance >= 0.3 * rate:
            heard += [other] if chance < 0.85 * rate else [word, other]
    return " ".join(heard)


def make_meeting(seconds, talkers, *, wrong=0.1, confused=0.05, leaked=0.0, seed=0):
    """A reference, and a stream for each talker.

    The shares are of words misheard, of turns given to anyone, and of turns in each other stream.
    """
    rng = np.random.default_rng(seed)
    reference, streams, start = [], [[] for _ in range(talkers)], 0.0
    while start < seconds:
        count = rng.integers(1, 4) if rng.random() < 0.25 else rng.integers(5, 45)
        talker = len(reference) if len(reference) < talkers else rng.integers(talkers)
        text, end = " ".join(_words(rng, count)), start + count / 2.4
        reference.append(Segment(speaker=str(talker), start=start, end=end, text=text))
        home = rng.integers(talkers) if rng.random() < confused else talker
        for number, stream in enumerate(streams):
            if number == home or rng.random() < leaked:
                heard = _garbled(rng, text, wrong if number == home else 0.4)
                stream.append(replace(reference[-1], speaker=str(number), text=heard))
        start += (end - start) * rng.uniform(0.7, 1.1)
    return reference, streams
