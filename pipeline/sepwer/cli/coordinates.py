"""Lengths with units, and text files of microphones' coordinates."""

import re
from pathlib import Path

import numpy as np

from sepwer.errors import SepwerError, require
from sepwer.text_files import read_lines
from sepwer.types import MAX_MICS

_PER_METRE = {"m": 1, "cm": 100, "mm": 1000}
_LENGTH = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*([cm]?m)?")
_AXIS = re.compile(r"([xyz])[ _]*[(\[]?([cm]?m)?[)\]]?")
_LARGEST_WITHOUT_UNIT = 1.0  # metres from the centre: beyond this, centimetres are as likely
_EXAMPLE = "give a line for each microphone, under a header such as x,y,z or x_mm,y_mm,z_mm"


def metres(text: str, unit: str | None = None) -> float:
    """`0.05`, `5cm` or `50 mm`."""
    if not (length := _LENGTH.fullmatch(text.strip().lower())):
        raise ValueError(text)
    return round(float(length[1]) / _PER_METRE[length[2] or unit or "m"], 9)


def read_coordinates(path: Path) -> tuple[tuple[float, ...], ...]:
    """Each microphone's (x, y, z) in metres from their mean. Without a z, the array lies flat."""
    require(path.stat().st_size < 2**20, f"{path}: is too large for a list of microphones")
    rows = [(place, cells) for place, line in read_lines(path) if (cells := _cells(line))]
    header = next((cells for _, cells in rows if _is_header(cells)), None)
    if header:
        axes, first = _axes(header), [cells for _, cells in rows].index(header) + 1
    else:
        starts = (n for n, (_, cells) in enumerate(rows) if not _is_title(cells))
        first = next(starts, 0)
        require(rows and len(rows[first][1]) in (2, 3), f"{path}: {_EXAMPLE}")
        axes = {axis: (column, None) for column, axis in enumerate("xyz"[: len(rows[first][1])])}
    rows = rows[first:]
    require(0 < len(rows) <= MAX_MICS, f"{path}: lists {len(rows)} microphones, not 1-{MAX_MICS}")
    positions = np.zeros((len(rows), 3))
    for position, (place, cells) in zip(positions, rows, strict=True):
        require(len(cells) <= len(header or axes), f"{place}: more cells than columns")
        try:
            for axis, (column, unit) in axes.items():
                position["xyz".index(axis)] = metres(cells[column].replace(",", "."), unit)
        except (IndexError, ValueError):
            raise SepwerError(f"{place}: has no number for {axis}; {_EXAMPLE}") from None
    offsets = positions - positions.mean(axis=0)
    reach = np.linalg.norm(offsets, axis=1).max()
    require(
        reach < _LARGEST_WITHOUT_UNIT or all(unit for _, unit in axes.values()),
        f"{path}: reaches {reach:g} from its centre; say the unit in a header, as x_m or x_mm",
    )
    return tuple(map(tuple, (offsets.round(9) + 0.0).tolist()))


def _cells(line: str) -> list[str]:
    """None of a comment, unless it is the header. Beside other separators, a comma is a point."""
    is_comment = re.match(r"#+(\s|$)", line)
    line = line[is_comment.end() if is_comment else 0 :].replace("\N{MINUS SIGN}", "-")
    is_spaced = "," not in line or re.fullmatch(r"(-?\d+(,\d+)? +)+-?\d+(,\d+)?", line)
    separator = next((mark for mark in ";\t|" if mark in line), None if is_spaced else ",")
    cells = [cell.strip(' "').lower() for cell in line.split(separator)]
    while cells and not cells[-1]:
        cells.pop()
    return [] if is_comment and not _is_header(cells) else cells


def _is_header(cells: list[str]) -> bool:
    return {"x", "y"} <= _axes(cells).keys()


def _is_title(cells: list[str]) -> bool:
    return not (_LENGTH.match(cells[0]) or _LENGTH.match(cells[-1]))


def _axes(cells: list[str]) -> dict[str, tuple[int, str | None]]:
    """Each axis that these titles name -> its column and unit."""
    titles = enumerate(map(_AXIS.fullmatch, cells))
    return {title[1]: (column, title[2]) for column, title in titles if title}
