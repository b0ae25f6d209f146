"""Runs and baselines that were scored by the first normaliser, beside today's."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path

import pytest

from made_up_runs import make_run, save
from sepwer import SepwerError
from sepwer.gate import judge, update_baseline
from sepwer.metrics import NORMALIZER, count_errors, normalize
from sepwer.metrics.text import basic_form
from sepwer.reporting.runs import read_runs

RELEASED = Path(__file__).parents[1] / "released"


def old_and_new(folder, language, reference, hypothesis):
    """The same transcripts in two run folders, one for each normaliser."""
    for name, form in ("whisper-1", basic_form), (NORMALIZER, normalize):
        rows, description = make_run(scenes=3)
        counts = count_errors(form(reference, language), form(hypothesis, language), language)
        texts = {"language": language, "reference": reference, "hypothesis": hypothesis}
        description["scoring"]["normalizer"] = name
        yield save(folder / name, rows.assign(**texts, **asdict(counts)), description)


@pytest.mark.parametrize(
    "texts",
    [
        ("en", "She came home (laughs)", "she came at 5"),
        ("de", "Es waren viele Männer", "es waren viel Männer"),
        ("pt", "duas espécies", "duas espécies"),
    ],
)
def test_untouched_scenes_compare(tmp_path, texts):
    old, new = old_and_new(tmp_path, *texts)
    for recorded, judged in (old, new), (new, old):
        update_baseline(recorded, tmp_path / "wer.json")
        assert judge(judged, tmp_path / "wer.json").exit_code == 0
    assert len(read_runs(old, new).rows) == len(read_runs(new).rows)


@pytest.mark.parametrize(
    "texts",
    [
        ("en", "she (my old aunt) came", "she my old aunt came"),
        ("de", "zwanzig Männer", "20 Männer"),  # the same number of words, but an error less
        ("zh", "十五米", "15米"),
    ],
)
def test_touched_scenes_cannot_be_compared(tmp_path, texts):
    old, new = old_and_new(tmp_path, *texts)
    update_baseline(old, tmp_path / "wer.json")
    verdict = judge(new, tmp_path / "wer.json")
    assert verdict.exit_code == 2 and "count scene d000-0.3 differently" in verdict.obstacle
    with pytest.raises(SepwerError, match="cannot compare these runs"):
        read_runs(new, old)


def test_the_released_run_and_baseline_compare_with_todays(tmp_path):
    today = shutil.copytree(RELEASED / "run", tmp_path / "today")
    description = json.loads((today / "run.json").read_bytes())
    description["scoring"]["normalizer"] = NORMALIZER
    (today / "run.json").write_text(json.dumps(description))
    assert judge(today, RELEASED / "baseline.json").exit_code == 0
    assert read_runs(RELEASED / "run", today).description["scoring"]["normalizer"] == NORMALIZER


def test_the_gate_works_in_an_ascii_locale(tmp_path):
    run = save(tmp_path / "run", *make_run(scenes=3, rates={"mixture": 0.8, "größe": 0.1}))
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, "-m", "sepwer", "gate", run, "--update"]
    command += ["--baseline", tmp_path / "wér.json", "--markdown", tmp_path / "wer.md"]
    done = subprocess.run(command, env=ascii_only, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"") and rb"gr\xf6\xdfe" in done.stdout
    assert "größe" in (tmp_path / "wer.md").read_text("utf-8")
