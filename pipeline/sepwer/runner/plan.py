"""What a worker needs to know besides the scene."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from sepwer.mixtures import Estimates
from sepwer.plugins.methods import Method
from sepwer.plugins.recognizers import Listener
from sepwer.runner.reuse import Reuse
from sepwer.store import Store

CONDITIONS = ("clean", "reverberant", "mixture")

Lane = tuple[str, str] | None
"""The workers of one method or recogniser that limits its processes; None is all the others."""


@dataclass(frozen=True, kw_only=True)
class Plan:
    methods: Mapping[str, Method | Estimates]
    recognizers: Mapping[str, Listener]
    skipped: Mapping[tuple[str, str], str]  # a method's label and a scene's name -> why
    reuse: Reuse
    bss_engine: Any
    filter_length: int
    lanes: Mapping[Lane, int] = field(default_factory=dict)  # how many workers each has

    @property
    def store(self) -> Store:
        return self.reuse.store

    def lane_of(self, stage: str, label: str) -> Lane:
        return (stage, label) if (stage, label) in self.lanes else None
