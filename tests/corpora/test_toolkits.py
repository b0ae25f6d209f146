"""Manifests as Kaldi's recipes and Lhotse write them."""

import numpy as np
import pytest

from corpus_files import TONE, lines, make
from sepwer import SepwerError, load_corpus
from sepwer.audio import read_utterance
from sepwer.corpora.readers.commands import decoded_source

STEREO = np.c_[TONE, TONE / 2]


@pytest.mark.parametrize(
    ("command", "file", "channel"),
    [
        ("ffmpeg -i a.mp3 -f wav -ar 16000 -ab 16 -ac 1 - |", "a.mp3", None),
        (
            "ffmpeg -v 8 -nostdin -i 'a | b.m4a' -c:a pcm_s16le -f wav pipe:1 |",
            "a | b.m4a",
            None,
        ),
        ("ffmpeg -threads 1 -i a.wav -ar 8000 -map_channel 0.0.1  -f wav pipe:1 |", "a.wav", 1),
        ('/usr/bin/ffmpeg -i a.wav -af "pan=mono|c0=c2" -f wav - 2>/dev/null |', "a.wav", 2),
        ("sox -t wav a.wav -t wav -r 16k -b 16 - |", "a.wav", None),
        ('sox -V1 -t flac "my a.flac" -c1 -t wav - remix 2 rate -v 16k |', "my a.flac", 1),
        ("flac -cds a.flac | sox -t wav - -t wav - remix 1 |", "a.flac", 0),
        ("sph2pipe a.sph -f wav -c 2 -p | ffmpeg -i pipe:0 -ac 1 -f wav pipe:1 |", "a.sph", 1),
    ],
)
def test_a_command_that_only_decodes_stands_for_its_file(command, file, channel):
    assert decoded_source(command)[:2] == (file, channel)


@pytest.mark.parametrize(
    "command",
    [
        "ffmpeg -ss 3 -i a.wav -f wav - |",
        "ffmpeg -i a.wav -t 3 -f wav - |",
        "ffmpeg -i a.wav -af atempo=1.1 -f wav - |",
        "ffmpeg -i a.wav -i b.wav -f wav - |",
        "sox -t wav a.wav -t wav - speed 0.9 |",
        "sox -r 8000 a.wav -t wav - |",  # on the input, a rate changes the speed
        "sox -m a.wav b.wav -t wav - |",
        "cat a.wav | sox -t wav - -t wav - trim 1 |",
        "cat a.wav | cat b.wav |",
        "|",
    ],
)
def test_a_command_that_changes_the_sound_is_refused(command):
    with pytest.raises(SepwerError, match="never runs"):
        decoded_source(command)


@pytest.mark.parametrize(
    ("source", "channel", "gain"),
    [
        ("a.wav", 0, 1),
        ("a.wav", 1, 0.5),
        ("sox a.wav -t wav - remix 2 |", 0, 0.5),
        ("ffmpeg -i a.wav -ac 1 -f wav - |", 0, 0.75),
    ],
)
def test_a_segments_channel_is_counted_in_what_wav_scp_gives(tmp_path, source, channel, gain):
    files = {"wav.scp": f"r {source}", "segments": f"u r 0.5 1 {channel}", "text": "u Hi"}
    (utterance,) = load_corpus(make(tmp_path, files | {"a.wav": STEREO})).utterances
    heard = read_utterance(utterance, sample_rate=8000)
    np.testing.assert_allclose(heard, gain * TONE[4000:8000], atol=1e-6)


SPANS = {"one": (0.0, 1.1), "two": (0.7, 1.9)}


def cut(start, end, shift=0.0):
    """As Lhotse truncates: every supervision that overlaps stays whole."""
    said = [
        {"id": name, "start": round(a - start + shift, 8), "duration": b - a, "text": name}
        for name, (a, b) in SPANS.items()
        if a < end and b > start
    ]
    source = {"type": "file", "channels": [0], "source": "a.wav"}
    recording = {"id": "r", "sources": [source], "duration": 2}
    return {"start": start, "duration": end - start, "supervisions": said, "recording": recording}


@pytest.mark.parametrize(
    "cuts",
    [SPANS.values(), [(1.95, 2), (0.1 + 0.2, 0.9), (0, 0.3), (0.9, 1.5)], [(0.3 - 1e-9, 0.9)]],
    ids=["trimmed to supervisions", "windows", "rounded"],
)
def test_a_supervision_in_several_cuts_is_one_whole_utterance(tmp_path, cuts):
    make(tmp_path, {"a.wav": None, "cuts.jsonl": lines(*(cut(*span) for span in cuts))})
    spans = {utterance.text: utterance.span for utterance in load_corpus(tmp_path).utterances}
    assert spans == {name: pytest.approx(span, abs=1e-6) for name, span in SPANS.items()}


def test_one_name_at_two_times_is_still_a_problem(tmp_path):
    make(tmp_path, {"a.wav": None, "cuts.jsonl": lines(cut(0, 0.5), cut(0, 0.5, shift=0.2))})
    with pytest.raises(SepwerError, match="one is listed twice"):
        load_corpus(tmp_path)
