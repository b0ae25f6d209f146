"""From `--array` to microphone arrays: shapes with their sizes, and files of coordinates."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from sepwer.cli.coordinates import metres, read_coordinates
from sepwer.corpora.listing import is_file
from sepwer.errors import SepwerError, require
from sepwer.simulation import Circle, Explicit, Line
from sepwer.simulation.arrays import MicrophoneArray

_SHAPES: dict[str, type[Circle | Line]] = {"circle": Circle, "line": Line}
_SHAPE = re.compile(r"(circle|line)\s*(?:\((.*)\))?", re.IGNORECASE)
_BETWEEN_ARRAYS = re.compile(r",(?![^(]*\))")
USUAL_MICS = 6


@dataclass(frozen=True)
class AskedArray:
    """One item of `--array`. What it leaves open comes from `--mics`, `--radius` or `--spacing`."""

    kind: type[MicrophoneArray]
    stated: dict[str, Any] = field(hash=False)

    def leaves_open(self, option: str) -> bool:
        return option not in self.stated and option in (known.name for known in fields(self.kind))

    def built(self, **options: Any) -> MicrophoneArray:
        options = {"mics": USUAL_MICS} | options
        return self.kind(**self.stated, **{k: v for k, v in options.items() if self.leaves_open(k)})


def split_arrays(text: str) -> list[str]:
    return _BETWEEN_ARRAYS.split(text)


def parse_array(item: str) -> AskedArray:
    """`circle`, `line(mics=2,spacing=2cm)` or a file, each with or without `NAME=` before it."""
    named = None if is_file(Path(item)) else re.fullmatch(r"([^=(]+?)\s*=\s*(.+)", item)
    name, described = named.groups() if named else (None, item)
    if shape := _SHAPE.fullmatch(described):
        kind = _SHAPES[shape[1].lower()]
        return AskedArray(kind, _options(kind, shape[2] or "") | {"name": name})
    path = Path(described).expanduser()
    require(
        is_file(path),
        "--array takes circle, line, a sized one like 'line(mics=2,spacing=0.02)', or a file of "
        f"coordinates; {described!r} is none of them",
    )
    return AskedArray(Explicit, {"offsets": read_coordinates(path), "name": name or path.stem})


def _options(kind: type[Circle | Line], text: str) -> dict[str, Any]:
    size = "radius" if kind is Circle else "spacing"
    parsers: dict[str, Callable[[str], float]] = {"mics": int, size: metres}
    options = {}
    for option in filter(str.strip, text.lower().split(",")):
        key, _, value = map(str.strip, option.partition("="))
        require(key not in options, f"--array gives {key} twice")
        try:
            options[key] = parsers[key](value)
        except (KeyError, ValueError):
            usage = f"a {kind.__name__.lower()} takes mics=N and {size}=METRES"
            raise SepwerError(f"--array: {usage}, not {option.strip()!r}") from None
    return options
