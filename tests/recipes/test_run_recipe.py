"""The command line that every recipe shares."""

import json

import pytest

from sepwer import Experiment, Instantaneous, Whisper, draw_scenes
from sepwer.cli.recipe import run_recipe


@pytest.fixture
def status(monkeypatch, tmp_path):
    def run(function, *flags, **options):
        monkeypatch.setattr("sys.argv", ["recipe", f"--out={tmp_path / 'run'}", *flags])
        with pytest.raises(SystemExit) as end:
            run_recipe(function, **options)
        return end.value.code

    return run


def fixed_scenes(corpus, recognizer=None):
    scenes = draw_scenes(corpus, Instantaneous(), talkers=2, count=3)
    return Experiment(scenes=scenes, methods={}, recognizer=recognizer)


def test_an_experiment_gets_the_speech_under_any_name_and_is_cut_to_size(status, tmp_path):
    assert status(fixed_scenes, "--scenes=1", "--jobs=0", f"--cache={tmp_path / 'store'}") == 0
    description = json.loads((tmp_path / "run" / "run.json").read_bytes())
    assert len(description["scenes"]) == 1
    assert description["settings"]["recipe"] == "test_run_recipe"


def test_only_the_flags_that_are_given_change_the_recipes_recogniser(status, monkeypatch):
    ran = []
    monkeypatch.setattr("sepwer.cli.recipe.run_and_show", lambda planned, **_: ran.append(planned))
    own = Whisper("tiny.en", engine="openai")
    assert status(lambda speech: fixed_scenes(speech, own), "--window=full") == 0
    assert ran[0].recognizer == Whisper("tiny.en", engine="openai", window="full")


def test_a_recipe_that_scores_for_itself_gets_what_it_names(status, tmp_path, capsys):
    calls = []

    def reproduce(out, scenes, seed):
        calls.append((out, scenes, seed))

    assert status(reproduce, "--seed=3", "--corpus=unread", "--jobs=1", scenes=7) == 0
    assert calls == [(tmp_path / "run", 7, 3)]
    assert capsys.readouterr().err.splitlines() == [
        "--corpus changes nothing in this recipe.",
        "--jobs changes nothing in this recipe.",
    ]


@pytest.mark.parametrize(
    ("function", "shown", "hidden"),
    [
        (lambda speech, noise: None, ["corpus", "noise", "model", "scenes"], ["rirs"]),
        (lambda speech, out, scenes: None, ["corpus", "scenes"], ["noise", "model", "jobs"]),
        (lambda out, seed: None, ["seed", "out"], ["corpus", "scenes", "engine"]),
    ],
)
def test_help_shows_only_the_flags_that_matter(status, capsys, function, shown, hidden):
    assert status(function, "--help") == 0
    usage = capsys.readouterr().out
    assert [flag for flag in shown + hidden if f"--{flag} " in usage] == shown


@pytest.mark.parametrize(("flag", "cause"), [("--rirs=x", "no --rirs"), ("--seed=1", "fixed seed")])
def test_a_file_or_seed_that_would_go_unused_is_refused(status, capsys, flag, cause):
    assert status(fixed_scenes, flag) == 2
    assert cause in capsys.readouterr().err
