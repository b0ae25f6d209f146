"""Guided and blind separation of meetings, on synthetic speech in simulated rooms."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.per_turn_gss import separate_turn
from sepwer import (
    GSS,
    Best,
    Circle,
    Meeting,
    Segment,
    SepwerError,
    bss_eval,
    draw_scenes,
    load_corpus,
)
from sepwer.metrics import diarization_errors
from sepwer.separation.convolutive import best
from sepwer.separation.meetings import names, recording, streams

RATE = 16_000


def meeting(talkers=3, seed=0, **options):
    setting = Meeting(**{"seconds": 30, "overlap": 0.2, "rt60": 0.25} | options)
    return draw_scenes(load_corpus(), setting, talkers=talkers, count=1, seed=seed)[0].render()


@pytest.fixture(scope="module")
def mixture():
    return meeting()


@pytest.fixture
def short_blocks(monkeypatch):
    monkeypatch.setattr(recording, "_LONGEST_BLOCK", 15)


def cut(audio, turn):
    return audio[..., round(turn.start * RATE) : round(turn.end * RATE)]


def mean_sdr(mixture, clips):
    pairs = zip(mixture.by_turn["clean"], clips, strict=False)
    return np.mean([bss_eval(clean[None], clip[None]).sdr[0] for clean, clip in pairs])


def speakers(turns):
    return list(dict.fromkeys(turn.speaker for turn in turns))


class OnDisk:
    """Audio that can only be sliced, and notes the longest slice."""

    def __init__(self, audio):
        self._audio, self.shape, self.longest = audio, audio.shape, 0

    def __getitem__(self, index):
        part = self._audio[index].copy()
        self.longest = max(self.longest, part.shape[1])
        return part


def test_gss_does_as_well_as_the_published_algorithm():
    mixture = meeting(talkers=2, seconds=14, overlap=0.3, array=Circle(mics=3))
    audio, turns = mixture.observed, mixture.segments
    published = separate_turn(audio, turns, turns[0], RATE)
    ours = GSS().from_turns(audio, turns, sample_rate=RATE)[0]
    assert mean_sdr(mixture, [published]) > mean_sdr(mixture, [cut(audio[0], turns[0])]) + 3
    assert mean_sdr(mixture, [ours]) > mean_sdr(mixture, [published]) - 0.5
    assert bss_eval(published[None], ours[None]).sdr[0] > 8


def test_gss_by_blocks_gives_each_turn_its_talker_in_time(mixture, short_blocks):
    audio, turns, done = OnDisk(mixture.observed), mixture.segments, []
    clips = GSS().from_turns(audio, turns, sample_rate=RATE, progress=done.append)
    unprocessed = [cut(mixture.observed[0], turn) for turn in turns]
    assert [len(clip) for clip in clips] == [len(clip) for clip in unprocessed]
    assert mean_sdr(mixture, clips) > mean_sdr(mixture, unprocessed) + 6
    for clip, image in zip(clips, mixture.by_turn["reverberant"], strict=True):
        assert np.corrcoef(clip, image)[0, 1] > 0.6
    assert len(done) > 1 and done == sorted(done) and done[-1] == 1
    assert audio.longest < audio.shape[1]


def test_a_long_turn_has_no_seams(rng, short_blocks):
    talker = rng.standard_normal(40 * RATE) * (np.sin(np.arange(40 * RATE) / 2000) > 0)
    audio = np.outer([1, 0.7, -0.5], talker) + 1e-3 * rng.standard_normal((3, len(talker)))
    turn = Segment(speaker="a", start=0.5003, end=39.2)
    (clip,) = GSS().from_turns(audio, [turn], sample_rate=RATE)
    seconds = (np.array_split(signal, 38) for signal in (cut(talker, turn), clip))
    for said, heard in zip(*seconds, strict=True):
        assert np.sum((said - heard) ** 2) < 0.05 * np.sum(said**2)


@pytest.mark.parametrize("seed", range(6))
def test_any_turns_get_finite_clips_of_their_length_within_the_recording(seed, mixture):
    rng = np.random.default_rng(seed)
    rate, gain = int(rng.choice([8000, 16_000, 44_100])), 10 ** rng.uniform(-6, 3)
    audio = gain * mixture.observed[rng.integers(7, size=rng.integers(2, 5)), : 2 * RATE]
    audio[:, rng.integers(3 * RATE) :] = 0
    starts, lengths = rng.uniform(0, 4, 8), rng.choice([0, 1e-4, 0.02, 0.5, 3], 8)
    turns = [
        Segment(speaker=str(rng.integers(3)), start=start, end=start + length)
        for start, length in zip(starts, lengths, strict=True)
    ]
    for turn, clip in zip(turns, GSS().from_turns(audio, turns, sample_rate=rate), strict=True):
        assert len(clip) == len(audio[0, round(turn.start * rate) : round(turn.end * rate)])
        assert np.abs(clip).max(initial=0) <= 10 * np.abs(audio).max()
    for clip in Best().find_turns(audio, sample_rate=rate)[1]:
        assert np.isfinite(clip).all()


def test_what_cannot_be_separated_is_refused(mixture):
    audio, turn = mixture.observed[:, :RATE], Segment(speaker="a", start=0, end=1)
    for heard, turns, cause in [
        (audio[:1], [turn], "at least 2 microphones"),
        (audio.T, [turn], r"\(channels, samples\)"),
        (audio * np.nan, [turn], "NaN"),
        (audio, [replace(turn, start=2)], "cannot run from 2 to 1"),
    ]:
        with pytest.raises(SepwerError, match=cause):
            GSS().from_turns(heard, turns, sample_rate=RATE)


def test_blind_separation_is_the_same_on_any_number_of_threads(mixture, short_blocks):
    audio, done = OnDisk(mixture.observed), []
    turns, clips = Best().find_turns(audio, sample_rate=RATE, progress=done.append)
    assert speakers(turns) == ["1", "2", "3"]
    assert diarization_errors(mixture.segments, turns).rate < 0.05
    assert [len(clip) for clip in clips] == [len(cut(mixture.observed[0], t)) for t in turns]
    assert done == sorted(done) and done[-1] == pytest.approx(1)
    assert audio.longest < audio.shape[1]
    again, same = Best().find_turns(mixture.observed, sample_rate=RATE, threads=3)
    assert again == turns
    np.testing.assert_array_equal(np.concatenate(same), np.concatenate(clips))


@pytest.mark.parametrize(
    "options",
    [
        {"talkers": 3, "array": Circle(mics=2), "angle": 40},
        {"talkers": 2, "shift": 0.3, "angle": 90, "seconds": 45, "array": Circle(mics=4)},
    ],
    ids=["more talkers than microphones", "a shift in the seat"],
)
def test_talkers_are_counted_and_followed(options):
    mixture = meeting(**options)
    turns, _ = Best().find_turns(mixture.observed, sample_rate=RATE)
    assert len(speakers(turns)) == options["talkers"]
    assert diarization_errors(mixture.segments, turns).rate < 0.08


def test_names_last_through_a_long_silence(mixture, rng, short_blocks):
    audio = mixture.observed[:3]
    hiss = 1e-4 * rng.standard_normal((3, 20 * RATE), np.float32)
    turns, _ = Best().find_turns(np.hstack([audio, hiss, 0 * hiss, audio]), sample_rate=RATE)
    later = [replace(t, start=t.start + 70, end=t.end + 70) for t in mixture.segments]
    assert len(speakers(turns)) == 3
    assert diarization_errors([*mixture.segments, *later], turns).rate < 0.05


def test_one_talker_is_one_and_nobody_is_none(mixture, rng):
    alone = cut(mixture.observed, replace(mixture.segments[0], end=mixture.segments[1].start))
    assert speakers(Best().find_turns(alone, sample_rate=RATE)[0]) == ["1"]
    for audio in np.zeros((3, 5 * RATE)), rng.standard_normal((3, 5 * RATE)), np.ones((2, 9)):
        assert Best().find_turns(audio, sample_rate=RATE) == ([], [])


def test_a_given_count_is_kept(mixture):
    for count in 2, 3:
        turns, _ = Best().find_turns(mixture.observed[:4], sample_rate=RATE, n_sources=count)
        assert len(speakers(turns)) == count
        for speaker in speakers(turns):
            times = [time for t in turns if t.speaker == speaker for time in (t.start, t.end)]
            assert times == sorted(times)


def test_best_gives_each_talker_of_a_long_meeting_a_stream(mixture, rng, monkeypatch):
    monkeypatch.setattr(best, "_SHORT_SCENE", 10)
    outputs = Best()(mixture.observed[:4], sample_rate=RATE, n_sources=3, rng=rng)
    assert outputs.shape == (3, mixture.observed.shape[1])
    order = speakers(mixture.segments)
    clips = [cut(outputs[order.index(turn.speaker)], turn) for turn in mixture.segments]
    assert mean_sdr(mixture, clips) > 8


def test_best_keeps_its_chain_where_everybody_speaks_at_once(mixture, rng, monkeypatch):
    monkeypatch.setattr(best, "_SHORT_SCENE", 8)
    said = np.concatenate(mixture.by_turn["clean"])
    speech = said[: 20 * RATE].reshape(2, -1).copy()
    speech /= speech.std(axis=1, keepdims=True)
    audio = rng.standard_normal((4, 2)) @ speech + 1e-2 * rng.standard_normal((4, 10 * RATE))
    assert bss_eval(speech, Best()(audio, sample_rate=RATE, n_sources=2, rng=rng)).sdr.min() > 10


def test_stitching_undoes_each_block_s_order(rng):
    talkers = rng.standard_normal((3, 10_007))
    stitched = streams.stitched(rng.permutation, talkers, block=1200)
    np.testing.assert_allclose(np.sort(stitched, axis=0), np.sort(talkers, axis=0))
    assert sorted((stitched @ talkers.T).argmax(axis=1)) == [0, 1, 2]
    assert all(np.isclose(stream, talkers).all(axis=1).any() for stream in stitched)


def test_memory_does_not_follow_the_length_of_a_meeting(mixture, short_blocks):
    def peak(repeats):
        audio = np.tile(mixture.observed[:2], repeats)
        tracemalloc.start()
        _, clips = Best().find_turns(audio, sample_rate=RATE)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most - sum(clip.nbytes for clip in clips)

    assert peak(3) < 1.5 * peak(1)


@pytest.mark.parametrize(
    ("places", "nearness", "expected"),
    [("000111", 0.55, [[0, 1]]), ("010101", 0.55, [[0], [1]]), ("010101", 0.8, [[0, 1]])],
    ids=["moved", "neighbours who sound alike", "leaning to and fro"],
)
def test_one_voice_at_two_places(places, nearness, expected, mixture):
    turns = [Segment(speaker=place, start=9 * k, end=9 * k + 8) for k, place in enumerate(places)]
    clips, alike = [mixture.by_turn["clean"][0]] * 6, np.array([[1, nearness], [nearness, 1]])
    assert names.people(turns, clips, alike, count=None, sample_rate=RATE) == expected


def test_a_place_without_a_voice_is_nobody(mixture, rng):
    turns = [Segment(speaker=str(k), start=9 * k, end=9 * k + 8) for k in range(2)]
    clips = [rng.standard_normal(8 * RATE), mixture.by_turn["clean"][0]]
    assert names.people(turns, clips, np.eye(2), count=None, sample_rate=RATE) == [[1]]
