"""A collection of transcribed utterances, and ways to choose among them."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from sepwer.audio import duration
from sepwer.corpora.listing import sex_code
from sepwer.corpora.readers import librispeech
from sepwer.errors import require
from sepwer.types import Utterance

Split = Literal["tuning", "reporting"]
BENCHMARK_SECONDS = (5.0, 10.0)


@dataclass(frozen=True)
class Corpus:
    name: str
    utterances: tuple[Utterance, ...]
    synthetic: bool = False
    layout: str = ""  # how it was listed

    def __repr__(self) -> str:
        return f"<Corpus {self.name}: {len(self.utterances)} utterances>"

    @property
    def speakers(self) -> list[str]:
        """Their names. Those that differ only in letter case are one speaker's."""
        names = sorted({utterance.speaker for utterance in self.utterances} - {""}, reverse=True)
        return sorted({name.casefold(): name for name in names}.values())

    def select(
        self,
        *,
        seconds: tuple[float, float] | None = None,
        speakers: Collection[str] | None = None,
        sex: str | None = None,
    ) -> "Corpus":
        """The utterances that meet every condition given. `sex` is F or M."""
        speakers = {speakers} if isinstance(speakers, str) else speakers
        wanted = {name.casefold() for name in speakers or ()}
        require(sex is None or sex_code(sex), f"sex must be F or M, not {sex!r}")
        return self._where(
            lambda utterance: (
                (speakers is None or utterance.speaker.casefold() in wanted)
                and (sex is None or utterance.facts.get("sex") == sex_code(sex))
                and (seconds is None or seconds[0] <= duration(utterance) <= seconds[1])
            )
        )

    def has_split(self, split: Split) -> bool:
        return _frozen_ids(split) <= {utterance.id for utterance in self.utterances}

    def split(self, split: Split) -> "Corpus":
        """A frozen selection of LibriSpeech test-clean: the same from any copy that holds it."""
        require(self.has_split(split), f"{self.name} lacks test-clean's {split} utterances")
        ids = _frozen_ids(split)
        chosen = self._where(lambda utterance: utterance.id in ids)
        return replace(chosen, name=f"LibriSpeech test-clean, {split} speakers")

    def for_scenes(self, talkers: int = 2) -> "Corpus":
        """Of LibriSpeech the utterances of 5-10 s, if most speakers have one; otherwise all."""
        if self.layout != librispeech.LAYOUT:
            return self
        usual = self.select(seconds=BENCHMARK_SECONDS)
        return usual if len(usual.speakers) >= max(talkers, len(self.speakers) / 2) else self

    def for_benchmark(self, talkers: int = 2) -> "Corpus":
        """The frozen reporting selection, where the corpus holds it."""
        return self.split("reporting") if self.has_split("reporting") else self.for_scenes(talkers)

    def summary(self, *, of: "Corpus") -> str:
        """One line on which part of a corpus this is."""
        line = f"drawn from {len(self.utterances)} of the {len(of.utterances)} utterances of "
        line += f"{of.name} ({of.layout}, {self.utterances[0].language}): "
        if len(self.utterances) < len(of.utterances):
            seconds = list(map(duration, self.utterances))
            line += f"{min(seconds):.1f}-{max(seconds):.1f} s, "
        return line + f"speakers: {len(self.speakers) or 'unnamed'}"

    def _where(self, keep: Callable[[Utterance], bool]) -> "Corpus":
        return replace(self, utterances=tuple(filter(keep, self.utterances)))


def _frozen_ids(split: Split) -> set[str]:
    return set((Path(__file__).parent / "selections" / f"{split}.txt").read_text("ascii").split())
