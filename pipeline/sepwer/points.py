"""The points of a sweep: the settings in which scenes differ."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TypeVar

from sepwer.types import Fact, Scene

AnyScene = TypeVar("AnyScene", bound=Scene)


def sweep_points(scenes: Sequence[Scene]) -> list[dict[str, Fact]]:
    """For each scene, its values of the settings that differ between scenes."""
    points = [scene.point() for scene in scenes]
    names = dict.fromkeys(name for point in points for name in point)
    swept = [name for name in names if len({p[name] for p in points if name in p}) > 1]
    return [{name: point.get(name) for name in swept} for point in points]


def point_label(point: Mapping[str, Fact]) -> str:
    return ", ".join(f"{name}={value}" for name, value in point.items())


def point_labels(points: Sequence[Mapping[str, Fact]]) -> list[str]:
    """A label for each. Different points that would read the same are numbered, never pooled."""
    labels = []
    alike: dict[str, list[Mapping[str, Fact]]] = {}
    for point in points:
        seen = alike.setdefault(label := point_label(point), [])
        if point not in seen:
            seen.append(point)
        number = seen.index(point) + 1
        labels.append(label if number == 1 else f"{label} (#{number})")
    return labels


def first_at_each_point(scenes: Sequence[AnyScene], count: int | None) -> list[AnyScene]:
    """The first `count` scenes of every point, in their order. None keeps all."""
    kept, seen = [], Counter[tuple[Fact, ...]]()
    for scene, point in zip(scenes, sweep_points(scenes), strict=True):
        values = tuple(point.values())
        seen[values] += 1
        if count is None or seen[values] <= count:
            kept.append(scene)
    return kept
