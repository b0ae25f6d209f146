"""Separating one recording."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sepwer.errors import SepwerError, SepwerWarning, require
from sepwer.plugins.methods import as_method
from sepwer.plugins.naming import parse_method
from sepwer.separation.channels import sound_channels
from sepwer.separation.checks import as_channels, check_count
from sepwer.types import MAX_TALKERS, Array


def separate(
    audio: ArrayLike, method: Any = "best", *, sample_rate: int, n_sources: int = 2, seed: int = 0
) -> Array:
    """`(channels, samples)` -> float32 `(n_sources, samples)`, lined up with the input.

    Faulty microphones are left out, with a warning that says which and why.
    """
    channels = as_channels(audio)
    check_count("sample_rate", sample_rate, 1000, 384_000)
    check_count("the number of talkers", n_sources, highest=MAX_TALKERS)
    check_count("seed", seed, 0, 2**64)
    separator = as_method(parse_method(method) if isinstance(method, str) else method)
    require(not separator.is_oracle, "an oracle needs references: use it in a run")
    require(not separator.is_guided, "it needs to know who speaks when: use `sepwer meeting`")
    separator.check(mics=len(channels), n_sources=n_sources)
    sound = sound_channels(channels, sample_rate=sample_rate)
    if sound.note:
        channels = channels[list(sound.kept)]
        try:
            separator.check(mics=len(channels), n_sources=n_sources)
        except SepwerError as error:
            raise SepwerError(f"{error}: {sound.note}") from None
        warnings.warn(sound.note, SepwerWarning, stacklevel=2)
    rng = np.random.default_rng(seed)
    return separator(channels, sample_rate=sample_rate, n_sources=n_sources, rng=rng)
