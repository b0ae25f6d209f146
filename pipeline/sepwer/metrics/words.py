"""Counting word and character errors in normalised text, and pairing outputs with talkers."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass

import jiwer
import numpy as np

from sepwer.languages import UNSPACED_LANGUAGES


@dataclass(frozen=True)
class ErrorCounts:
    """Counts add; rates are derived from their sums."""

    words: int = 0
    substitutions: int = 0
    deletions: int = 0
    insertions: int = 0
    characters: int = 0
    character_errors: int = 0

    @property
    def errors(self) -> int:
        return self.substitutions + self.deletions + self.insertions

    def __add__(self, other: "ErrorCounts") -> "ErrorCounts":
        return ErrorCounts(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))


def count_errors(reference: str, hypothesis: str, language: str = "en") -> ErrorCounts:
    """Spaces count as characters, except in languages that are written without them."""
    if language in UNSPACED_LANGUAGES:
        letters = jiwer.process_characters(reference.replace(" ", ""), hypothesis.replace(" ", ""))
    else:
        letters = jiwer.process_characters(reference, hypothesis)
    words = jiwer.process_words(reference, hypothesis)
    return ErrorCounts(
        words=words.hits + words.substitutions + words.deletions,
        substitutions=words.substitutions,
        deletions=words.deletions,
        insertions=words.insertions,
        characters=letters.hits + letters.substitutions + letters.deletions,
        character_errors=letters.substitutions + letters.deletions + letters.insertions,
    )


def pair_by_words(
    references: Sequence[str | None], hypotheses: Sequence[str], language: str = "en"
) -> list[int | None]:
    """For each talker, the output that gives the fewest errors in all (cpWER), or None.

    A talker without an output costs deletions, and an output without a talker insertions.
    A source without a transcript (None) takes an output at no cost.
    """
    from scipy.optimize import linear_sum_assignment

    size = max(len(references), len(hypotheses))

    def cost(reference: str | None, hypothesis: str) -> float:
        if reference is None:
            return 0
        counts = count_errors(reference, hypothesis, language)
        if language in UNSPACED_LANGUAGES:
            return counts.character_errors
        return counts.errors + 1e-7 * counts.character_errors  # ties never depend on the order

    costs = [
        [cost(reference, text) for text in [*hypotheses, *[""] * size][:size]]
        for reference in [*references, *[""] * size][:size]
    ]
    outputs = linear_sum_assignment(np.array(costs))[1][: len(references)]
    return [int(output) if output < len(hypotheses) else None for output in outputs]
