from pathlib import Path

import pytest

from sepwer import Experiment, Instantaneous, draw_scenes, load_corpus


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def write():
    def write(name, text):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)

    return write


@pytest.fixture
def experiment():
    def experiment(methods, *, count=2, setting=None, recognizer=None, **options):
        scenes = draw_scenes(load_corpus(), setting or Instantaneous(mics=4), count=count)
        return Experiment(
            scenes=scenes, methods=methods, recognizer=recognizer, filter_length=8, **options
        )

    return experiment


@pytest.fixture
def run(experiment):
    def run(methods, *, jobs=0, out=None, **options):
        return experiment(methods, **options).run(jobs=jobs, cache="store", out=out)

    return run
