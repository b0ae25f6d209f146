import shutil

import pytest

from sepwer import SepwerError, load_corpus
from sepwer.corpora import duration
from sepwer.paths import EMBEDDED


def test_the_embedded_corpus_is_small_and_labelled_synthetic():
    corpus = load_corpus()
    assert corpus.synthetic
    assert (len(corpus.utterances), len(corpus.speakers)) == (24, 3)
    assert all(5 <= duration(utterance) <= 10 for utterance in corpus.utterances)
    assert corpus.select(sex="M").speakers == ["john"]
    assert sum(path.stat().st_size for path in EMBEDDED.rglob("*.*")) < 4e6


@pytest.mark.parametrize("folder", ["librispeech", "librispeech/test-clean"])
def test_librispeech_with_its_speakers_sex(data, folder):
    corpus = load_corpus(data / folder)
    assert (len(corpus.utterances), len(corpus.speakers)) == (837, 28)
    assert len(corpus.select(sex="F").speakers) == 14
    assert not corpus.synthetic


def test_tuning_and_reporting_speakers_are_apart(data):
    corpus = load_corpus(data / "librispeech")
    tuning, reporting = (set(corpus.split(name).speakers) for name in ("tuning", "reporting"))
    assert (len(tuning), len(reporting), len(tuning | reporting)) == (10, 18, 28)
    assert corpus.for_benchmark() == corpus.split("reporting")


def test_a_missing_audio_file_is_named_with_its_line(tmp_path):
    shutil.copytree(EMBEDDED, tmp_path / "copy")
    (tmp_path / "copy/john/1/john-1-0002.flac").unlink()
    with pytest.raises(SepwerError, match=r"john-1.trans.txt, line 3.*john-1-0002.flac"):
        load_corpus(tmp_path / "copy")
