"""`sepwer meeting`. The recogniser is a stand-in that says how long each piece is."""

import json
import re
import wave
from pathlib import Path

import numpy as np
import pytest
import soundfile

from sepwer import Meeting, Segment, draw_scenes, load_corpus, transcribe_meeting
from sepwer.annotations import read_segments, to_rttm, to_seglst
from sepwer.audio import read_audio, resample
from sepwer.mixtures.spool import spool
from sepwer.subtitles import to_srt

RATE = 16_000
QUICK = ("--model=stand_in.py:hear", "--jobs=0", "--out=out")
STAND_IN = """
def hear(audio):
    return f"heard {len(audio)}"

def fail(audio):
    raise RuntimeError("no words")

def as_they_are(audio, *, sample_rate, n_sources, rng):
    return audio[:n_sources]
"""
TEXTS = ["speakers.rttm", "transcript.json", "transcript.srt"]


@pytest.fixture(scope="module")
def mixture():
    setting = Meeting(seconds=25, overlap=0.1, rt60=0.2)
    return draw_scenes(load_corpus(), setting, talkers=3, count=1)[0].render()


@pytest.fixture(autouse=True)
def _files(sepwer, mixture):
    Path("stand_in.py").write_text(STAND_IN)
    soundfile.write("talk.wav", mixture.observed.T, RATE)
    soundfile.write("mono.wav", mixture.observed[0], RATE)
    Path("who.rttm").write_text(to_rttm({"talk": mixture.segments, "mono": mixture.segments}))


def names_in(folder="out"):
    return sorted(path.name for path in Path(folder).iterdir())


def transcript():
    (segments,) = read_segments("out/transcript.json").values()
    return segments


def speaker_at(segments, time):
    (speaker,) = {s.speaker for s in segments if s.start < time < s.end}
    return speaker


def test_an_array_goes_to_a_transcript_subtitles_turns_and_talkers(sepwer, mixture):
    result = sepwer("meeting", "talk.wav", *QUICK)
    assert result.code == 0 and "separating" in result.err and "warning" not in result.err
    assert names_in() == sorted([*TEXTS, "talker1.wav", "talker2.wav", "talker3.wav"])
    assert sorted(Path(line).name for line in result.out.splitlines()) == names_in()
    records = json.loads(Path("out/transcript.json").read_text())
    assert list(records[0]) == ["session_id", "speaker", "start_time", "end_time", "words"]
    assert Path("out/transcript.srt").read_text().count(" --> ") == len(records)
    turns = read_segments("out/speakers.rttm")["talk"]
    for number, true in enumerate(mixture.segments[:3], 1):
        middle = (true.start + true.end) / 2
        assert speaker_at(turns, middle) == speaker_at(transcript(), middle) == f"talker{number}"
        track, rate = soundfile.read(f"out/talker{number}.wav")
        assert (len(track), rate) == (25 * RATE, RATE)
        assert likeness(track, mixture, number - 1) > 0.6


def likeness(track, mixture, turn):
    """The correlation with the talker alone at the first microphone."""
    alone = mixture.by_turn["reverberant"][turn]
    return np.corrcoef(track[round(mixture.segments[turn].start * RATE) :][: len(alone)], alone)[
        0, 1
    ]


def test_a_diarization_guides_mono_files_of_any_rate_without_the_faulty_one(sepwer, mixture):
    Path("array").mkdir()
    for number, channel in enumerate([*mixture.observed[:4], 0 * mixture.observed[0]], 1):
        soundfile.write(f"array/talk.CH{number}.flac", resample(channel, RATE, 44_100), 44_100)
    with pytest.warns(UserWarning, match=r"left out microphone 5 \(silent\)"):
        assert sepwer("meeting", "array", "--diarization=who.rttm", *QUICK).code == 0
    for found, true in zip(transcript(), mixture.segments, strict=True):
        assert found.speaker == true.speaker
        assert (found.start, found.end) == pytest.approx((true.start, true.end), abs=0.01)
    track, _ = soundfile.read(f"out/talker2-{mixture.segments[1].speaker}.wav")
    assert likeness(track, mixture, 1) > 0.6 and not track[:RATE].any()


