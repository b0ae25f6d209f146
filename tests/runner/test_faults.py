import errno
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from pandas.testing import assert_frame_equal

from runner.toys import Channels, crashes, crashes_once, same_numbers
from sepwer import Instantaneous, draw_scenes, load_corpus, load_runs

SCRIPT = """
import signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)  # background jobs start out deaf to it
from runner.toys import Channels, Hasher
from sepwer import Experiment, Instantaneous, draw_scenes, load_corpus
scenes = draw_scenes(load_corpus(), Instantaneous(mics=4), count=6)
methods = {"a": Channels(pause=0.2)}
Experiment(scenes=scenes, methods=methods, recognizer=Hasher(), filter_length=8).run(
    jobs=1, cache=sys.argv[1], out=sys.argv[2] if sys.argv[2:] else None
)
"""


def start(store, *out):
    paths = os.pathsep.join([str(Path(__file__).parents[1]), *sys.path])
    return subprocess.Popen(
        [sys.executable, "-c", SCRIPT, store, *out],
        env=os.environ | {"PYTHONPATH": paths},
        stderr=subprocess.DEVNULL,
    )


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_run_leaves_no_workers_and_resumes(run, calls, tmp_path, stop):
    process = start(tmp_path / "store")
    while (tmp_path / "log").read_text().count("separated") < 3:
        assert process.poll() is None
        time.sleep(0.02)
    workers = psutil.Process(process.pid).children()
    process.send_signal(stop)
    assert process.wait() != 0
    for _ in range(200):
        if not any(map(is_working, workers)):
            break
        time.sleep(0.05)
    assert not any(map(is_working, workers))
    calls()
    resumed = run({"a": Channels(pause=0.2)}, count=6)
    assert calls()["separated1"] <= 4 + 1  # and one that checks the stored ones
    same_numbers(resumed, run({"a": Channels()}, count=6, cache="fresh"))


def test_kills_at_random_moments_leave_nothing_wrong_behind(run, calls, tmp_path, rng):
    store, out = tmp_path / "store", tmp_path / "out"
    # Among the store's writes, and then among the run folder's.
    for folder, files in [(store, rng.integers(1, 30)), (store, rng.integers(40, 90)), (out, 1)]:
        process = start(store, out)
        while process.poll() is None and sum(p.is_file() for p in folder.rglob("*")) < files:
            time.sleep(0.002)
        for victim in [*psutil.Process(process.pid).children(), process]:
            victim.kill()
        assert process.wait() != 0
    assert start(store, out).wait() == 0
    checks = 1 + 2 + 3  # each run checks one result of each run before it
    assert calls()["separated1"] <= 6 + 2 + checks
    columns = ["scene", "method", "hypothesis", "substitutions", "sdr"]
    expected = run({"a": Channels()}, count=6, cache="fresh")[columns]
    assert_frame_equal(load_runs(out)[columns], expected, check_dtype=False)
    assert (out / "report.html").exists()


def is_working(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_two_runs_share_a_store(run, tmp_path):
    other = start(tmp_path / "store")
    while not (tmp_path / "log").read_text() and other.poll() is None:
        time.sleep(0.02)
    rows = run({"a": Channels(pause=0.2)}, count=6)
    assert other.wait() == 0
    same_numbers(rows, run({"a": Channels()}, count=6, cache="fresh"))


def test_a_method_that_kills_its_process_fails_alone_and_one_death_is_forgiven(run):
    methods = {"good": Channels(), "unlucky": crashes_once, "fatal": crashes}
    rows = run(methods, count=1, jobs=1)
    assert set(rows[rows.status == "failed"].method) == {"fatal"}
    assert "killed its process" in rows.note.iloc[-1]


def test_a_crash_on_one_scene_spares_the_scenes_that_share_its_task(run):
    doomed = draw_scenes(load_corpus(), Instantaneous(mics=4), count=4)[1]
    first_samples = doomed.render().observed[0, 9000:9004].tolist()

    def picky(audio, **options):
        return crashes(audio, **options) if audio[0, 9000:9004].tolist() == first_samples else audio

    rows = run({"picky": picky}, count=4, jobs=1, recognizer=None)
    assert set(rows[rows.status == "failed"].scene) == {doomed.name}


@pytest.mark.parametrize("spared", ["nothing", "scenes separations"])
def test_damaged_entries_are_made_again(run, tmp_path, spared):
    expected = run({"a": Channels()})
    for path in (tmp_path / "store").glob("*/*/*/*"):
        if path.parts[-3] not in spared:
            path.write_bytes(path.read_bytes()[:-1])
    same_numbers(run({"a": Channels()}), expected)


def test_a_full_disk_stops_the_run_and_loses_nothing(run, calls, tmp_path, monkeypatch):
    write, room = Path.write_bytes, iter(range(30))

    def fill_up(path, content):
        if next(room, None) is None:
            write(path, content[:10])
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(path, content)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", fill_up)
        with pytest.raises(OSError, match=r"No space left.*store"):
            run({"a": Channels()}, count=3)
    calls()
    resumed = run({"a": Channels()}, count=3)
    assert calls()["separated1"] < 3 + 1  # one checks the stored ones
    same_numbers(resumed, run({"a": Channels()}, count=3, cache="fresh"))


def test_what_a_plug_in_prints_is_not_lost(run, capfd):
    def chatty(audio, **_):
        print("separating")
        return audio[:2]

    run({"a": chatty}, count=2, jobs=1, recognizer=None)
    assert capfd.readouterr().out.count("separating") == 2
