"""The results table, put together from each scene's rows."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from sepwer.points import point_labels, sweep_points
from sepwer.results.columns import result_columns
from sepwer.results.sweep import with_points
from sepwer.types import Scene


def result_table(
    scenes: Sequence[Scene], rows: Mapping[str, Sequence[dict[str, Any]]]
) -> pd.DataFrame:
    """The rows under each scene's name as one table, in the scenes' order, with their points."""
    points = sweep_points(scenes)
    labels = point_labels(points)
    table = pd.DataFrame(
        point | row | {"point": label}
        for scene, point, label in zip(scenes, points, labels, strict=True)
        for row in rows[scene.name]
    )
    table = table.reindex(columns=list(dict.fromkeys([*result_columns(), *table.columns])))
    return with_points(table, dict(zip(labels, points, strict=True)))
