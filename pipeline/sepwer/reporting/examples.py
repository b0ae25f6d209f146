"""The scenes that a report shows in full, and their words."""

from collections import Counter
from collections.abc import Container
from dataclasses import dataclass

import jiwer
import pandas as pd

from sepwer.reporting.findings import Finding, standings
from sepwer.reporting.measures import RATES, measure_named
from sepwer.results.columns import headline_measure

_MOST_METHODS = 4
_MOST_WORDS = 120
_LEAD_IN = 12  # words shown before a loop


@dataclass(frozen=True)
class Example:
    title: str
    place: str
    rows: pd.DataFrame  # of one scene and recogniser


@dataclass(frozen=True)
class Word:
    kind: str  # equal, substitute, delete or insert
    said: str
    heard: str


def choose_examples(
    rows: pd.DataFrame, findings: list[Finding], *, audible: Container[str] = ()
) -> list[Example]:
    """The two worst and two middling scenes of the best method, preferring `audible` clips."""
    methods = standings(findings)[:_MOST_METHODS]
    best = next(iter(methods), "mixture")
    own = rows[(rows["method"] == best) & ~rows["status"].isin(["failed", "skipped"])]
    if own.empty:
        return []
    own = own[own["recognizer"] == own["recognizer"].iloc[0]]
    scenes = own.groupby("scene", sort=False)
    if (measure := headline_measure(own)) in RATES:
        errors, size = RATES[measure]
        badness = scenes[errors].sum() / scenes[size].sum().clip(lower=1)
    else:
        badness = -measure_named(measure).sign * scenes[measure].mean()
    places = badness.rank(ascending=False, method="first", na_option="bottom")
    heard = own.loc[[clip in audible for clip in own["clip"]], "scene"].unique()
    left = places[heard] if len(heard) else places
    examples, middle = [], len(places) / 2 + 0.25
    # Alternating, so that both kinds have audio when the page cannot hold it all.
    for label, target in [("Among the worst scenes", 0), ("A typical scene", middle)] * 2:
        if left.empty:
            break
        scene = (left - target).abs().idxmin()
        place, left = left[scene], left.drop(scene)
        shown = rows[(rows["scene"] == scene) & (rows["recognizer"] == own["recognizer"].iloc[0])]
        parts = [shown[shown["method"] == method] for method in ("clean", "mixture", *methods)]
        rank = f"ranks {len(places) + 1 - place:,.0f} of {len(places):,}"
        examples.append(Example(f"{label} for {best}", rank, pd.concat(parts)))
    return examples


def clips_of(examples: list[Example]) -> list[str]:
    return list(dict.fromkeys(clip for each in examples for clip in each.rows["clip"] if clip))


def from_its_loop(text: str) -> str:
    """A long transcript from shortly before the run of three words that is repeated most nearby."""
    words = text.split()
    if len(words) <= _MOST_WORDS:
        return text
    runs = [(n // _MOST_WORDS, *words[n : n + 3]) for n in range(len(words))]
    start = runs.index(Counter(runs).most_common(1)[0][0]) - _LEAD_IN
    return "... " + " ".join(words[start:]) if start > 0 else text


def align(reference: str, hypothesis: str, *, by_character: bool = False) -> list[Word]:
    """The scorer's alignment of two normalised texts, cut short where it is very long."""
    if by_character:
        reference, hypothesis = (" ".join(text) for text in (reference, hypothesis))
    result = jiwer.process_words(reference, hypothesis)
    words = []
    for chunk in result.alignments[0]:
        said = result.references[0][chunk.ref_start_idx : chunk.ref_end_idx]
        heard = result.hypotheses[0][chunk.hyp_start_idx : chunk.hyp_end_idx]
        pairs = zip(said or [""] * len(heard), heard or [""] * len(said), strict=True)
        words += [Word(chunk.type, *pair) for pair in pairs]
    if len(words) > _MOST_WORDS:
        words[_MOST_WORDS:] = [Word("equal", f"... and {len(words) - _MOST_WORDS:,} more", "")]
    return words
