"""From clips to text: Whisper's window, its token limits, and clips that are longer than either."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sepwer.recognition.listening import split
from sepwer.recognition.whisper.vocabulary import Vocabulary
from sepwer.types import SAMPLE_RATE, Array

Decode = Callable[[Sequence[Array], Sequence[int]], list[list[int]]]
"""Clips and the most tokens for each in, their tokens out."""


@dataclass(frozen=True)
class WhisperTranscriber:
    decode: Decode
    vocabulary: Vocabulary
    language: str
    window: int  # samples
    most_tokens: int  # that the decoder has room for

    def __call__(self, clips: Sequence[Array], /) -> list[str]:
        return self._joined([split(clip, self.window) for clip in clips])

    def _joined(self, clips: list[list[Array]]) -> list[str]:
        """Each clip's text, from those of its pieces."""
        texts = iter(self._transcribe([piece for clip in clips for piece in clip]))
        return [" ".join(" ".join(next(texts) for _ in clip).split()) for clip in clips]

    def _transcribe(self, clips: list[Array]) -> list[str]:
        if not clips:
            return []
        limits = [min(self._token_limit(clip), self.most_tokens) for clip in clips]
        decoded = self.decode(clips, limits)
        # Some scripts take more tokens than the decoder has room for: hear those in halves.
        halves = {
            index: split(clip, len(clip) * 2 // 3)
            for index, (clip, tokens) in enumerate(zip(clips, decoded, strict=True))
            if len(tokens) >= self.most_tokens and len(clip) > 4 * SAMPLE_RATE
        }
        again = dict(zip(halves, self._joined(list(halves.values())), strict=True))
        return [again.get(i, self.vocabulary.text(tokens)) for i, tokens in enumerate(decoded)]

    def _token_limit(self, clip: Array) -> int:
        """Fast English takes 7 tokens a second; other scripts up to 3 tokens a letter."""
        per_second = 12 if self.language == "en" else 60
        return 16 + math.ceil(per_second * len(clip) / SAMPLE_RATE)
