"""A plug-in's numbers are its own, whatever was run before."""

import copy
import importlib
import json
import os
import shutil
import subprocess
import sys
import threading
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import sepwer
from sepwer import SepwerError
from sepwer.errors import SepwerWarning
from sepwer.plugins.methods import as_method

MODEL = """{top}
class Net:
    fingerprint = "weights"
    def __call__(self, audio, **_):
        {inside}
        return helper.pick(audio)
"""
GOOD, ZEROS = "def pick(audio): return audio[:2]", "def pick(audio): return 0 * audio[:2]"


def statuses(rows, method="a"):
    return set(rows[rows.method == method].status)


class Net:
    fingerprint = "weights"

    def __init__(self, **options):
        vars(self).update(options)

    def __call__(self, audio, **_):
        return audio[:2]


def identity(method):
    return as_method(method).identity


@pytest.mark.parametrize("jobs", [0, 1])
@pytest.mark.parametrize(
    ("top", "inside", "helper"),
    [
        ("import helper", "", "helper.py"),
        ("", "from parts import helper", "parts/helper.py"),
        (
            "import sys; sys.path.insert(0, __file__[:-8] + 'src'); import helper",
            "",
            "src/helper.py",
        ),
    ],
)
def test_an_edited_helper_is_seen(run, write, top, inside, helper, jobs):
    write("model.py", MODEL.format(top=top, inside=inside))
    write(helper, GOOD)
    assert statuses(run("a=model.py:Net", jobs=jobs)) == {"ok"}
    assert run("a=model.py:Net", jobs=jobs).attrs["from_store"] == {"separations": (1, 2)}
    before = identity(sepwer.plugins.parse_method("model.py:Net"))
    write(helper, ZEROS)
    assert identity(sepwer.plugins.parse_method("model.py:Net")).key != before.key
    assert statuses(run("a=model.py:Net", jobs=jobs)) == {"silent"}


@pytest.mark.parametrize("jobs", [0, 2])
def test_a_change_that_no_hash_sees_drops_all_stored_results(run, monkeypatch, jobs):
    def hidden(audio, **_):
        import os

        return audio[:2] * int(os.environ["HIDDEN"])

    def hear(audio):
        import os

        return "yes " * int(os.environ["HIDDEN"])

    hidden.fingerprint = hear.fingerprint = "1"
    monkeypatch.setenv("HIDDEN", "1")
    run({"a": hidden}, count=5, recognizer=hear)
    monkeypatch.setenv("HIDDEN", "0")
    with pytest.warns(SepwerWarning, match="another result than the stored one"):
        rows = run({"a": hidden}, count=3, recognizer=hear, jobs=jobs)
    assert statuses(rows) == {"silent"} and set(rows.hypothesis) == {""}
    rows = run({"a": hidden}, count=5, recognizer=hear)  # two scenes that the last run lacked
    assert statuses(rows) == {"silent"} and set(rows.hypothesis) == {""}


@dataclass
class Layer:
    size: object


PLAIN = (
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=300)
)
OPTIONS = st.recursive(
    PLAIN | arrays(np.int16, st.integers(0, 2000)),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.tuples(inner)
        | st.dictionaries(st.text(max_size=3), inner, max_size=3)
        | st.builds(Layer, inner)
        | st.builds(SimpleNamespace, size=inner)
    ),
    max_leaves=6,
)


@settings(max_examples=60, suppress_health_check=["function_scoped_fixture"])
@given(st.lists(OPTIONS, min_size=2, max_size=2))
def test_options_have_one_identity_exactly_if_they_are_equal(options):
    first, second = (identity(Net(config=option)) for option in options)
    with np.printoptions(threshold=sys.maxsize):
        are_equal = repr(options[0]) == repr(options[1])
    assert first.key and (first.key == second.key) == are_equal
    assert (first.description == second.description) == are_equal
    assert identity(Net(config=copy.deepcopy(options[0]))) == first


