import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch

from sepwer import SepwerError, Whisper, load_corpus
from sepwer.audio import read_mono
from sepwer.metrics import count_errors, normalize
from sepwer.recognition import is_silent, listen
from sepwer.recognition.listening import split

RATE = 16_000
UTTERANCES = load_corpus().utterances[::4]
CLIPS = [read_mono(utterance.path, sample_rate=RATE) for utterance in UTTERANCES]


@pytest.fixture(scope="module")
def transcriber():
    return Whisper().load()


def wer(reference, hypothesis):
    counts = count_errors(normalize(reference), normalize(hypothesis))
    return counts.errors / counts.words


def test_text_is_right_and_depends_on_neither_batch_nor_level(transcriber):
    texts = listen(transcriber, CLIPS)
    assert wer(" ".join(u.text for u in UTTERANCES), " ".join(texts)) < 0.04
    assert listen(transcriber, [CLIPS[3] / 256]) == texts[3:4]


def test_a_long_clip_is_transcribed_whole(transcriber):
    long = np.concatenate(CLIPS)
    assert len(long) > 35 * RATE
    assert wer(" ".join(u.text for u in UTTERANCES), listen(transcriber, [long])[0]) < 0.05


def test_long_clips_are_cut_in_pauses_and_lose_nothing(rng):
    clip = rng.standard_normal(70 * RATE)
    for second in (22, 45):
        clip[second * RATE : second * RATE + 8000] = 0
    pieces = split(clip, 30 * RATE)
    assert [len(piece) // RATE for piece in pieces] == [22, 23, 24]
    np.testing.assert_array_equal(np.concatenate(pieces), clip)


def test_silence_gives_no_text_but_quiet_speech_is_heard(transcriber, rng):
    hiss = rng.standard_normal(3 * RATE)
    hum = np.sin(np.arange(len(hiss)) * 2 * np.pi * 50 / RATE) + 0.01 * hiss
    silences = [0 * hiss, 1e-5 * hiss, hiss, hiss.cumsum(), hum, np.full(RATE, 0.3), np.zeros(3)]
    assert listen(transcriber, silences) == [""] * len(silences)
    assert listen(transcriber, [3e-4 * CLIPS[0]]) == listen(transcriber, CLIPS[:1])
    for clip in CLIPS:  # 10 dB under the noise
        assert not is_silent(clip / clip.std() + 3.2 * rng.standard_normal(len(clip)))


def test_a_script_that_outgrows_the_decoder_is_heard_in_halves(transcriber):
    def decode(clips, limits):
        return [
            [13] * (limit if len(clip) > 8 * RATE else 1)
            for clip, limit in zip(clips, limits, strict=True)
        ]

    assert replace(transcriber, decode=decode, language="my")([np.ones(10 * RATE)]) == [". ."]


def test_every_checkpoint_takes_weighted_positions_unless_told_otherwise():
    assert "weighted positions" in Whisper().describe()["window"]
    for whisper in (Whisper(window="full"), Whisper(engine="openai")):
        assert [whisper.describe()[key] for key in ("window", "precision")] == ["full", "float32"]
        assert whisper.fingerprint != Whisper().fingerprint


def test_both_engines_agree_also_on_a_local_checkpoint(tmp_path, monkeypatch):
    monkeypatch.setenv("SEPWER_HOME", str(tmp_path))
    hub = Whisper("tiny.en", engine="openai")
    expected = listen(hub.load(), CLIPS[:2])
    assert wer(UTTERANCES[0].text, expected[0]) < 0.15
    saved = {"dims": hub.checkpoint.dimensions, "model_state_dict": hub.checkpoint.tensors()}
    torch.save(saved, tmp_path / "mine.pt")
    local = Whisper(str(tmp_path / "mine.pt"), window="full")
    assert listen(local.load(), CLIPS[:2]) == expected
    assert local.describe()["identity"] == hub.describe()["identity"]

    before = local.fingerprint
    saved["model_state_dict"]["decoder.ln.bias"] += 1
    torch.save(saved, tmp_path / "mine.pt")
    local.prepare()
    assert local.fingerprint != before


def test_two_runs_calibrate_together_without_a_network(tmp_path):
    Whisper("tiny.en").describe()  # downloads it
    command = [sys.executable, "-m", "sepwer", "transcribe", "--model=tiny.en", "--jobs=0"]
    environment = os.environ | {"SEPWER_HOME": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    path = UTTERANCES[0].path
    runs = [
        subprocess.Popen([*command, path], env=environment, stdout=subprocess.PIPE, text=True)
        for _ in range(2)
    ]
    first, second = (run.communicate()[0] for run in runs)
    assert first == second
    assert first.startswith(f"{path}\t")
    assert wer(UTTERANCES[0].text, first.partition("\t")[2]) < 0.15
    assert len(list(tmp_path.glob("models/calibration-*.json"))) == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "huge"}, "base.en"),
        ({"model": __file__}, "not a file of model weights"),
        ({"model": "base.en", "language": "de"}, "only English"),
        ({"engine": "ctranslate2"}, "sepwer .the default. or openai"),
        ({"window": "half"}, "auto or full"),
    ],
)
def test_bad_choices_are_refused(options, message):
    with pytest.raises(SepwerError, match=message):
        Whisper(**options).prepare()
