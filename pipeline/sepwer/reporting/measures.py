"""Everything that a summary holds for a method: its name, unit, digits and direction."""

from dataclasses import dataclass

from sepwer.metrics.registry import METRICS
from sepwer.results.columns import EDITS

RATES = {  # each is pooled as a sum of the first column over a sum of the second
    "wer": ("errors", "words"),
    "cer": ("character_errors", "characters"),
    "capped_wer": ("capped_errors", "words"),
}


@dataclass(frozen=True)
class Measure:
    title: str
    unit: str = "%"  # a fraction, shown in percent
    digits: int = 1
    sign: int = -1  # multiplied by this, higher is better
    factor: int = 100

    @property
    def step(self) -> str:
        """The unit of a difference."""
        return "points" if self.unit == "%" else self.unit

    def amount(self, value: float, unit: str = "") -> str:
        """A value from a summary as text, such as `12.5 %`."""
        return f"{value * self.factor:.{self.digits}f} {unit}".strip()


_FROM_COUNTS_AND_TIMES = {
    "wer": Measure("WER"),
    "cer": Measure("CER"),
    "capped_wer": Measure("Capped WER"),
    "correct": Measure("Correct", sign=1),
    "accuracy": Measure("Accuracy", sign=1),
    "substitutions": Measure("Sub"),
    "deletions": Measure("Del"),
    "insertions": Measure("Ins"),
    "seconds": Measure("Time", "s", digits=2, factor=1),
    "coverage": Measure("Coverage", digits=0, sign=1),
}


def measure_named(name: str) -> Measure:
    if metric := METRICS.get(name):
        return Measure(metric.title, metric.unit, metric.digits, metric.sign, factor=1)
    if metric := METRICS.get(name.removesuffix("_gain")):
        return Measure(f"{metric.title} gain", metric.unit, metric.digits, sign=1, factor=1)
    return _FROM_COUNTS_AND_TIMES.get(name, Measure(name, "", sign=1, factor=1))


def means() -> list[str]:
    """The columns of the rows that summaries average."""
    return [*METRICS, *(f"{name}_gain" for name in METRICS)]


def main_metrics() -> list[str]:
    return [name for name, metric in METRICS.items() if metric.prominence == "main"]


def plotted_metrics() -> list[str]:
    return [name for name, metric in METRICS.items() if metric.prominence != "listed"]


def table_measures(*, brief: bool = False, edits: bool = False) -> list[str]:
    """A table's columns. `brief` keeps the main signal metrics only; `edits` splits up the WER."""
    words = ["wer", *(EDITS if edits else []), "correct", "cer", "capped_wer"]
    signals = []
    for name, metric in METRICS.items():
        if metric.prominence == "main":
            signals += [name, f"{name}_gain"]
        elif not brief:
            signals.append(name)
    return [*words, *signals, "seconds", "coverage"]
