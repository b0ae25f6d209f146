"""What a signal metric is, and what it is shown."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal, SupportsFloat

from sepwer.types import Array


@dataclass(frozen=True, kw_only=True)
class Output:
    """One mono output of a method. Without references it has only its audio and sample rate."""

    audio: Array
    sample_rate: int
    reference: Array  # its talker's early image or else dry source, of the same length; or empty
    bss: Mapping[str, float] = field(default_factory=dict)  # BSS-eval scores a scene in one go


@dataclass(frozen=True, kw_only=True)
class Metric:
    """A number for each output. It becomes a column of the results, and is averaged in reports."""

    name: str  # of its column
    title: str  # in tables and plots
    function: Callable[[Output], SupportsFloat]
    worst: float  # the score of a missing output, so that leaving one out never raises a mean
    unit: str = ""
    digits: int = 1  # shown after the decimal point
    higher_is_better: bool = True
    needs_reference: bool = True
    libraries: tuple[str, ...] = ()  # a stored score is kept only while their versions stay
    # Each is in the full tables. "plotted" adds an interval and a panel of the summary plot;
    # "main" also puts it and its gain in the terminal's short table, and it beside each example.
    prominence: Literal["main", "plotted", "listed"] = "main"

    @property
    def sign(self) -> int:
        """Multiplied by this, higher is better."""
        return 1 if self.higher_is_better else -1
