import pytest

from sepwer import Whisper, load_corpus
from sepwer.audio import fit_length, read_mono
from sepwer.recognition.listening import levelled


@pytest.fixture(scope="session")
def clips():
    """Two clean clips and one of two talkers, which calibration does not use."""
    utterances = load_corpus().utterances
    first, second, third = (read_mono(utterances[i].path, sample_rate=16_000) for i in (2, 11, 20))
    both = levelled(third) + 0.7 * fit_length(levelled(first), len(third))
    return [levelled(first), levelled(second[:40_000]), levelled(both)]


@pytest.fixture(scope="session")
def tiny():
    return Whisper("tiny.en", window="full")
