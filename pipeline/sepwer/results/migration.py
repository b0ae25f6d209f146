"""Bringing the run folders of earlier releases up to today's format, as they are read."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from sepwer.types import Fact

_SETTING = re.compile(r"(\w+)=((?:\([^()]*\)|.)*?)(?:, (?=\w+=)|$)")


def migrated(description: Mapping[str, Any], labels: Iterable[str]) -> Mapping[str, Any]:
    """A run.json with all of today's entries. `labels` is the `point` column of its rows."""
    if description["format"] == 1:  # it kept sweep points only as labels
        return {**description, "points": {label: read_label(label) for label in labels}}
    return description


def read_label(label: str) -> dict[str, Fact]:
    """`rt60=0.2, mics=4` as release 0.1 read it. A value that holds `, name=` is cut there."""
    return dict(_SETTING.findall(label))
