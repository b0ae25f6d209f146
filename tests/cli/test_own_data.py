import json
import shutil

import numpy as np
import pandas as pd
import pytest
import soundfile

from sepwer import read_mixtures
from sepwer.paths import EMBEDDED


@pytest.fixture
def files(tmp_path, rng):
    noise = 0.1 * rng.standard_normal((16_000, 2))
    soundfile.write(tmp_path / "stereo.wav", noise, 16_000)
    soundfile.write(tmp_path / "mono.wav", noise[:, 0], 16_000)
    soundfile.write(tmp_path / "nan.wav", noise * np.nan, 16_000, "FLOAT")
    soundfile.write(tmp_path / "wide.wav", np.zeros((100, 17)), 16_000)
    soundfile.write(tmp_path / "long.wav", noise, 4)
    (tmp_path / "cut.wav").write_bytes((tmp_path / "stereo.wav").read_bytes()[:9000])
    (tmp_path / "empty.wav").touch()
    (tmp_path / "prose.wav").write_text("not audio")


MANY = ",".join(map(str, range(40)))


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("separate cut.wav", "cut.wav: is truncated"),
        ("separate empty.wav", "empty.wav: is empty"),
        ("separate prose.wav", "prose.wav: not readable as audio"),
        ("separate nan.wav", "nan.wav: holds NaN"),
        ("separate mono.wav", "microphone"),
        ("separate mono.wav --method auxiva", "2 talkers need as many microphones, not 1"),
        ("separate wide.wav", "17 channels; the limit is 16"),
        ("separate long.wav", "the limit for a mixture is 3600 s"),
        ("simulate --rt60 11", "between 0.05 and 10"),
        (f"simulate --snr {MANY} --angle {MANY}", "at most 1000 points, not 1600"),
        ("simulate --scenes 100001", "between 1 and 100000"),
        ("simulate --rirs mono.wav --rt60 0.3", "--rt60 does not go with --rirs"),
        ("simulate --walls brickwork --rt60 0.3", "--rt60 does not go with --walls"),
        ("simulate --noise gone.wav", "gone.wav: no such audio file"),
        ("simulate --noise-field point", "needs --noise"),
        ("simulate --speakers jon", "no speaker jon; it names cori, john"),
        ("simulate --duration 20-30", "no utterance that meets --duration 20-30"),
        ("run --estimates folder", "NAME=DIR"),
        ("run --estimates mine=. --scenes 1", "lacks the estimates of 1 of 1 scenes: s0000"),
        ("run --language de --model base.en", "knows only English"),
    ],
)
def test_bad_input_gets_one_line(sepwer, files, tmp_path, command, message):
    result = sepwer(*command.split(), "--out", "out")
    assert result.code == 2 and result.err.count("\n") == 1 and message in result.err
    assert not (tmp_path / "out").exists()


def test_simulate_filters_the_speech_and_sweeps_the_acoustics(sepwer):
    options = "--sex female --duration 5-9 --rt60 0 --mics 2 --overlap 0.2 --sample-rate 8000"
    sweep = "--noise sensor,pink --noise-field point,diffuse --directivity Cardioid --scenes 1"
    assert not sepwer("simulate", *f"{options} {sweep} --out out".split()).code
    scenes = read_mixtures("out")
    labels = ["noise=sensor", "noise=point pink", "noise=diffuse pink"]
    assert [scene.label for scene in scenes] == labels
    assert {(scene.sample_rate, scene.facts()["overlap"]) for scene in scenes} == {(8000, 0.2)}
    assert {u.facts["sex"] for scene in scenes for u in scene.utterances} == {"F"}


def test_simulate_writes_the_same_scenes_on_any_number_of_cores(sepwer, tmp_path):
    for jobs in (0, 2):
        options = f"--rt60 0.3,0 --mics 2 --scenes 2 --jobs {jobs} --out {jobs}"
        assert not sepwer("simulate", *options.split()).code
    assert (tmp_path / "0/manifest.csv").read_text() == (tmp_path / "2/manifest.csv").read_text()
    for here, there in zip(read_mixtures("0"), read_mixtures("2"), strict=True):
        np.testing.assert_array_equal(here.render().observed, there.render().observed)


def test_noises_of_the_same_name_stay_apart(sepwer, files, tmp_path):
    for place in ("bus", "park"):
        (tmp_path / place).mkdir()
        shutil.copy(tmp_path / "mono.wav", tmp_path / place / "ch01.wav")
    options = "--noise bus/ch01.wav,park/ch01.wav --rt60 0 --mics 1 --scenes 1 --out out"
    soundfile.write(tmp_path / "park/ch01.wav", np.sin(np.arange(8000)) / 2, 8000)
    assert not sepwer("simulate", *options.split()).code
    assert len({scene.label for scene in read_mixtures("out")}) == 2


def test_a_small_corpus_gives_all_its_scenes_by_default(sepwer, files, tmp_path):
    (tmp_path / "two.csv").write_text("path,text,speaker\nmono.wav,yes,a\nstereo.wav,no,b")
    result = sepwer("simulate", "--corpus", "two.csv", "--rt60", 0, "--out", "out")
    assert "2 of the 2 utterances" in result.out and len(read_mixtures("out")) == 1


def test_estimates_are_reported_for_each_of_several_recognisers(sepwer, tmp_path):
    sepwer("simulate", "--mixing", "instantaneous", "--mics", 1, "--scenes", 2, "--out", "mixed")
    for number in (1, 2):
        shutil.copytree(tmp_path / f"mixed/reference_{number}", tmp_path / f"mine/s{number}")
    (tmp_path / "own_ears.py").write_text("def hear(audio, word='the'):\n    return word\n")
    models = "one=own_ears.py:hear,two=own_ears.py:hear(word='a')"
    options = "--mixtures mixed/manifest.csv --estimates mine=mine --jobs 0 --cache store --out run"
    assert not sepwer("run", *options.split(), "--model", models).code
    rows = pd.read_csv(tmp_path / "run/results.csv").query("method == 'mine'")
    assert set(zip(rows.recognizer, rows.hypothesis, strict=True)) == {("one", "the"), ("two", "a")}
    assert rows.sdr.min() > 60


def test_corpus_info_lists_every_problem(sepwer, tmp_path):
    shutil.copytree(EMBEDDED, tmp_path / "copy")
    (tmp_path / "copy/john/1/john-1-0002.flac").unlink()
    (tmp_path / "copy/cori/1/cori-1-0000.flac").write_bytes(b"")
    result = sepwer("corpus", "info", "copy", "--json")
    facts = json.loads(result.out)
    assert (result.code, facts["utterances"], len(facts["problems"])) == (2, 22, 2)
    assert "cori-1.trans.txt, line 1" in facts["problems"][1]
