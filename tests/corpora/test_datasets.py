"""MLS, FLEURS and the layouts of Hugging Face."""

import io
import json

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import soundfile

from corpus_files import TONE, lines, make
from sepwer import SepwerError, load_corpus
from sepwer.audio import read_utterance
from sepwer.errors import SepwerWarning


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("SEPWER_HOME", str(tmp_path_factory.mktemp("home")))


def facts(corpus):
    return [(u.text, u.speaker, u.facts["sex"], u.language) for u in corpus.utterances]


@pytest.mark.parametrize(("part", "count"), [("", 2), ("dev", 1), ("dev/transcripts.txt", 1)])
def test_mls_states_speakers_and_language(tmp_path, part, count):
    files = {"metainfo.txt": "SPEAKER | GENDER | PARTITION\n1 | M | dev\n2 | F | test\n"}
    for speaker, split in (1, "dev"), (2, "test"):
        files[f"{split}/transcripts.txt"] = f"{speaker}_9_000000\tgoede dag\n"
        files[f"{split}/audio/{speaker}/9/{speaker}_9_000000.ogg"] = None
    corpus = load_corpus(make(tmp_path / "mls_dutch_opus", files) / part)
    assert facts(corpus) == [("goede dag", "1", "M", "nl"), ("goede dag", "2", "F", "nl")][:count]


FLEURS = '7\t{}.wav\t"Oo," sabi niya.\too sabi niya\to o | s a b i |\t16000\t{}\n'


@pytest.mark.parametrize("part", ["", "data/fil_ph", "data/fil_ph/test.tsv"])
def test_fleurs_has_sexes_but_no_speakers(tmp_path, part):
    files = {"test.tsv": FLEURS.format(11, "FEMALE") + FLEURS.format(12, "MALE")}
    make(tmp_path / "data/fil_ph", files | {f"audio/test/{n}.wav": None for n in (11, 12)})
    corpus = load_corpus(tmp_path / part)
    assert facts(corpus) == [("oo sabi niya", "", sex, "tl") for sex in "FM"]


def test_fleurs_says_which_split_is_not_unpacked(tmp_path):
    make(tmp_path, {"dev.tsv": FLEURS.format(1, "MALE"), "test.tsv": FLEURS.format(2, "MALE")})
    with pytest.raises(SepwerError, match=r"unpack audio/dev\.tar\.gz"):
        load_corpus(tmp_path)
    with pytest.warns(SepwerWarning, match=r"unpack audio/dev\.tar\.gz"):
        assert len(load_corpus(make(tmp_path, {"audio/test/2.wav": None})).utterances) == 1


def test_an_audio_folder_has_a_list_in_each_split(tmp_path):
    files = {"train/metadata.csv": "file_name,transcription\n1.wav,one\n", "train/1.wav": None}
    files |= {"test/metadata.jsonl": lines({"file_name": "1.wav", "text": "two"})}
    corpus = load_corpus(make(tmp_path, files | {"test/1.wav": None}))
    found = [(u.id, u.text, u.path.parent.name, u.speaker) for u in corpus.utterances]
    assert found == [("test/1", "two", "test", ""), ("train/1", "one", "train", "")]


def embedded(gain, path):
    soundfile.write(file := io.BytesIO(), gain * TONE, 8000, format="FLAC")
    return {"bytes": file.getvalue(), "path": path}


def write_parquet(path, rows, **labels):
    features = {name: {"names": names, "_type": "ClassLabel"} for name, names in labels.items()}
    metadata = {"huggingface": json.dumps({"info": {"features": features}})}
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.Table.from_pylist(rows).replace_schema_metadata(metadata), path)
    return path


@pytest.mark.parametrize("names", [("1.flac", "2.flac"), (None, None), ("../a", "../a")])
def test_parquet_shards_hold_their_audio(tmp_path, names):
    for number, name in enumerate(names):
        row = {"id": 7, "audio": embedded(1 + number, name), "audio_path": "/elsewhere/a.wav"}
        row |= {"transcription": "oo", "speaker_id": number, "gender": number, "lang_id": 0}
        row |= {"begin_time": 30.5, "end_time": 31.5}  # in the recording that it was cut from
        shard = tmp_path / f"data/test-0000{number}-of-00002.parquet"
        write_parquet(shard, [row], gender=["male", "female"], lang_id=["fil_ph"])
    corpus = load_corpus(tmp_path)
    assert facts(corpus) == [("oo", "0", "M", "tl"), ("oo", "1", "F", "tl")]
    for gain, utterance in enumerate(corpus.utterances, 1):
        heard = read_utterance(utterance, sample_rate=8000)
        np.testing.assert_allclose(heard, gain * TONE, atol=1e-4)


def test_a_changed_parquet_file_gives_its_new_audio(tmp_path):
    for gain in 1, 2:
        rows = [{"id": "a", "audio": embedded(gain, "a.flac"), "text": "dag"}]
        (utterance,) = load_corpus(write_parquet(tmp_path / "dutch/a.parquet", rows)).utterances
        assert (utterance.id, utterance.language) == ("a", "nl")
        assert read_utterance(utterance, sample_rate=8000).max() == pytest.approx(0.3 * gain, 1e-3)


def test_parquet_may_list_files(tmp_path):
    write_parquet(tmp_path / "metadata.parquet", [{"file_name": "a.wav", "text": "Hi"}])
    (utterance,) = load_corpus(make(tmp_path, {"a.wav": None})).utterances
    assert (utterance.path, utterance.text) == (tmp_path / "a.wav", "Hi")


def test_unusable_parquet_files_are_named(tmp_path):
    samples = [{"audio": {"array": [0.1], "sampling_rate": 8000}, "text": "Hi"}]
    make(tmp_path, {"pointer.parquet": "version 1\noid sha256:0\n"})
    for path, cause in [
        (tmp_path / "pointer.parquet", "not a whole Parquet file"),
        (write_parquet(tmp_path / "text.parquet", [{"text": "Hi"}]), "no columns for audio"),
        (write_parquet(tmp_path / "samples.parquet", samples), "row 1: names no audio file"),
    ]:
        with pytest.raises(SepwerError, match=f"{path.name}.*{cause}"):
            load_corpus(path)
