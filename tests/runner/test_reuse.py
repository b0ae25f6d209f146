import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
from pandas.testing import assert_frame_equal

import sepwer
from runner.toys import Channels, Hasher, noisy, weighted
from sepwer import WPE, AuxIVA, Chain
from sepwer.plugins.methods import as_method


def fingerprint(method):
    return as_method(method).identity.key


def test_a_rerun_checks_one_result_of_each_plug_in_and_another_method_only_its_own_work(run, calls):
    first = run({"a": Channels(1)})
    assert calls() == {"separated1": 2, "heard": 2 * (2 + 2 + 1 + 2)}
    assert_frame_equal(again := run({"a": Channels(1)}), first)
    assert calls() == {"separated1": 1, "heard": 1}
    assert again.attrs["from_store"] == {"separations": (1, 2), "transcripts": (13, 14)}
    run({"renamed": Channels(1), "b": Channels(2)})
    # One of its two microphones was heard before.
    assert calls() == {"separated1": 1, "separated2": 2, "heard": 1 + 2}


def test_a_rerun_of_a_built_in_method_computes_nothing(run):
    run({"a": "fastica"}, recognizer=None)
    assert run({"a": "fastica"}, recognizer=None).attrs["from_store"] == {"separations": (2, 2)}


def test_without_a_fingerprint_plug_ins_run_every_time(run, calls):
    run({"a": Channels(fingerprint=None)})
    calls()
    run({"a": Channels(fingerprint=None)})
    assert calls() == {"separated1": 2, "heard": 1}
    for _ in range(2):
        run({}, recognizer=Hasher(None))
        assert calls() == {"heard": 10}


def test_swapped_weights_never_get_old_results(run, tmp_path, monkeypatch):
    monkeypatch.setenv("TOY_WEIGHTS", str(tmp_path / "weights"))
    results = []
    for weights in (np.eye(2), [[1, 1], [1, -1]]):
        np.savetxt(tmp_path / "weights", weights)
        results.append(run({"a": weighted}).query("method == 'a'"))
    assert not set(results[0].sdr) & set(results[1].sdr)
    assert not set(results[0].hypothesis) & set(results[1].hypothesis)


def test_fingerprints_cover_options_and_every_step():
    methods = [AuxIVA(), AuxIVA(iterations=5), Chain(WPE(), AuxIVA()), Channels(1), Channels(2)]
    assert len(set(map(fingerprint, methods)) - {None}) == len(methods)
    assert fingerprint(Chain(WPE(), noisy)) is None
    assert fingerprint(type("Mine", (AuxIVA,), {"__module__": __name__})()) is None


def test_an_edited_kernel_changes_the_fingerprint_and_a_moved_one_does_not(tmp_path):
    ignored = shutil.ignore_patterns("embedded", "__pycache__")
    shutil.copytree(Path(sepwer.__file__).parent, tmp_path / "sepwer", ignore=ignored)
    code = "import sepwer; from sepwer.plugins.methods import as_method\n"
    code += "print(as_method(sepwer.AuxIVA()).identity.key)"

    def of_the_copy():
        environment = os.environ | {"PYTHONPATH": str(tmp_path)}
        return subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)

    assert of_the_copy().strip() == fingerprint(AuxIVA())
    kernels = tmp_path / "sepwer/separation/kernels.py"
    kernels.write_text(kernels.read_text().replace("1e-6", "1e-5"))
    assert of_the_copy().strip() != fingerprint(AuxIVA())


def test_rows_depend_on_neither_workers_nor_the_other_scenes_and_methods(run):
    few = run({"noisy": noisy}, count=2, jobs=0)
    many = run({"a": Channels(), "noisy": noisy}, count=3, jobs=2, cache="other")
    shared = many[many.scene.isin(few.scene) & (many.method != "a")].reset_index(drop=True)
    assert_frame_equal(shared.drop(columns="seconds"), few.drop(columns="seconds"))
