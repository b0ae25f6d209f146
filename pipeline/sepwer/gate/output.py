"""A verdict as a table, sentences, Markdown and JUnit XML."""

import math
import re
from xml.etree import ElementTree

import pandas as pd

from sepwer.gate.checks import Check
from sepwer.gate.verdict import Verdict
from sepwer.reporting.display import interval, number
from sepwer.reporting.exports import escape_markdown, to_markdown
from sepwer.reporting.measures import measure_named

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def as_table(verdict: Verdict) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Method": check.name,
            "Baseline (%)": number(check.before, ".2f"),
            "Now (%)": number(check.after, ".2f"),
            "Change (points)": _change(check),
            "95 % interval": interval(*check.interval),
            "Allowed (points)": number(check.allowed, ".2f"),
            "Can show (points)": number(check.smallest_change, ".2f"),
            "Verdict": check.outcome,
        }
        for check in verdict.checks
    )


def _change(check: Check) -> str:
    change = check.after - check.before
    return "" if math.isnan(change) else f"{change:+z.2f}"


def _explain(check: Check) -> str:
    sentences = [f"{check.name} {check.reason or check.outcome}."]
    if check.words:
        ends = interval(*check.interval)
        unit = "characters" if check.measure == "cer" else "words"
        title = measure_named(check.measure).title
        sentences += [
            f"{title} {check.before:.2f} % -> {check.after:.2f} %, a change of "
            f"{_change(check)} points{f' (95 % interval {ends})' if ends else ''}.",
            f"The smallest change that these {check.words:,} {unit} can show is about "
            f"{check.smallest_change:.2f} points.",
        ]
    if check.loops:
        sentences.append(f"A change of {check.loops:+.2f} points from loops is not judged.")
    if check.blamed and check.outcome != "improved":
        scenes = ", ".join(f"{scene} (+{added})" for scene, added in check.blamed.items())
        sentences.append(f"Scenes with the most added errors: {scenes}.")
    return " ".join(sentences)


def as_sentences(verdict: Verdict) -> list[str]:
    """What is wrong or new, and last the conclusion."""
    sentences = [_explain(check) for check in verdict.checks if check.reason or check.loops]
    if verdict.obstacle:
        return [*sentences, f"Cannot compare: {verdict.obstacle}."]
    if verdict.exit_code:
        failing = dict.fromkeys(check.name for check in verdict.checks if check.outcome == "FAILS")
        return [*sentences, f"The gate fails: {', '.join(failing)}."]
    news = any(check.reason for check in verdict.checks)
    advice = " Record this run with --update, so that the gate protects it." * news
    return [*sentences, f"The gate holds.{advice}"]


def as_markdown(verdict: Verdict) -> str:
    *details, conclusion = map(escape_markdown, as_sentences(verdict))
    parts = ["## WER gate\n", f"**{conclusion}**\n"]
    if verdict.checks:
        parts.append(to_markdown(as_table(verdict)))
    return "\n".join([*parts, "".join(f"- {detail}\n" for detail in details)])


def as_junit(verdict: Verdict) -> str:
    """One test case for the two being comparable, and one for each check."""
    cases = [("comparable", "error" if verdict.obstacle else "", verdict.obstacle)]
    tags = {"FAILS": "failure", "DRIFTED": "error", "not judged": "skipped"}
    cases += [(each.name, tags.get(each.outcome, ""), _explain(each)) for each in verdict.checks]
    suites = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(suites, "testsuite", name="sepwer gate", tests=str(len(cases)))
    for total, tag in {"failures": "failure", "errors": "error", "skipped": "skipped"}.items():
        suite.set(total, str(sum(case[1] == tag for case in cases)))
    for name, tag, text in cases:
        case = ElementTree.SubElement(suite, "testcase", classname="sepwer.gate", name=name)
        ElementTree.SubElement(
            case, tag or "system-out", {"message": text} if tag else {}
        ).text = text
    ElementTree.indent(suites)
    xml = _NOT_IN_XML.sub("?", ElementTree.tostring(suites, encoding="unicode"))
    return f'<?xml version="1.0" encoding="utf-8"?>\n{xml}\n'