def test_a_mono_file_is_one_talker_or_is_cut_at_the_given_turns(sepwer, mixture):
    with pytest.warns(UserWarning, match="one microphone .* all words go to one talker"):
        sepwer("meeting", "mono.wav", *QUICK)
    assert {segment.speaker for segment in transcript()} == {"talker1"}
    with pytest.warns(UserWarning, match="one microphone .* cut out as they are"):
        sepwer("meeting", "mono.wav", "--diarization=who.rttm", "--force", *QUICK)
    assert [s.speaker for s in transcript()] == [s.speaker for s in mixture.segments]
    assert len(names_in()) == 6 and "talker1.wav" not in names_in()


def test_any_separator_s_streams_are_cut_into_turns(sepwer, mixture, rng):
    streams = 1e-4 * rng.standard_normal((2, 25 * RATE))
    clip = mixture.by_turn["clean"][0][: 3 * RATE]
    for stream, second in ((1, 2), (0, 9), (1, 18)):
        streams[stream, second * RATE :][: len(clip)] += clip / clip.max() / 2
    soundfile.write("two.wav", streams.T, RATE)
    sepwer("meeting", "two.wav", "--method=stand_in.py:as_they_are", "--talkers=2", *QUICK)
    assert [s.speaker for s in transcript()] == ["talker1", "talker2", "talker1"]
    assert [s.start for s in transcript()] == pytest.approx([2, 9, 18], abs=0.5)


@pytest.mark.filterwarnings("ignore:with one microphone")
def test_names_stay_text_and_their_files_stay_in_the_folder(sepwer):
    names = ["../../up", "Zoë <b>", "zoë <B>", "CON", "長" * 200, "{\\an8} a\n\n--> b"]
    turns = [Segment(speaker=name, start=3 * n, end=3 * n + 3) for n, name in enumerate(names)]
    Path("who.json").write_text(to_seglst({"mono": turns}))
    assert sepwer("meeting", "mono.wav", "--diarization=who.json", *QUICK).code == 0
    assert [segment.speaker for segment in transcript()] == names
    files = [name for name in names_in() if name not in TEXTS]
    assert len(files) == 6 and all(re.fullmatch(r"talker\d-\w+\.wav", name) for name in files)
    subtitles = Path("out/transcript.srt").read_text()
    assert subtitles.count("-->") == subtitles.count("\n\n") == 6
    assert not set("<{") & set(subtitles)


