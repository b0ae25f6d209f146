import json
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import soundfile

from sepwer import Room, bss_eval, draw_scenes, load_corpus
from sepwer.audio import read_audio, resample, write_audio
from sepwer.paths import EMBEDDED

COUNTS = ["scene", "method", "talker", "hypothesis", "substitutions", "deletions", "insertions"]


def test_help_imports_nothing_heavy():
    code = "import sys, sepwer.cli; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "pandas", "torch", "numba", "matplotlib"} & set(modules)


def test_the_demo_and_its_exported_mixtures_give_the_same_numbers(sepwer):
    result = sepwer("run", "--scenes=2", "--out=demo", "--cache=store", "--jobs=1")
    assert result.code == 0
    assert "synthetic" in result.out
    assert "sepwer corpus fetch" in result.out
    wer = pd.read_csv("demo/summary.csv").set_index("method").wer
    assert max(wer["clean"], wer["reverberant"], wer["wpe+auxiva"]) < 0.1
    assert min(wer["mixture"], wer["fastica"]) > 0.3
    described = json.loads(Path("demo/run.json").read_text())
    assert (described["format"], described["recognizers"]["base.en"]["window"]) == (
        3,
        "64 weighted positions",
    )

    assert sepwer("simulate", "--scenes=2", "--out=audio").code == 0
    again = ("--mixtures=audio/manifest.csv", "--out=again", "--cache=store", "--jobs=1")
    assert sepwer("run", *again).code == 0
    first, second = (pd.read_csv(f"{name}/results.csv") for name in ("demo", "again"))
    pd.testing.assert_frame_equal(first[[*COUNTS, "sdr"]], second[[*COUNTS, "sdr"]])


def test_fastica_undoes_an_instantaneous_mixture_and_a_failing_plug_in_exits_1(sepwer):
    Path("my_broken_method.py").write_text("def f(audio, **_):\n    return 1 / 0\n")
    methods = "--methods=fastica,my_broken_method:f"
    options = ("--mixing=instantaneous", "--scenes=1", "--out=run", "--cache=store", "--jobs=1")
    result = sepwer("run", methods, *options)
    assert result.code == 1
    assert "ZeroDivisionError" in result.out
    rows = pd.read_csv("run/results.csv").set_index("method")
    assert rows.sir["fastica"].min() > 25
    assert rows.hypothesis_normalized["fastica"].tolist() == (
        rows.hypothesis_normalized["clean"].tolist()
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--corpus nowhere", "nowhere"),
        ("--mixtures nowhere.csv", "nowhere.csv"),
        ("--methods auxia", "auxiva"),
        ("--mics 1", "cannot apply"),
        ("--mics 17", "16"),
        ("--mics two", "--mics"),
        ("--rt60 0.2,0.2", "--rt60"),
        ("--rt60 99", "rt60"),
        ("--talkers 0", "--talkers"),
        ("--talkers 4", "has 3"),
        ("--scenes 5000", "allows 192"),
        ("--benchmark best", "six-mics"),
        ("--benchmark six-mics --mics 2", "--mics"),
        ("--mixing instantaneous --rt60 0.3", "--rt60"),
        ("--model huge", "huge"),
        ("--engine fast", "engine"),
        ("--corpus damaged --scenes 12", "cori-1-0001.flac"),
    ],
)
def test_bad_input_gets_one_line_before_any_work(sepwer, arguments, message):
    if "damaged" in arguments:
        shutil.copytree(EMBEDDED, "damaged")
        file = Path("damaged/cori/1/cori-1-0001.flac")
        file.write_bytes(file.read_bytes()[:50_000])
    result = sepwer("run", "--cache=store", *arguments.split())
    assert result.code == 2
    assert message in result.err
    assert result.err.count("\n") == 1
    assert not list(Path("store").glob("*"))


def test_separate_writes_talkers_at_the_inputs_rate_and_length(sepwer):
    mixture = draw_scenes(load_corpus(), Room(rt60=0.3, angle=90), count=1)[0].render()
    write_audio(Path("in.wav"), resample(mixture.observed, 16_000, 22_050), sample_rate=22_050)
    command = ("separate", "in.wav", "--method=best", "--talkers=2", "--out=out")
    assert sepwer(*command).code == 0
    files = [Path(f"out/talker{number}.wav") for number in (1, 2)]
    for info in map(soundfile.info, files):
        assert (info.frames, info.samplerate) == (soundfile.info("in.wav").frames, 22_050)
    talkers = [read_audio(file, sample_rate=16_000)[0][0, :80_000] for file in files]
    assert bss_eval(mixture.dry[:, :80_000], talkers).sir.min() > 12
    assert "--force" in sepwer(*command).err


def test_corpus_info_and_methods(sepwer):
    facts = json.loads(sepwer("corpus", "info", EMBEDDED, "--json").out)
    assert (facts["utterances"], facts["speakers"]) == (24, 3)
    assert 120 < facts["seconds"] < 240
    assert {"fastica", "auxiva", "wpe+"} <= set(sepwer("methods").out.splitlines())
