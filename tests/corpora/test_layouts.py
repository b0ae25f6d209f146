import csv
import gzip
import io
import json
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpus_files import TONE, folder_of, lines, make
from sepwer import Instantaneous, SepwerError, draw_scenes, load_corpus
from sepwer.audio import read_utterance
from sepwer.corpora.loading import measure, survey
from sepwer.errors import SepwerWarning

SAID = '"Stop," she said.'
RECORDING = {
    "id": "r",
    "sources": [{"type": "file", "channels": [0], "source": "/elsewhere/audio/a.wav"}],
    "duration": 2.0,
}
SUPERVISION = {"id": "u", "recording_id": "r", "start": 0.5, "duration": 1, "channel": 0}
SUPERVISION |= {"text": SAID, "speaker": "007", "gender": "female"}
LAYOUTS = {  # layout, speaker, sex, span, files
    "arctic": ("CMU ARCTIC", "slt", "F", None, {
        "cmu_us_slt_arctic/etc/txt.done.data": '( a1 "\\"Stop,\\" she said." )\n',
        "cmu_us_slt_arctic/wav/a1.wav": None,
    }),
    "vctk": ("VCTK", "p225", "F", None, {
        "speaker-info.txt": "ID  AGE  GENDER\np225  23  F  English\n",
        "txt/p225/p225_001.txt": SAID,
        "wav48_silence_trimmed/p225/p225_001_mic1.flac": None,
        "wav48_silence_trimmed/p225/p225_001_mic2.flac": None,
    }),
    "ljspeech": ("LJ Speech", "LJ", "F", None, {
        "LJSpeech-1.1/metadata.csv": f'LJ001-0001|"Stop, 1|{SAID}\n',
        "LJSpeech-1.1/wavs/LJ001-0001.wav": None,
    }),
    "timit": ("TIMIT", "FCJF0", "F", None, {
        "TRAIN/DR1/FCJF0/SA1.TXT": f"0 16000 {SAID}\n",
        "TRAIN/DR1/FCJF0/SA1.WAV": None,
    }),
    "common voice": ("Common Voice", "007", "F", None, {
        "test.tsv": f"client_id\tpath\tsentence\tgender\n007\ta.mp3\t{SAID}\tfemale_feminine\n",
        "clips/a.mp3": None,
    }),
    "kaldi": ("Kaldi", "007", "F", (0.5, 1.5), {
        "wav.scp": "r flac -c -d -s audio/a.flac |\n",
        "segments": "u r 0.5 1.5\n",
        "text": f"u\t{SAID}\r\n",
        "utt2spk": "u 007\n",
        "spk2gender": "007 f\n",
        "audio/a.flac": None,
    }),
    "lhotse": ("Lhotse", "007", "F", (0.5, 1.5), {
        "x_recordings_dev.jsonl.gz": gzip.compress(lines(RECORDING).encode()),
        "x_supervisions_dev.jsonl.gz": gzip.compress(lines(SUPERVISION).encode()),
        "audio/a.wav": None,
    }),
    "cuts": ("Lhotse", "007", "F", (0.75, 1.75), {
        "cuts.json": json.dumps(
            [{"start": 0.25, "supervisions": [SUPERVISION], "recording": RECORDING}], indent=1
        ),
        "audio/a.wav": None,
    }),
    "nemo": ("JSON Lines", "7", None, (0.5, 1.5), {
        "dev.json": lines(
            {"audio_filepath": "a.ogg", "text": SAID, "offset": 0.5, "duration": 1, "speaker": 7}
        ),
        "a.ogg": None,
    }),
    "spreadsheet": ("table", "007", "F", (0.5, 1.5), {
        "list.csv": "\ufeffMy talkers\r\n\r\nFile Name;Speaker ID;Transcript;Gender;Start;End\r\n"
        'in\\a.wav;007;"""Stop,"" she said.";Female;0,5;1,5\r\n;;;;;\r\n',
        "in/a.wav": None,
    }),
    "quoted tsv": ("table", "007", None, None, {
        "list.tsv": 'path\ttext\tspeaker\na.wav\t"""Stop,"" she said."\t007\n',
        "a.wav": None,
    }),
    "mls": ("MLS", "007", "F", None, {
        "mls_english/metainfo.txt": "SPEAKER | GENDER | PARTITION\n007   |   F   | test\n",
        "mls_english/test/transcripts.txt": f"007_12_000000\t{SAID}\n",
        "mls_english/test/segments.txt": "007_12_000000\tchapter.mp3\t10.5\t12.5\n",
        "mls_english/test/audio/007/12/007_12_000000.flac": None,
    }),
    "audio folder": ("table", "", None, None, {
        "README.md": "A dataset",
        "data/metadata.csv": 'file_name,transcription\na.wav,"""Stop,"" she said."\n',
        "data/a.wav": None,
    }),
    "beside": ("audio with text files", "", None, None, {"a.wav": None, "A.TXT": SAID}),
}  # fmt: skip


