"""The results table, put together from each scene's rows."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from sepwer.points import point_label, sweep_points
from sepwer.results.columns import result_columns
from sepwer.types import Scene


def result_table(
    scenes: Sequence[Scene], rows: Mapping[str, Sequence[dict[str, Any]]]
) -> pd.DataFrame:
    """The rows under each scene's name as one table, in the scenes' order, with their points."""
    table = pd.DataFrame(
        point | row | {"point": point_label(point)}
        for scene, point in zip(scenes, sweep_points(scenes), strict=True)
        for row in rows[scene.name]
    )
    return table.reindex(columns=list(dict.fromkeys([*result_columns(), *table.columns])))
