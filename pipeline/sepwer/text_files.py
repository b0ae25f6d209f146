"""Reading the text files that come with audio. A place is "file, line N", for messages."""

import csv
import gzip
import io
import json
import re
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from sepwer.errors import SepwerError, require

Report = Callable[[str], None]
MAX_CHARACTERS = 2_000_000_000
_BEYOND_LIST_SYNTAX = re.compile(r"[^\s,\[\]]")
_BLOCK = 2**16
_NAME = re.compile(r".*\.\w{3,4}|[^\s\d]*\d\S*")  # of a file, or an id


def refuse(problem: str) -> None:
    raise SepwerError(problem)


def read_text(path: Path) -> str:
    require(path.is_file(), f"{path}: no such file")
    try:
        with (gzip.open if path.suffix == ".gz" else open)(
            path, "rt", encoding="utf-8-sig"
        ) as file:
            blocks = []
            while block := file.read(_BLOCK):
                blocks.append(block)
                require(len(blocks) * _BLOCK < MAX_CHARACTERS, f"{path}: over 2 GB of text")
    except UnicodeDecodeError:
        raise SepwerError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise SepwerError(f"{path}: not a whole gzip file") from None
    text = "".join(blocks)
    require("\0" not in text, f"{path}: not UTF-8 text; save it as UTF-8")
    return text


def read_lines(path: Path) -> Iterator[tuple[str, str]]:
    """The place and text of each line that is not blank."""
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if line := line.strip():
            yield f"{path}, line {number}", line


def read_json(path: Path, report: Report = refuse) -> Iterator[tuple[str, dict[str, Any]]]:
    """The place and content of each object, in JSON Lines or in one list. Numbers stay text."""
    text, decoder = read_text(path), json.JSONDecoder(parse_int=str, parse_float=str)
    line, end, problems = 1, 0, 0
    while found := _BEYOND_LIST_SYNTAX.search(text, end):
        start = found.start()
        line += text.count("\n", end, start)
        try:
            record, end = decoder.raw_decode(text, start)
        except (json.JSONDecodeError, RecursionError) as error:
            record = getattr(error, "msg", "nested too deeply")
        if isinstance(record, dict):
            yield f"{path}, line {line}", record
        else:
            report(f"{path}, line {line}: not a JSON object ({str(record)[:80]})")
            problems, end = problems + 1, text.find("\n", start) + 1 or len(text)
            require(problems < 1000, f"{path}: not JSON, or damaged on over 1000 lines")
        line += text.count("\n", start, end)


def column_name(title: str) -> str:
    return "_".join(title.lower().replace("-", " ").split())


def read_table(
    path: Path, *, is_header: Callable[[list[str]], bool], expected: str, report: Report = refuse
) -> list[tuple[str, dict[str, str]]]:
    """The place and cells of each row of a delimited table.

    The header is the first line that `is_header` accepts, which also settles the separator.
    Column names are lower-cased, with underscores for spaces and hyphens.
    """
    lines = io.StringIO(read_text(path)).readlines()
    for start, line in enumerate(lines[:50]):
        for separator in ",;\t|":
            cells = next(csv.reader([line[:10_000]], delimiter=separator, skipinitialspace=True))
            names = list(map(column_name, cells))
            if len(names) > 1 and is_header(names):
                rows = list(_read_rows(path, lines, start + 1, separator, names, report))
                require(rows, f"{path}: no usable rows under the header")
                return rows
    raise SepwerError(f"{path}: found no header with {expected}")


def _read_rows(
    path: Path, lines: list[str], start: int, separator: str, names: list[str], report: Report
) -> Iterator[tuple[str, dict[str, str]]]:
    for name in filter(None, names):
        require(names.count(name) == 1, f"{path}: two columns are named {name}")
    is_quoted = separator in ",;" or _is_quoted(lines[start - 1 :], separator)
    for place, cells in _read_cells(path, lines, start, separator, is_quoted, report):
        if any(cells[len(names) :]):
            report(f"{place}: more cells than columns; put quotes around text with {separator!r}")
        elif any(cells) and list(map(column_name, cells)) != names:
            yield place, dict(zip(names, cells, strict=False))


def _read_cells(
    path: Path, lines: list[str], start: int, separator: str, is_quoted: bool, report: Report
) -> Iterator[tuple[str, list[str]]]:
    """After a line with a stray quote, reading goes on at the next, so no other row is lost."""
    while start < len(lines):
        first = start
        reader = csv.reader(
            map(lines.__getitem__, range(first, len(lines))),
            delimiter=separator,
            quoting=csv.QUOTE_MINIMAL if is_quoted else csv.QUOTE_NONE,
            skipinitialspace=True,
            strict=True,
        )
        try:
            for cells in reader:
                end = first + reader.line_num
                if end > start + 1 and _are_rows(lines[start:end], separator, len(cells)):
                    raise csv.Error(f"a quote that closes on line {end} would join several rows")
                yield f"{path}, line {start + 1}", [cell.strip() for cell in cells]
                start = end
        except csv.Error as error:
            start += 1
            advice = "quote the whole cell, and double the quotes inside it"
            report(f"{path}, line {start}: {error}; {advice}")


def _are_rows(lines: list[str], separator: str, width: int) -> bool:
    """Whether the lines of one record look like rows: all their cells, and a file or id in one."""
    split = ([cell.strip().strip('"') for cell in line.split(separator)] for line in lines)
    return sum(len(cells) >= width and any(map(_NAME.fullmatch, cells)) for cells in split) > 1


def _is_quoted(lines: list[str], separator: str) -> bool:
    """Spreadsheets quote tab-separated cells as in CSV; to corpora a quote is just a letter."""
    try:
        rows = list(csv.reader(lines, delimiter=separator, strict=True))
    except csv.Error:
        return False
    if any(separator in cell and "\n" in cell for row in rows for cell in row):
        return False  # two stray quotes would join rows
    needed_quotes = any(separator in cell or "\n" in cell for row in rows for cell in row)
    return needed_quotes or '"' in lines[0] or any('""' in line for line in lines)


def number(name: str, value: object) -> float:
    try:
        return float(str(value).replace(",", "."))
    except ValueError:
        raise SepwerError(f"{name} is {value!r}, not a number") from None