@pytest.mark.parametrize("name", LAYOUTS)
def test_each_layout_is_recognised_from_its_folder(tmp_path, name):
    layout, speaker, sex, span, files = LAYOUTS[name]
    corpus = load_corpus(make(tmp_path, files))
    (utterance,) = corpus.utterances
    assert (corpus.layout, utterance.text, utterance.language) == (layout, SAID, "en")
    assert (utterance.speaker, utterance.facts["sex"], utterance.span) == (speaker, sex, span)
    assert len(read_utterance(utterance, sample_rate=16_000)) == (16_000 if span else 32_000)


@pytest.mark.parametrize(
    ("folder", "utterances", "speakers", "language"),
    [
        ("cmu_arctic", 86, 4, "en"),
        ("vctk", 16, 4, "en"),
        ("ljspeech", 8, 1, "en"),
        ("fleurs/fr", 10, 0, "fr"),
        ("fleurs/ja", 1, 0, "ja"),
        ("manifest_formats/lhotse_cuts_ljspeech", 2, 0, "en"),
    ],
)
def test_real_corpora_are_used_whole(data, folder, utterances, speakers, language):
    corpus = load_corpus(data / folder).for_scenes()
    assert (len(corpus.utterances), len(corpus.speakers)) == (utterances, speakers)
    assert {utterance.language for utterance in corpus.utterances} == {language}


@given(st.lists(st.text('ab ,;"\n|', min_size=1).map(lambda text: f"{text}x"), min_size=1))
def test_any_text_survives_a_csv_writer(texts):
    csv.writer(table := io.StringIO()).writerows(
        [("id", "path", "text"), *((f"{i:03}", "a.wav", text) for i, text in enumerate(texts))]
    )
    with tempfile.TemporaryDirectory() as folder:
        corpus = load_corpus(make(Path(folder), {"a.wav": None, "list.csv": table.getvalue()}))
    assert [u.text for u in corpus.utterances] == [" ".join(text.split()) for text in texts]


def test_stray_quotes_in_a_tsv_file_do_not_join_rows(tmp_path):
    table = 'path\ttext\na.wav\t"Well\nb.wav\tI never"\n'
    corpus = load_corpus(make(tmp_path, {"a.wav": None, "b.wav": None, "list.tsv": table}))
    assert [utterance.text for utterance in corpus.utterances] == ['"Well', 'I never"']


@pytest.mark.parametrize(
    "table",
    [
        'path,text\na.wav,"Well\nb.wav,so\nc.wav,I never"\n',
        'text;path\n"Well;a.wav\nso;b.wav\nI never";c.wav\n',
        'path,text\na.wav,"Well\nb.wav,so\nc.wav,I never\n',
    ],
)
def test_stray_quotes_in_a_csv_file_are_named_and_cost_no_other_row(tmp_path, table):
    make(tmp_path, {"a.wav": None, "b.wav": None, "c.wav": None, "list.csv": table})
    with pytest.raises(SepwerError, match=r"list\.csv, line 2: .*quote"):
        load_corpus(tmp_path)
    with pytest.warns(SepwerWarning, match="line 2"):
        corpus = load_corpus(tmp_path, skip_bad=True)
    assert [(u.id, u.text.strip('"')) for u in corpus.utterances] == [("b", "so"), ("c", "I never")]


