"""Holding a run's WER to a stored baseline."""

from pathlib import Path

from sepwer.gate.baseline import Limit, update_baseline
from sepwer.gate.output import as_junit, as_markdown, as_sentences
from sepwer.gate.verdict import Verdict, judge

__all__ = [
    "Verdict",
    "as_junit",
    "as_markdown",
    "as_sentences",
    "assert_wer_holds",
    "judge",
    "update_baseline",
]


def assert_wer_holds(
    run: str | Path, baseline: str | Path, *, tolerance: Limit = None, ceiling: Limit = None
) -> None:
    """Fail a test unless `sepwer gate RUN --baseline FILE` would pass.

    `tolerance` is in points and `ceiling` in percent: one number, or one for each method.
    """
    __tracebackhide__ = True
    verdict = judge(Path(run), Path(baseline), tolerance=tolerance, ceiling=ceiling)
    if verdict.exit_code:
        raise AssertionError("\n".join(as_sentences(verdict)))