@pytest.mark.filterwarnings("ignore:with one microphone")
def test_nothing_is_replaced_unasked_or_by_half_a_result(sepwer):
    sepwer("meeting", "mono.wav", "--diarization=who.rttm", *QUICK)
    Path("out/talker1-edited.wav").write_text("mine")
    before = {path: path.read_bytes() for path in Path("out").iterdir()}
    for arguments, message in [
        (["mono.wav"], "add --force"),
        (["mono.wav", "--force", "--diarization=out/speakers.rttm"], "is an input"),
        ([next(Path("out").glob("talker2*")), "--force"], "is an input"),
        (["mono.wav", "--force", "--model=stand_in.py:fail"], "no words"),
    ]:
        result = sepwer("meeting", *QUICK, *arguments)
        assert result.code == 2 and message in result.err
        assert {path: path.read_bytes() for path in Path("out").iterdir()} == before
    assert sepwer("meeting", "mono.wav", "--force", *QUICK).code == 0
    assert names_in() == sorted([*TEXTS, "talker1.wav", "talker1-edited.wav"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["talk.wav", "--method=gss"], "add --diarization"),
        (["talk.wav", "--method=auxiva"], "add --talkers"),
        (["talk.wav", "--method=best", "--diarization=who.rttm"], "best is blind"),
        (["talk.wav", "--method=oracle-irm", "--talkers=2"], "needs references"),
        (["talk.wav", "--talkers=2", "--diarization=who.rttm"], "the diarization has 3"),
        (["talk.wav", "--talkers=9"], "from 1 to 8"),
        (["mono.wav", "--method=auxiva", "--talkers=2"], "need as many microphones"),
        (["talk.wav", "mono.wav"], "must be mono"),
        (["absent.wav"], "no such audio file"),
        (["talk.wav", "--diarization=absent.rttm"], "no such file"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing(sepwer, arguments, message):
    result = sepwer("meeting", *arguments, *QUICK)
    assert result.code == 2 and message in result.err.splitlines()[-1]
    assert not Path("out").exists()


@pytest.mark.filterwarnings("ignore:with one microphone", "ignore:left out")
def test_from_python_workers_give_the_same_and_silence_gives_no_words():
    options = {"diarization": "who.rttm", "recognizer": lambda audio: str(audio.sum())}
    here = transcribe_meeting("mono.wav", "here", jobs=0, **options)
    there = transcribe_meeting("mono.wav", "there", jobs=2, **options)
    assert here.segments == there.segments != []
    assert [file.read_bytes() for file in here.files] == [f.read_bytes() for f in there.files]
    soundfile.write("silence.wav", np.zeros((RATE, 2)), RATE)
    with pytest.warns(UserWarning, match="no words were heard"):
        assert (
            transcribe_meeting("silence.wav", "out", recognizer=lambda _: "a", jobs=0).segments
            == []
        )
    assert names_in() == TEXTS


@pytest.mark.filterwarnings("ignore:with one microphone")
def test_a_talker_s_file_has_every_sample_across_its_blocks(mixture):
    long = np.tile(mixture.observed[0], 3)
    soundfile.write("long.wav", long, RATE, subtype="FLOAT")
    Path("long.rttm").write_text(to_rttm({"long": [Segment(speaker="a", start=50, end=70)]}))
    transcribe_meeting("long.wav", "out", diarization="long.rttm", recognizer=lambda _: "a", jobs=0)
    with wave.open("out/talker1-a.wav") as file:
        track = np.frombuffer(file.readframes(file.getnframes()), np.int16)
    long[: 50 * RATE] = long[70 * RATE :] = 0
    np.testing.assert_allclose(track / abs(track).max(), long / abs(long).max(), atol=1e-4)


@pytest.mark.parametrize("rate", [8000, 16_000, 44_100])
def test_a_recording_on_disk_is_sliced_as_the_one_in_memory(rate, rng, tmp_path):
    path = Path("noise.wav")
    soundfile.write(path, rng.uniform(-0.5, 0.5, (300_000, 16)), rate)  # over one block
    on_disk, whole = (
        spool([path], tmp_path, sample_rate=rate),
        read_audio(path, sample_rate=RATE)[0],
    )
    assert on_disk.shape == whole.shape
    for key in np.s_[:, :], np.s_[3, 5:99], np.s_[[4, 1], -50 : 10**9], np.s_[:2, 9:9]:
        np.testing.assert_allclose(on_disk[key], whole[key], atol=1e-5, strict=True)


def test_a_long_piece_becomes_several_subtitles_in_order_of_time():
    long = Segment(speaker="a", start=3590, end=3610, text=" ".join(["word"] * 34))
    subtitles = to_srt([long, Segment(speaker="b", start=3595.0004, end=3595.9996, text="Yes.")])
    line = "a: " + " ".join(["word"] * 17)
    assert subtitles == (
        f"1\n00:59:50,000 --> 01:00:00,000\n{line}\n\n"
        "2\n00:59:55,000 --> 00:59:56,000\nb: Yes.\n\n"
        f"3\n01:00:00,000 --> 01:00:10,000\n{line}\n\n"
    )