def test_a_transcript_may_have_several_lines(tmp_path):
    table = 'path,text\na.wav,"Well, well,\nin 1963, I never"\n'
    (utterance,) = load_corpus(make(tmp_path, {"a.wav": None, "list.csv": table})).utterances
    assert utterance.text == "Well, well, in 1963, I never"


def test_a_command_in_wav_scp_is_never_run(tmp_path):
    make(tmp_path, {"wav.scp": f"u touch {tmp_path}/ran |\n", "text": "u hello\n"})
    with pytest.raises(SepwerError, match=r"wav\.scp, line 1: .*never runs"):
        load_corpus(tmp_path)
    assert not (tmp_path / "ran").exists()


def test_a_missing_file_is_not_replaced_by_a_namesake(tmp_path):
    table = "path,text\nann/1.wav,one\nbob/1.wav,two\n"
    with pytest.raises(SepwerError, match=r"line 3: no file .*bob/1\.wav"):
        load_corpus(make(tmp_path, {"ann/1.wav": None, "1.wav": None, "list.csv": table}))


def test_all_problems_are_listed_at_once_and_can_be_skipped(tmp_path):
    rows = ["good", "gone", "empty", "prose", "nan", "good", "good.wav,a,b,", "short"]
    table = "path,text\n" + "".join(f"{name}.wav,words\n" for name in rows)
    files = {"good.wav": None, "short.wav": None, "empty.wav": b"", "prose.wav": "no audio"}
    make(tmp_path, files | {"nan.wav": np.r_[np.nan, TONE], "list.csv": table})
    (short := tmp_path / "short.wav").write_bytes(short.read_bytes()[:9000])
    measure(listing := survey(tmp_path)[1])
    causes = ["no file", "is empty", "not readable", "NaN", "twice", "more cells", "truncated"]
    for line, (problem, cause) in enumerate(zip(sorted(listing.problems), causes, strict=True), 3):
        assert f"list.csv, line {line}: " in problem and cause in problem
    with pytest.raises(SepwerError, match="and 2 more"):
        load_corpus(tmp_path)
    with pytest.warns(SepwerWarning, match="and 6 more"):
        assert len(load_corpus(tmp_path, skip_bad=True).utterances) == 1


def test_a_broken_json_line_hides_no_other(tmp_path):
    good = lines({"audio_filepath": "a.wav", "text": "one"})
    listing = survey(
        make(tmp_path, {"a.wav": None, "m.jsonl": '\n{"text": \n' + good}) / "m.jsonl"
    )[1]
    assert list(listing.utterances) == ["a"]
    assert len(listing.problems) == 1 and "m.jsonl, line 2: not a JSON" in listing.problems[0]


def test_folders_name_speakers_unless_the_text_shows_them_to_be_languages(tmp_path):
    initials = folder_of(tmp_path / "one", {"de/1": "Good day", "fr/1": "Hello"})
    assert load_corpus(initials).speakers == ["de", "fr"]
    languages = folder_of(tmp_path / "two", {"de/1": "Grüße", "fr/1": "Ça va"})
    with pytest.raises(SepwerError, match="choose one of de, fr"):
        load_corpus(languages)
    (german,) = load_corpus(languages, language="de-AT").utterances
    assert (german.text, german.speaker, german.language) == ("Grüße", "", "de")


def test_foreign_text_is_not_taken_for_english(tmp_path):
    with pytest.raises(SepwerError, match="does not look English"):
        load_corpus(folder_of(tmp_path, {"1": "Xin chào các bạn"}))


def test_one_speaker_gives_one_talker_and_unnamed_speakers_count_as_different(tmp_path):
    files = {"a.wav": None, "b.wav": None, "list.csv": "path,text,speaker\na.wav,x,7\nb.wav,y,7"}
    single = load_corpus(make(tmp_path / "single", files))
    assert len(draw_scenes(single, Instantaneous(), talkers=1, count=2)) == 2
    with pytest.raises(SepwerError, match="has 1: ask for one talker"):
        draw_scenes(single, Instantaneous(), count=1)
    unnamed = load_corpus(folder_of(tmp_path / "unnamed", {"a": "x", "b": "y"}))
    with pytest.warns(SepwerWarning, match="may be the same person"):
        assert len(draw_scenes(unnamed, Instantaneous(), count=1)[0].utterances) == 2
