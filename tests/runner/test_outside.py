"""Outside separators and recognisers, as files and as plug-ins."""

import csv
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from runner.network import TinyNetwork
from runner.toys import Hasher, log
from sepwer import (
    Estimates,
    Experiment,
    HuggingFace,
    Instantaneous,
    Room,
    SepwerError,
    draw_scenes,
    load_corpus,
    read_mixtures,
)
from sepwer.audio import fit_length, read_utterance, resample, write_audio
from sepwer.metrics import count_errors, normalize
from sepwer.mixtures import write_mixtures
from sepwer.paths import EMBEDDED
from sepwer.recognition import listen

SPEECH = load_corpus()
SCRIPT = """
import sys
from pathlib import Path
import pyroomacoustics as pra, soundfile
from scipy.signal import istft, stft

def separate(audio, **_):
    spectra = pra.bss.auxiva(stft(audio, nperseg=1024)[2].T, n_iter=3)
    return istft(spectra.T, nperseg=1024)[1].astype("float32")

if __name__ == "__main__":
    for path in Path(sys.argv[1]).glob("*.wav"):
        audio, rate = soundfile.read(path, dtype="float32")
        soundfile.write(Path(sys.argv[2], path.name), separate(audio.T)[::-1].T, rate, "FLOAT")
"""


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    scenes = draw_scenes(SPEECH, Instantaneous(), count=2)
    return read_mixtures(write_mixtures(scenes, tmp_path_factory.mktemp("exported")))


def rows_of(scenes, methods, tmp_path, recognizer=None, jobs=0):
    experiment = Experiment(scenes=scenes, methods=methods, recognizer=recognizer, filter_length=8)
    return experiment.run(jobs=jobs, cache=tmp_path / "store")


def test_files_from_a_separate_script_score_as_the_same_method_plugged_in(
    exported, tmp_path, calls
):
    (script := tmp_path / "peer_script.py").write_text(SCRIPT)
    (folder := tmp_path / "out").mkdir()
    subprocess.run([sys.executable, script, exported[0].path.parent, folder], check=True)
    simulated = draw_scenes(SPEECH, Instantaneous(), count=2)
    plugged = rows_of(simulated, {"peer": f"{script}:separate"}, tmp_path, Hasher())
    filed = rows_of(exported, {"peer": Estimates(folder)}, tmp_path, Hasher())
    same = ["scene", "method", "words", "substitutions", "deletions", "insertions", "sdr", "si_sdr"]
    pd.testing.assert_frame_equal(plugged[same], filed[same])
    assert set(plugged["clip"]) == set(filed["clip"])


@pytest.mark.parametrize(
    "pattern", ["{}.wav", "{}_{}.wav", "{}_est{}.wav", "{}/talker{}.wav", "s{1}/{0}.wav"]
)
def test_estimates_in_any_layout_order_rate_and_nearly_any_length(exported, tmp_path, pattern):
    for scene in exported:
        sources = resample(scene.render().dry[::-1], 16_000, 44_100)[:, :-500]
        for number, audio in enumerate([sources] if pattern == "{}.wav" else sources, 1):
            path = tmp_path / "out" / pattern.format(scene.name, number)
            path.parent.mkdir(parents=True, exist_ok=True)
            write_audio(path, audio, sample_rate=44_100)
    rows = rows_of(exported, {"mine": Estimates(tmp_path / "out")}, tmp_path)
    mine = rows[rows.method == "mine"]
    assert mine.signal_output.tolist() == [2, 1, 2, 1]
    assert mine.si_sdr.min() > 20


def test_missing_and_unfit_estimates_are_named_before_any_work(exported, tmp_path):
    first, second = exported
    dry = first.render().dry

    def refusal(name, audio, rate=16_000):
        write_audio(tmp_path / name, audio, sample_rate=rate)
        with pytest.raises(SepwerError) as caught:
            rows_of(exported, {"mine": Estimates(tmp_path)}, tmp_path)
        return str(caught.value)

    message = refusal(f"{first.name}_1.wav", dry[0])
    assert f"{first.name} (1 of 2 talkers" in message and f"{second.name}.wav" in message
    assert "1 of 2 scenes" in refusal(f"{first.name}_2.wav", dry[1])
    assert "sample rate" in refusal(f"{second.name}.wav", second.render().dry, 8000)
    assert "keep one" in refusal(f"{first.name}.wav", dry)
    assert not (tmp_path / "store").exists()


@pytest.mark.parametrize("mode", ["max", "min"])
def test_librimix_takes_its_transcripts_from_librispeech(tmp_path, mode):
    pair = SPEECH.utterances[0], SPEECH.utterances[-1]
    sources = [read_utterance(utterance, sample_rate=8000) for utterance in pair]
    length = {"max": max, "min": min}[mode](map(len, sources))
    sources = [fit_length(source, length) / 2 for source in sources]
    name, files = "_".join(u.id for u in pair), []
    for folder, audio in zip(("mix_clean", "s1", "s2"), (sum(sources), *sources), strict=True):
        (tmp_path / "test" / folder).mkdir(parents=True)
        write_audio(tmp_path / "test" / folder / f"{name}.wav", audio, sample_rate=8000)
        files.append(f"/another/machine/test/{folder}/{name}.wav")
    (table := tmp_path / "metadata/mixture_test_mix_clean.csv").parent.mkdir()
    header = "mixture_ID,mixture_path,source_1_path,source_2_path,length"
    table.write_text(f"{header}\n{name},{','.join(files)},{length}\n")
    if mode == "min":
        with pytest.raises(SepwerError, match="max mode"):
            read_mixtures(table, corpus=EMBEDDED)
        return
    scenes = read_mixtures(table, corpus=EMBEDDED)
    assert [u.text for u in scenes[0].utterances] == [u.text for u in pair]
    rows = rows_of(scenes, {"truth": Estimates(tmp_path / "test")}, tmp_path)
    assert rows[rows.method == "truth"].sdr.min() > 60


