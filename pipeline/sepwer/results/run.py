"""A run folder, read back."""

import csv
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from sepwer.errors import SepwerError, require
from sepwer.results.columns import COUNTS, NUMBERS, ROW_KEY, TEXTS, tidy
from sepwer.results.files import unguard
from sepwer.results.folder import RESULTS, read_description


@dataclass(frozen=True)
class Run:
    """The tidy rows of results.csv, and run.json."""

    rows: pd.DataFrame
    description: Mapping[str, Any]


def read_run(folder: Path) -> Run:
    require(folder.is_dir(), f"{folder}: no such run folder")
    description = read_description(folder)
    return Run(tidy(_read_rows(folder / RESULTS)), description)


def _read_rows(path: Path) -> pd.DataFrame:
    try:
        rows = _parse(path)
    except (OSError, ValueError) as error:
        raise SepwerError(f"{path}: cannot read it ({str(error).strip()})") from None
    require(len(rows), f"{path}: holds no rows")
    for name in rows.columns.intersection(NUMBERS):
        texts = rows.loc[pd.to_numeric(rows[name], errors="coerce").isna(), name].dropna()
        for text in texts.head(1):
            raise SepwerError(f"{path}: the column {name} holds {text!r}, which is no number")
    heard = rows[rows["recognizer"].notna()]
    for line in heard.index[heard[COUNTS].isna().any(axis=1)][:1]:
        raise SepwerError(f"{path}: row {line + 1} lacks a count")
    for line in rows.index[rows.duplicated(ROW_KEY)][:1]:
        raise SepwerError(f"{path}: row {line + 1} repeats a scene, method, recogniser and talker")
    return unguard(rows)


def _parse(path: Path) -> pd.DataFrame:
    """The file as sepwer wrote it, or as a spreadsheet saved it again."""
    with path.open(encoding="utf-8-sig") as file:
        header, start = file.readline(), file.read(100_000)
    separator = max(",;\t", key=header.count)
    names = [name.strip() for name in next(csv.reader([header], delimiter=separator))]
    known = (*ROW_KEY, *TEXTS, *NUMBERS, "looping")
    names = [name.lower() if name.lower() in known else name for name in names]
    needed = (*ROW_KEY, "draw", "kind", "status", *COUNTS)
    missing = ", ".join(name for name in needed if name not in names)
    require(not missing, f"its first line must name the columns, and lacks {missing}")
    commas, points = (len(re.findall(rf"[;\t]-?\d+{mark}\d+[;\t]", start)) for mark in (",", r"\."))
    return pd.read_csv(
        path,
        sep=separator,
        decimal="," if separator != "," and commas > points else ".",
        header=0,
        names=[name or f"column {number}" for number, name in enumerate(names, 1)],
        dtype=dict.fromkeys(TEXTS, str),
        keep_default_na=False,  # "NA" and "null" are words
        na_values=[""],
        skipinitialspace=f"{separator} " in header,
        low_memory=False,
    ).dropna(how="all")
