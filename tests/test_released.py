"""What release 0.1 stored opens whole, reports as it did, and compares."""

import csv
import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pandas as pd
import pytest

from sepwer import assert_wer_holds
from sepwer.cli.report import report
from sepwer.reporting import media, read_runs, summarize
from sepwer.reporting.sweeps import with_factors

RELEASED = Path(__file__).parent / "released"
RUN = RELEASED / "run"


def test_every_cell_is_read():
    rows = read_runs(RUN).rows.to_dict("records")
    with (RUN / "results.csv").open(newline="", encoding="utf-8") as file:
        stored = list(csv.DictReader(file))
    assert len(rows) == len(stored) == 32
    for row, cells in zip(rows, stored, strict=True):
        for name, cell in cells.items():
            if isinstance(row[name], str | bool):
                assert str(row[name]) == cell
            else:
                assert row[name] == pytest.approx(float(cell or "nan"), rel=1e-14, nan_ok=True)


def test_every_entry_is_read_and_the_points_are_added():
    points = {"rt60=0.2": {"rt60": "0.2"}, "rt60=0.3-0.4": {"rt60": "0.3-0.4"}}
    stored = json.loads((RUN / "run.json").read_text())
    assert read_runs(RUN).description == stored | {"points": points}


def test_all_its_audio_is_read():
    clips = media.read_archive(RUN / "examples.zip")
    with zipfile.ZipFile(RUN / "examples.zip") as archive:
        stored = {name: archive.read(name) for name in archive.namelist()}
    assert {f"{name}.flac": clip.flac for name, clip in clips.items()} == stored
    assert set(clips) <= set(read_runs(RUN).rows["clip"])
    assert all(clip.seconds > 1 for clip in clips.values())


def test_it_reports_as_it_did(tmp_path):
    copy = shutil.copytree(RUN, tmp_path / "run")
    report([copy])
    page = (copy / "report.html").read_text(encoding="utf-8")
    assert page.count("data:audio/flac") == page.count("data:image/jpeg") >= 16
    stored = pd.read_csv(RUN / "summary.csv")
    exported = pd.read_csv(copy / "exports" / "summary.csv")
    pd.testing.assert_frame_equal(exported, stored.drop(columns="rt60"))
    assert list(with_factors(summarize(read_runs(copy).rows))["rt60"]) == list(stored["rt60"])
    assert all((copy / file.name).read_bytes() == file.read_bytes() for file in RUN.iterdir())


def test_it_passes_the_gate():
    assert_wer_holds(RUN, RELEASED / "baseline.json")


def test_the_gate_loads_no_slow_library():
    program = """
import sys, sepwer
sepwer.assert_wer_holds(*sys.argv[1:])
print(*sorted({"librosa", "matplotlib", "numba", "torch"} & set(sys.modules)))
"""
    command = [sys.executable, "-c", program, RUN, RELEASED / "baseline.json"]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout == "\n"


def test_a_fresh_run_compares_with_the_released_baseline_and_may_replace_the_folder(tmp_path):
    folder = shutil.copytree(RELEASED / "run", tmp_path / "run")
    options = (
        f"--methods=wpe+auxiva --rt60=0.2,0.3-0.4 --scenes=2 --cache={tmp_path} --out={folder}"
    )
    subprocess.run([sys.executable, "-m", "sepwer", "run", *options.split()], check=True)
    assert_wer_holds(folder, RELEASED / "baseline.json")
