"""A run folder, read back."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from sepwer.errors import SepwerError, require
from sepwer.results.columns import COUNTS, ROW_KEY, TEXTS, number_columns, tidy
from sepwer.results.files import unguard
from sepwer.results.folder import DESCRIPTION, RESULTS, read_description
from sepwer.results.migration import migrated
from sepwer.results.sweep import with_points

_AS_WRITTEN = "if a spreadsheet saved it, save it as UTF-8 CSV with commas and decimal points"


@dataclass(frozen=True)
class Run:
    """The tidy rows of results.csv, and run.json."""

    rows: pd.DataFrame
    description: Mapping[str, Any]


def read_run(folder: Path) -> Run:
    require(folder.is_dir(), f"{folder}: no such run folder")
    stored = read_description(folder)
    rows = tidy(_read_rows(folder / RESULTS))
    description = migrated(stored, rows["point"].unique())
    points = description.get("points")
    require(
        isinstance(points, dict) and all(isinstance(point, dict) for point in points.values()),
        f"{folder / DESCRIPTION}: not a sepwer run description (it lacks the values of its points)",
    )
    return Run(with_points(rows, description["points"]), description)


def _read_rows(path: Path) -> pd.DataFrame:
    try:
        rows = _parse(path)
    except UnicodeDecodeError:
        raise SepwerError(f"{path}: is not UTF-8; {_AS_WRITTEN}") from None
    except (OSError, ValueError) as error:
        raise SepwerError(f"{path}: cannot read it ({str(error).strip()})") from None
    require(len(rows), f"{path}: holds no rows")
    for name in rows.columns.intersection(number_columns()):
        texts = rows.loc[pd.to_numeric(rows[name], errors="coerce").isna(), name].dropna()
        for text in texts.head(1):
            raise SepwerError(
                f"{path}: the column {name} holds {text!r}, which is no number; {_AS_WRITTEN}"
            )
    if "looping" in rows:
        for text in rows.loc[~rows["looping"].isin([True, False]), "looping"].dropna().head(1):
            raise SepwerError(f"{path}: the column looping holds {text!r}, not True or False")
    for line in rows.index[rows[["scene", "method", "talker"]].isna().any(axis=1)][:1]:
        raise SepwerError(f"{path}: row {line + 1} lacks its scene, method or talker")
    heard = rows[rows["recognizer"].notna()]
    for line in heard.index[heard[COUNTS].isna().any(axis=1)][:1]:
        raise SepwerError(f"{path}: row {line + 1} lacks a count")
    for line in rows.index[rows.duplicated(ROW_KEY)][:1]:
        raise SepwerError(f"{path}: row {line + 1} repeats a scene, method, recogniser and talker")
    return unguard(rows)


def _parse(path: Path) -> pd.DataFrame:
    """The file in the one dialect that sepwer writes."""
    _check_header(list(pd.read_csv(path, nrows=0).columns))
    rows = pd.read_csv(
        path,
        dtype=dict.fromkeys(TEXTS, str),
        keep_default_na=False,  # "NA" and "null" are words
        na_values=[""],
        low_memory=False,
    )
    # pandas takes surplus cells for an index, which would move every value to another column.
    require(isinstance(rows.index, pd.RangeIndex), "its rows have more cells than its first line")
    return rows.dropna(how="all")


def _check_header(names: list[str]) -> None:
    # A column under another spelling would be taken for one that the run did not measure.
    known = {*ROW_KEY, *TEXTS, *number_columns(), "looping"}
    for name in names:
        usual = name.strip().lower()
        require(usual in names or usual not in known, f"the column {name!r} must be named {usual}")
    start = ",".join(names)[:30]
    require(
        set(names) & set(ROW_KEY),
        f"it starts with {start!r}, not with the columns' names between commas; {_AS_WRITTEN}",
    )
    needed = (*ROW_KEY, "draw", "kind", "status", *COUNTS)
    missing = ", ".join(name for name in needed if name not in names)
    require(not missing, f"its first line must name the columns, and lacks {missing}")
