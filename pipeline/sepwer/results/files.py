"""Reading and writing the files of reports."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

from sepwer.errors import SepwerError, require
from sepwer.formulas import guarded, unguarded


def read_versioned(path: Path, *, what: str, newest: int, keys: set[str]) -> dict[str, Any]:
    """A JSON object with these keys, and a number from 1 to `newest` under `format`."""
    try:
        content = json.loads(path.read_bytes())
    except OSError as error:
        raise SepwerError(f"{path}: cannot read the {what} ({error.strerror})") from None
    except ValueError as error:
        raise SepwerError(f"{path}: not a sepwer {what} ({error})") from None
    require(isinstance(content, dict) and "format" in content, f"{path}: not a sepwer {what}")
    require(
        content["format"] in range(1, newest + 1),
        f"{path}: has format {content['format']!r}, and this sepwer reads up to format {newest}",
    )
    missing = ", ".join(sorted(keys - content.keys()))
    require(not missing, f"{path}: not a sepwer {what} (it lacks {missing})")
    return dict(content)


def _edit_texts(table: pd.DataFrame, edit: Callable[[str], str]) -> pd.DataFrame:
    """Edit the cells that hold text. Most texts repeat: each is looked at once."""
    table = table.copy()
    for name in table.select_dtypes(exclude=["number", "bool"]):
        texts = (text for text in table[name].unique() if isinstance(text, str))
        if edited := {text: new for text in texts if (new := edit(text)) != text}:
            table[name] = [edited.get(value, value) for value in table[name]]
    return table


def to_csv(table: pd.DataFrame) -> str:
    """CSV in which text stays text in a spreadsheet."""
    header = [guarded(str(name)) for name in table.columns]
    return _edit_texts(table, guarded).to_csv(header=header, index=False, lineterminator="\r\n")


def unguard(table: pd.DataFrame) -> pd.DataFrame:
    """The table that `to_csv` was given, from one that was read as it stands in the file."""
    return _edit_texts(table, unguarded)
