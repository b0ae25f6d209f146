"""Keeping text in a CSV file from being evaluated by a spreadsheet."""

import re

# Spreadsheets evaluate text that starts like a formula, unless an apostrophe comes first.
# Text that already has such apostrophes gets one more, so that reading can take one off.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def guarded(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) else cell


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
