"""Steps, exits, hangs and limits."""

import contextlib
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from sepwer import Chain, SepwerError, separate
from sepwer.audio import write_audio
from sepwer.models import memory

first_two = lambda audio, **_: audio[:2]  # noqa: E731, since workers cannot import this file


def test_a_step_gets_its_own_rate_and_channels_and_its_output_is_checked(rng):
    def step(audio, *, sample_rate):
        heard.append((audio.shape, sample_rate))
        return change(audio)

    def through_the_step():
        return separate(audio, Chain(step, first_two), sample_rate=16_000)

    heard, step.sample_rate, step.channels = [], 8000, 2
    audio = np.sin(np.arange(16_000) / [[20], [30], [40]]) * np.hanning(16_000)
    audio += 1e-4 * rng.standard_normal(audio.shape)
    change = np.negative
    np.testing.assert_allclose(through_the_step(), -audio[:2], atol=2e-3)
    assert heard == [((2, 8000), 8000)]
    for change, cause in ((np.transpose, "the shape"), (lambda x: x * np.nan, "NaN")):  # noqa: B007
        with pytest.raises(SepwerError, match=f"the step step returned {cause}"):
            through_the_step()


@pytest.mark.parametrize("command", ["check", "separate", "run"])
@pytest.mark.parametrize(
    "source", ["import sys\nsys.exit()", "import sys\ndef f(audio, **_): sys.exit()"]
)
def test_a_plug_in_that_exits_fails_and_its_line_is_named(write, rng, command, source):
    write("model.py", source)
    write("asr.py", "def hear(audio): return 'the'")
    write_audio(Path("in.wav"), rng.random((2, 16_000)) - 0.5, sample_rate=16_000)
    options = {
        "check": "model.py:f",
        "separate": "in.wav --method model.py:f --out out",
        "run": "--methods model.py:f --model asr.py:hear --scenes 1 --cache store",
    }
    arguments = [sys.executable, "-m", "sepwer", command, *options[command].split()]
    result = subprocess.run(arguments, capture_output=True, text=True)
    said = " ".join((result.stdout + result.stderr).split())
    assert result.returncode in (1, 2) and "Traceback" not in said
    assert "called exit" in said and "model.py, line 2" in said


@pytest.mark.parametrize("command", ["check", "separate in.wav --out out --method"])
def test_a_plug_in_that_ends_its_process_is_no_success(write, rng, command):
    write("model.py", "import os\ndef f(audio, **_): os._exit(0)")
    write_audio(Path("in.wav"), rng.random((2, 16_000)) - 0.5, sample_rate=16_000)
    arguments = [sys.executable, "-m", "sepwer", *command.split(), "model.py:f"]
    result = subprocess.run(arguments, capture_output=True, text=True)
    assert result.returncode == 2 and "killed its process" in result.stderr


def test_a_hanging_plug_in_fails_at_its_limit_and_is_soon_given_up(run):
    def hangs(audio, **_):
        while True:
            with contextlib.suppress(Exception):
                time.sleep(1)

    rows = run({"hangs": hangs, "good": first_two}, count=3, time_limit=0.3, jobs=1)
    assert set(rows[rows.status == "failed"].method) == {"hangs"}
    first, *_, last = rows[rows.method == "hangs"].note
    assert "over 0.3 s" in first and "test_failures.py, line" in first and "not run" in last


def test_one_that_cannot_be_interrupted_is_killed(run):
    def deaf(audio, **_):
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGALRM])
        signal.signal(signal.SIGALRM, signal.SIG_IGN)
        time.sleep(1000)

    deaf.time_limit = 0.1
    rows = run({"deaf": deaf, "good": first_two}, count=1, jobs=1)
    assert set(rows[rows.status == "failed"].method) == {"deaf"}
    assert "process was killed" in rows[rows.method == "deaf"].note.iloc[0]


def test_a_limit_on_workers_holds_back_only_its_own_plug_in(run):
    def noting(name, result, limit=None):
        def plug_in(audio, **_):
            Path(f"{name}-{os.getpid()}").touch()
            deadline = time.time() + 20  # the free one waits to see itself in a second process
            while not limit and len(list(Path().glob("free-*"))) < 2 and time.time() < deadline:
                time.sleep(0.05)
            return result(audio)

        plug_in.max_workers = limit
        return plug_in

    methods = {"large": noting("large", first_two, 1), "free": noting("free", first_two)}
    recognizer = noting("recogniser", lambda audio: f"{audio[9000]:.3f}", 1)
    rows = run(methods, count=4, jobs=2, recognizer=recognizer)
    processes = [len(list(Path().glob(f"{name}-*"))) for name in ("large", "free", "recogniser")]
    assert processes == [1, 2, 1]
    alone = run(methods, count=4, recognizer=recognizer)
    assert rows.drop(columns="seconds").equals(alone.drop(columns="seconds"))


@pytest.mark.parametrize(
    ("membership", "file"),
    [
        ("0::/job/step", "job/memory.max"),
        ("4:memory:/job\n3:cpu:/", "memory/memory.limit_in_bytes"),
    ],
)
def test_memory_is_the_containers_or_the_jobs(write, monkeypatch, membership, file):
    write("cgroup", membership)
    write("groups/job/step/memory.max", "max")
    write(f"groups/{file}", "3000000000\n")
    monkeypatch.setattr(memory, "_MEMBERSHIP", Path("cgroup"))
    monkeypatch.setattr(memory, "_GROUPS", Path("groups"))
    assert (memory.usable_memory(), memory.workers_that_fit()) == (3e9, 3)
    monkeypatch.setenv("SLURM_MEM_PER_CPU", "512")
    monkeypatch.setenv("SLURM_CPUS_ON_NODE", "2")
    assert memory.usable_memory() == 2**30


def test_a_bad_out_is_reported_before_the_model_is_prepared(run, write):
    class Slow:
        def prepare(self):
            raise AssertionError("prepared")

        def load(self): ...

    write("taken/results.csv", "a user's own")
    for out, cause in (("taken/results.csv/run", "not a folder"), ("taken", "not from a run")):
        with pytest.raises(SepwerError, match=cause):
            run({}, recognizer=Slow(), out=out)
