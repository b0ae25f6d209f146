import resource
import signal
from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest
import soundfile


@contextmanager
def little_room(size):
    """Writing past this size fails part-way, as on a full disk."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)


@pytest.fixture
def array(tmp_path, rng):
    audio = 0.05 * rng.laplace(size=(160_000, 3)) @ rng.uniform(0.2, 1, (3, 3))
    soundfile.write(tmp_path / "all.wav", audio, 16_000, "FLOAT")
    for number, channel in enumerate(audio.T, 1):
        soundfile.write(tmp_path / f"talk.CH{number}.wav", channel, 16_000, "FLOAT")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_file_for_each_microphone_separates_as_one_file(sepwer, array, tmp_path):
    forms = {"one": "all.wav", "each": "talk.CH1.wav talk.CH2.wav talk.CH3.wav", "star": "*CH?.wav"}
    for out, files in forms.items():
        assert not sepwer("separate", *files.split(), "--method=fastica", "--out", out).code
        assert contents(tmp_path / out) == contents(tmp_path / "one")


def test_earlier_talkers_go_only_when_the_new_ones_are_whole(sepwer, array, tmp_path):
    command = ("separate", "all.wav", "--method=fastica", "--out=out", "--force")
    assert not sepwer(*command, "--talkers=3").code
    before = contents(tmp_path / "out")
    with little_room(500_000):
        result = sepwer(*command)
    assert result.code == 2 and "talker1.wav: cannot write it" in result.err
    assert contents(tmp_path / "out") == before
    assert not sepwer(*command).code
    assert sorted(contents(tmp_path / "out")) == ["talker1.wav", "talker2.wav"]


@pytest.mark.parametrize("jobs", [0, 2])
def test_simulate_leaves_nothing_on_a_full_disk(sepwer, tmp_path, jobs):
    options = f"--mixing instantaneous --mics 1,6 --scenes 2 --jobs {jobs} --out out"
    with little_room(1_000_000):  # the scenes of one microphone fit
        result = sepwer("simulate", *options.split())
    assert result.code == 2 and result.err == "error: out: cannot write there (File too large)\n"
    assert not list(tmp_path.iterdir())


def test_an_exported_sweep_runs_at_all_its_points_with_one_reverberant_clip(sepwer, tmp_path):
    options = "--mixing instantaneous --mics 2 --snr -10,20 --scenes 2 --jobs 0 --out mixed"
    assert not sepwer("simulate", *options.split()).code
    (tmp_path / "ears.py").write_text("def hear(audio):\n    return 'the'\n")
    options = "--mixtures mixed --scenes 1 --methods fastica --model ears.py:hear --jobs 0"
    assert not sepwer("run", *options.split(), "--cache=store", "--out=run").code
    rows = pd.read_csv(tmp_path / "run/results.csv")
    assert rows.groupby("point").scene.nunique().to_dict() == {"snr=-10.0": 1, "snr=20.0": 1}
    clips = rows.groupby("method")["clip"].nunique()
    assert np.array_equal(clips[["reverberant", "mixture"]], [2, 2])  # two talkers; two points
