"""The values behind the labels in a table's `point` column.

They have no columns of their own, since a factor's column holds what was drawn and not what was
asked for. They travel in `DataFrame.attrs`, which pandas keeps as rows are selected or sorted.
"""

from collections.abc import Mapping

import pandas as pd

from sepwer.results.migration import read_label
from sepwer.types import Fact

Points = Mapping[str, Mapping[str, Fact]]  # label -> factor -> value


class _Shared(dict[str, Mapping[str, Fact]]):
    def __deepcopy__(self, memo: object) -> "_Shared":
        return self  # pandas would copy every point in every operation


def with_points(table: pd.DataFrame, points: Points) -> pd.DataFrame:
    table = table.copy(deep=False)
    table.attrs["points"] = _Shared(points)
    return table


def points_of(table: pd.DataFrame) -> Points:
    """The table's points, in its order. A table that was made elsewhere has only their labels."""
    known = table.attrs.get("points", {})
    labels = table["point"].fillna("").unique() if "point" in table else []
    return {label: known[label] if label in known else read_label(label) for label in labels}