def test_tensors_closures_partials_and_named_files_count(write):
    def network(seed):
        torch.manual_seed(seed)
        return Net(model=torch.nn.Sequential(torch.nn.Conv1d(1, 2, 3), torch.nn.ReLU()).bfloat16())

    def scaled(gain):
        def method(audio, *, floor=0, **_):
            return gain * audio

        method.fingerprint = "1"
        return method

    def checkpoint(content):
        write("a.pt", content)
        return identity(Net(checkpoint="a.pt")).key

    keys = [identity(m).key for m in (network(0), network(1), scaled(1), scaled(2))]
    keys += [identity(partial(scaled(1), floor=n)).key for n in (1, 2)]
    keys += [checkpoint("old"), checkpoint("new")]
    assert len(set(keys) - {None}) == len(keys)
    assert identity(network(0)).key == keys[0]
    assert identity(Net(config={"lock": threading.Lock()})).key is None


def test_two_checkpoints_are_two_experiments(run, experiment):
    first, second = ({"a": Net(checkpoint=name)} for name in ("a.pt", "b.pt"))
    assert experiment(first).identity() != experiment(second).identity()
    run(first, out="run")
    assert json.loads(Path("run/run.json").read_bytes())["methods"] == {
        "a": "Net(checkpoint='a.pt')"
    }
    with pytest.raises(SepwerError, match="another experiment"):
        run(second, out="run")


@pytest.mark.parametrize("jobs", [0, 1])
@pytest.mark.parametrize("second", ["model", "other"])
@pytest.mark.parametrize(("top", "inside"), [("import helper", ""), ("", "import helper")])
def test_two_versions_of_a_project_run_their_own_modules(run, write, top, inside, second, jobs):
    for folder, name, helper in (("old", "model", ZEROS), ("new", second, GOOD)):
        write(f"{folder}/{name}.py", MODEL.format(top=top, inside=inside))
        write(f"{folder}/helper.py", helper)
    rows = run(f"old=old/model.py:Net,new=new/{second}.py:Net", jobs=jobs)
    assert (statuses(rows, "old"), statuses(rows, "new")) == ({"silent"}, {"ok"})
    assert "helper" not in sys.modules


def test_a_module_edited_after_its_import_stores_nothing_under_the_new_code(
    run, write, monkeypatch
):
    write("kept_model.py", MODEL.format(top="import kept_helper as helper", inside=""))
    write("kept_helper.py", GOOD)
    monkeypatch.syspath_prepend(Path.cwd())
    net = importlib.import_module("kept_model").Net()
    write("kept_helper.py", ZEROS)
    assert statuses(run({"a": net})) == {"ok"}  # this process still runs the old code
    assert not list(Path("store").glob("*/separations/*"))
    assert statuses(run({"a": net}, jobs=1)) == {"silent"}


def python(code, **environment):
    command = [sys.executable, "-c", code]
    return subprocess.check_output(command, text=True, env=os.environ | environment).split()


def test_code_that_has_no_file_is_known_by_what_it_says():
    cells = """
from dataclasses import dataclass
from sepwer.plugins.methods import as_method
@dataclass
class Net:
    fingerprint: str = "1"
    def __call__(self, audio, **_): return helper(audio)
def helper(audio): return audio * GAIN
for GAIN in (1, 1, 2): print(as_method(Net()).identity.key)
def helper(audio): return audio / GAIN
print(as_method(Net()).identity.key)
"""
    first, same, *others = keys = python(cells)
    assert first == same and len({first, *others} - {"None"}) == 3
    assert python(cells) == keys


def test_sepwers_own_source_edited_between_two_runs_poisons_no_store():
    shutil.copytree(Path(sepwer.__file__).parent, "copy/sepwer")
    script = """
import pathlib, sys, sepwer
def sdr():
    scenes = sepwer.draw_scenes(sepwer.load_corpus(), sepwer.Instantaneous(mics=2), count=1)
    experiment = sepwer.Experiment(scenes=scenes, methods="oracle-irm", recognizer=None)
    print(experiment.run(jobs=1, cache="store").sdr.iloc[-1])
file = pathlib.Path("copy/sepwer/separation/oracles.py")
source = file.read_text()
sdr()
file.write_text(source.replace("masks * mixed", "mixed + 0 * masks"))
sdr()
file.write_text(source)
"""
    good, edited = map(float, python(script, PYTHONPATH=str(Path("copy").absolute())))
    assert edited < good - 3
