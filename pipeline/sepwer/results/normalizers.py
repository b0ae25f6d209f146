"""Whether counts made under different versions of the normaliser may stand side by side."""

import functools
from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd

from sepwer.errors import require
from sepwer.languages import UNSPACED_LANGUAGES
from sepwer.metrics.text import BASIC_NORMALIZER, NORMALIZER, basic_form, normalize
from sepwer.metrics.words import count_errors
from sepwer.results.run import Run

KNOWN_NORMALIZERS = {BASIC_NORMALIZER, NORMALIZER}


def first_rescored_scene(rows: pd.DataFrame, *, headline_only: bool = False) -> str | None:
    """A scene whose counts depend on which of the known normalisers is used, if there is one.

    `headline_only` looks at words, or at characters in languages without spaces, not at both.
    """
    forms: list[Callable[[str, str], str]] = [functools.cache(f) for f in (basic_form, normalize)]

    def counts(reference: str, hypothesis: str, surplus: str, language: str) -> tuple[int, ...]:
        total = count_errors(reference, hypothesis, language) + count_errors("", surplus, language)
        words, characters = (total.words, total.errors), (total.characters, total.character_errors)
        if not headline_only:
            return words + characters
        return characters if language in UNSPACED_LANGUAGES else words

    columns = ["scene", "language", "reference", "hypothesis", "surplus"]
    heard = rows.loc[rows["recognizer"] != "", columns].drop_duplicates(columns[1:])
    for scene, language, *texts in heard.to_numpy():
        old, new = ([form(text, language) for text in texts] + [language] for form in forms)
        if old != new and counts(*old) != counts(*new):
            return str(scene)
    return None


def under_one_normalizer(runs: Mapping[str, Run]) -> dict[str, Mapping[str, Any]]:
    """The runs' descriptions. Beside newer runs, an older one counts as new if its counts would."""
    descriptions = {name: run.description for name, run in runs.items()}
    used = {name: str(d.get("scoring", {}).get("normalizer")) for name, d in descriptions.items()}
    if set(used.values()) != KNOWN_NORMALIZERS:
        return descriptions
    for name in (name for name in runs if used[name] != NORMALIZER):
        scene = first_rescored_scene(runs[name].rows)
        require(
            not scene,
            f"cannot compare these runs: {name} was scored by the normaliser {used[name]}, and "
            f"{NORMALIZER} counts its scene {scene} differently; run it again",
        )
        scoring = {**descriptions[name]["scoring"], "normalizer": NORMALIZER}
        descriptions[name] = {**descriptions[name], "scoring": scoring}
    return descriptions
