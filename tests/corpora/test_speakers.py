import json

import pytest
from typer.testing import CliRunner

from corpus_files import folder_of, make
from sepwer import load_corpus
from sepwer.cli import app
from sepwer.errors import SepwerWarning

LIBRITTS = ["dev-clean/84/11", "dev-clean/84/12", "dev-clean/174/13", "test-clean/61/14"]


@pytest.mark.parametrize(
    ("part", "speakers"),
    [
        ("", ["174", "61", "84"]),
        ("dev-clean", ["174", "84"]),
        ("dev-clean/84", ["84"]),
        ("dev-clean/84/11", ["84"]),
    ],
)
def test_any_part_of_libritts_has_its_real_speakers(tmp_path, part, speakers):
    files = {"SPEAKERS.txt": ";ID |SEX| SUBSET\n84 | F | dev-clean\n"}
    for chapter in LIBRITTS:
        start = f"{chapter}/{'_'.join(chapter.split('/')[1:])}"
        files |= {f"{start}_000001_000000.wav": None, f"{start}.trans.tsv": "id\tHi\tHi\n"}
        files[f"{start}_000001_000000.normalized.txt"] = "Hi"
    corpus = load_corpus(make(tmp_path, files) / part)
    assert corpus.speakers == speakers and corpus.select(sex="F").speakers == ["84"]


@pytest.mark.parametrize(
    "speakers",
    [
        {"train/1": "", "test/2": "", "dev/3": "", "extra/4": ""},
        {"train/ann/1": "ann", "test/ann/2": "ann", "test/bob/3": "bob"},
        {"Train-Clean-100/wavs/7/1": "7", "dev-other/wavs/8/2": "8"},
        {"tr/1": "", "cv/2": "", "tt/3": ""},
        {"ami_train/ann/1": "ann", "ami_test/bob/2": "bob"},
        {"ann_train/1": "ann", "ann_test/2": "ann", "bob_test/3": "bob_test"},
        {"session1/1": "", "session 2/2": "", "2024-05-01/3": ""},
        {"chapter_1/1": "", "chapter_2/2": ""},
        {"female/ann/1": "ann", "male/bob/2": "bob"},
        {"121/84-121-0000": "84", "122/84-122-0000": "84"},
        {"ann/day1/1": "ann", "ann/day2/2": "ann", "bob/day1/3": "bob"},
        {"ann/1": "ann", "dev/2": "dev", "val/3": "val", "cd/4": "cd"},
        {"male1/1": "male1", "female1/2": "female1", "spk_2/3": "spk_2"},
    ],
)
def test_folders_that_name_no_person_are_no_speakers(tmp_path, speakers):
    corpus = load_corpus(folder_of(tmp_path, dict.fromkeys(speakers, "Hi")))
    assert {utterance.id: utterance.speaker for utterance in corpus.utterances} == speakers


def test_two_levels_that_could_be_the_speakers_get_a_warning(tmp_path):
    with pytest.warns(SepwerWarning, match="hall and office are taken for speakers"):
        load_corpus(folder_of(tmp_path, {"hall/ann/1": "Hi", "office/ann/2": "Ho"}))


@pytest.mark.parametrize(
    ("folder", "language"), [("fil_ph", "tl"), ("nb_no", "no"), ("dutch", "nl"), ("pol", "pl")]
)
def test_folders_of_languages_are_no_speakers(tmp_path, folder, language):
    folder_of(tmp_path, {f"{folder}/1": "dobry" if folder != "pol" else "dzień", "en_us/2": "Hi"})
    (utterance,) = load_corpus(tmp_path, language=language).utterances
    assert (utterance.id, utterance.speaker) == (f"{folder}/1", "")


def test_a_folder_named_for_an_accent_is_no_language(tmp_path):
    corpus = load_corpus(folder_of(tmp_path / "german", {"1": "It is the end of the road"}))
    assert corpus.utterances[0].language == "en"


def test_names_that_differ_in_case_are_one_speaker_and_unknown_is_none(tmp_path):
    names = {"a": "Ann", "b": "ann", "c": "Bob", "d": "N/A"}
    table = "path,text,speaker\n" + "".join(f"{k}.wav,{k},{v}\n" for k, v in names.items())
    corpus = load_corpus(make(tmp_path, {f"{k}.wav": None for k in names} | {"list.csv": table}))
    assert corpus.speakers == ["Ann", "Bob"]
    assert [u.id for u in corpus.select(speakers="ANN").utterances] == ["a", "b"]
    printed = CliRunner().invoke(app, ["corpus", "info", str(tmp_path), "--json"]).stdout
    assert json.loads(printed)["speakers"] == 2
    options = f"--corpus {tmp_path} --speakers ann,bob --mixing instantaneous --out {tmp_path}/out"
    assert CliRunner().invoke(app, ["simulate", *options.split()]).exit_code == 0
    assert len((tmp_path / "out/manifest.csv").read_text().splitlines()) == 3
