"""Bringing what earlier releases stored together with today's formats, as it is read."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any

import pandas as pd

from sepwer.metrics import count_errors, normalize
from sepwer.results.columns import COUNTS, tidy
from sepwer.types import Fact

_SETTING = re.compile(r"(\w+)=((?:\([^()]*\)|.)*?)(?:, (?=\w+=)|$)")


def migrated(description: Mapping[str, Any], labels: Iterable[str]) -> Mapping[str, Any]:
    """A run.json with all of today's entries. `labels` is the `point` column of its rows."""
    if description["format"] == 1:  # it kept sweep points only as labels
        return {**description, "points": {label: read_label(label) for label in labels}}
    return description


def against_each_talker(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows as release 0.1 counted them, which held the whole mixture against each talker."""
    shared = (rows["method"] == "mixture") & (rows["turn_taking"] != "") & (rows["words"] > 0)
    if not shared.any():
        return rows
    texts = rows.loc[shared, ["reference_normalized", "hypothesis", "language"]].to_numpy()
    counts = [count_errors(said, normalize(heard, code), code) for said, heard, code in texts]
    rows = rows.copy()
    rows.loc[shared, COUNTS] = pd.DataFrame(map(asdict, counts))[COUNTS].to_numpy()
    return tidy(rows)


def read_label(label: str) -> dict[str, Fact]:
    """`rt60=0.2, mics=4` as release 0.1 read it. A value that holds `, name=` is cut there."""
    return dict(_SETTING.findall(label))