def test_librimix_with_one_talker_in_noise(tmp_path):
    first, second = SPEECH.utterances[0], SPEECH.utterances[-1]
    for name in "mix_single", "s1":
        audio = read_utterance(first, sample_rate=8000)
        write_audio(tmp_path / f"{name}.wav", audio, sample_rate=8000)
    (table := tmp_path / "mixture_test_mix_single.csv").write_text(
        "mixture_ID,mixture_path,source_1_path,noise_path,length\n"
        f"{first.id}_{second.id},mix_single.wav,s1.wav,noise.wav,{len(audio)}\n"
    )
    (scene,) = read_mixtures(table, corpus=EMBEDDED)
    assert [utterance.text for utterance in scene.utterances] == [first.text]


def test_a_recording_without_references_gets_word_errors_alone(exported, tmp_path):
    (table := tmp_path / "list.csv").write_text(
        f"mixture,text1,text2\n{exported[0].path},go on,stop"
    )

    def parrot(audio, sample_rate):
        return "go on" if sample_rate == 16_000 and audio.ndim == 1 else ""

    methods = {"mics": lambda audio, **_: audio}
    rows = rows_of(read_mixtures(table), methods, tmp_path, [parrot, lambda audio: "stop"])
    assert set(rows.method) == {"mixture", "mics"} and rows.sdr.isna().all()
    errors = (
        (rows.substitutions + rows.deletions + rows.insertions).groupby(rows.recognizer).agg(list)
    )
    assert errors.to_dict() == {"parrot": [0, 2, 0, 2], "<lambda>": [2, 0, 2, 0]}


def test_a_moved_mixture_is_not_taken_for_its_own_reference(exported, tmp_path):
    (tmp_path / "a.wav").write_bytes(exported[0].path.read_bytes())
    (tmp_path / "list.csv").write_text("mixture,text_1,reference_1\nmix/a.wav,x,s1/a.wav")
    with pytest.raises(SepwerError, match=r"s1/a\.wav: no such audio file"):
        read_mixtures(tmp_path / "list.csv")


def test_an_exported_transcript_is_no_formula_and_comes_back_as_it_was(tmp_path):
    (scene,) = draw_scenes(SPEECH, Instantaneous(sample_rate=8000), count=1)
    said = [
        replace(u, text=t, speaker="007")
        for u, t in zip(scene.utterances, ("=1+1", "'-a"), strict=True)
    ]
    manifest = write_mixtures([replace(scene, utterances=tuple(said))], tmp_path)
    (row,) = csv.DictReader(manifest.read_text().splitlines())
    assert row["text_1"] == "'=1+1"
    (recorded,) = read_mixtures(manifest)
    assert [(u.text, u.speaker) for u in recorded.utterances] == [("=1+1", "007"), ("'-a", "007")]
    np.testing.assert_array_equal(recorded.render().observed, scene.render().observed)


def test_a_mono_8_khz_network_is_loaded_once_beside_six_microphones(tmp_path, calls):
    def baseline(audio, *, sample_rate, **_):
        log(f"{len(audio)}x{sample_rate}")
        return audio[:2]

    scenes = draw_scenes(SPEECH, Room(rt60=0), count=3)
    rows = rows_of(scenes, {"network": TinyNetwork(), "baseline": baseline}, tmp_path, jobs=2)
    assert calls() == {"loaded": 1, "1x8000": 3, "6x16000": 3}
    assert rows[rows.method == "network"].sdr.notna().all()


def test_wav2vec2_transcribes_long_clips_whole_and_only_english():
    recognizer = HuggingFace("facebook/wav2vec2-base-960h")
    recognizer.prepare()
    first, last = SPEECH.utterances[0], SPEECH.utterances[-1]
    parts = [read_utterance(utterance, sample_rate=16_000) for utterance in (first, last)]
    (text,) = listen(recognizer.load(), [np.concatenate([fit_length(parts[0], 400_000), parts[1]])])
    counts = count_errors(normalize(f"{first.text} {last.text}"), normalize(text))
    assert counts.errors / counts.words < 0.2
    with pytest.raises(SepwerError, match="knows only en, not de"):
        replace(recognizer, language="de").prepare()


def test_the_default_recogniser_is_multilingual_for_other_languages():
    scenes = draw_scenes(load_corpus(language="German"), Instantaneous(), count=1)
    recognizer = Experiment(scenes=scenes, methods=[]).recognizer
    assert (recognizer.name, recognizer.language) == ("base", "de")
