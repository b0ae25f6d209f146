"""Everything that a summary holds for a method: its name, unit, digits and direction."""

from dataclasses import dataclass

from sepwer.metrics.registry import METRICS
from sepwer.results.columns import EDITS

RATES = {  # each is pooled as a sum of the first column over a sum of the second
    "wer": ("errors", "words"),
    "cer": ("character_errors", "characters"),
    "capped_wer": ("capped_errors", "words"),
    "orc_wer": ("orc_errors", "units"),
    "tcp_wer": ("tcp_errors", "units"),
    "tcorc_wer": ("tcorc_errors", "units"),
}
RATIOS = RATES | {  # these are pooled likewise, but are not rates of word errors
    "attribution": ("attribution_errors", "units"),
    "der": ("diarization_time", "speech_time"),
    "missed": ("missed_time", "speech_time"),
    "false_alarm": ("false_alarm_time", "speech_time"),
    "confusion": ("confusion_time", "speech_time"),
    "count_error": ("miscount_share", "scene_share"),
    "counted_right": ("counted_share", "scene_share"),
}
IN_EVERY_SUMMARY = ("wer", "cer", "capped_wer")  # the other ratios only where they were measured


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
    "orc_wer": Measure("ORC-WER"),
    "tcp_wer": Measure("tcpWER"),
    "tcorc_wer": Measure("tcORC-WER"),
    "attribution": Measure("Attribution"),
    "der": Measure("DER"),
    "missed": Measure("Missed"),
    "false_alarm": Measure("False alarm"),
    "confusion": Measure("Confusion"),
    "count_error": Measure("Count error", "talkers", digits=2, factor=1),
    "counted_right": Measure("Counted right", digits=0, sign=1),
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


def table_measures(*, brief: bool = False, edits: bool = False, turns: bool = False) -> list[str]:
    """A table's columns. `brief` keeps the main signal metrics only; `edits` splits up the WER.

    `turns` is for talkers who take turns, and shows attribution in place of CER.
    """
    words = ["wer", *(EDITS if edits else [])]
    if turns:
        words += ["attribution", "correct", *([] if brief else ["capped_wer"])]
    else:
        words += ["orc_wer", "correct", "cer", "capped_wer"]
    words += ["tcp_wer", "tcorc_wer", "der", "count_error"]
    signals = []
    for name, metric in METRICS.items():
        if metric.prominence == "main":
            signals += [name, f"{name}_gain"]
        elif not brief:
            signals.append(name)
    return [*words, *signals, "seconds", "coverage"]
