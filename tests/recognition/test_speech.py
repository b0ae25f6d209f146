"""Streams are put together from known parts, so where their speech lies is known."""

import numpy as np
import pytest

from sepwer import Whisper, load_corpus
from sepwer.audio import read_mono
from sepwer.metrics import count_errors, normalize
from sepwer.recognition import hear, listen
from sepwer.recognition.listening import levelled
from sepwer.recognition.speech import find_speech

RATE = 16_000
UTTERANCES = load_corpus().utterances[::3]
CLIPS = [levelled(read_mono(utterance.path, sample_rate=RATE)) for utterance in UTTERANCES]


def gain(decibels):
    return np.float32(10 ** (decibels / 20))


def joined(parts, rng, hiss=-45):
    """The stream, and each part's span."""
    stream, ends = np.concatenate(parts), np.cumsum([len(part) for part in parts])
    stream = stream + 0.06 * gain(hiss) * rng.standard_normal(len(stream))
    return stream, list(zip([0, *ends[:-1]], ends, strict=True))


def share_kept(stream, span):
    """Of the span's energy."""
    is_kept = np.zeros(len(stream), bool)
    for start, end in find_speech(stream):
        is_kept[start:end] = True
    energy = stream[slice(*span)] ** 2
    return energy @ is_kept[slice(*span)] / energy.sum()


def test_an_utterance_reaches_the_recogniser_sample_for_sample():
    heard = []
    listen(lambda clips: heard.extend(clips) or [""] * len(clips), CLIPS)
    for clip, found in zip(CLIPS, heard, strict=True):
        np.testing.assert_array_equal(found, levelled(clip))


@pytest.mark.parametrize("seed", range(10))
def test_turns_are_found_among_cross_talk_at_any_gain(seed):
    rng = np.random.default_rng(seed)
    is_own = np.arange(6) % 2 == rng.integers(2)
    levels = np.where(is_own, rng.uniform(-3, 3, 6), rng.uniform(-50, -25, 6))
    parts = [CLIPS[rng.integers(len(CLIPS))] * gain(level) for level in levels]
    stream, spans = joined(parts, rng, hiss=rng.uniform(-60, -10))
    found = find_speech(stream)
    np.testing.assert_allclose(found, np.array(spans)[is_own], atol=1.3 * RATE)
    assert all(share_kept(stream, span) > 0.99 for span in np.array(spans)[is_own])
    assert find_speech(1e-9 * stream) == find_speech(1e6 * stream) == found


@pytest.mark.parametrize("place", [1, 2, 3], ids=["first", "middle", "last"])
def test_a_quiet_word_in_a_turn_is_kept(place, rng):
    parts = [np.zeros(5 * RATE), CLIPS[0], CLIPS[1], np.zeros(5 * RATE)]
    parts.insert(place, CLIPS[2][RATE : RATE * 3 // 2] * gain(-22))
    stream, spans = joined(parts, rng)
    assert share_kept(stream, spans[place]) > 0.99
    assert len(find_speech(stream)) == 1


def test_a_quiet_talker_is_kept_beside_a_loud_one_and_a_slammed_door(rng):
    door = 10 * rng.standard_normal(RATE // 2)
    stream, spans = joined(
        [CLIPS[0], CLIPS[4] * gain(-15), door, CLIPS[1], CLIPS[5] * gain(-15)], rng
    )
    assert all(share_kept(stream, span) > 0.99 for span in spans)


def test_loud_applause_neither_hides_the_speech_nor_is_heard(rng):
    stream, spans = joined([rng.standard_normal(20 * RATE), CLIPS[0], CLIPS[1]], rng)
    np.testing.assert_allclose(find_speech(stream), [(spans[1][0], len(stream))], atol=RATE)


def test_speech_that_is_under_the_noise_is_not_cut(rng):
    stream, _ = joined(CLIPS[:3], rng, hiss=9)
    assert find_speech(stream) == [(0, len(stream))]


def test_a_talker_who_seldom_speaks_sets_the_level(rng):
    cross_talk = np.concatenate(CLIPS * 2) * gain(-28)
    stream, spans = joined([cross_talk, CLIPS[0][: 2 * RATE], cross_talk], rng)
    np.testing.assert_allclose(find_speech(stream), spans[1:2], atol=1.3 * RATE)


def test_long_speech_is_cut_into_pieces_that_adjoin_and_keep_their_times():
    stream = np.concatenate([np.zeros(10 * RATE), *CLIPS, *CLIPS])
    (pieces,) = hear(lambda clips: [str(len(clip)) for clip in clips], [stream])
    starts, ends, lengths = np.array(pieces, float).T
    assert len(pieces) > 2 and (ends - starts).max() <= 30
    np.testing.assert_allclose(ends - starts, lengths / RATE)
    np.testing.assert_array_equal(starts[1:], ends[:-1])
    assert 8.5 < starts[0] <= 10 and ends[-1] == len(stream) / RATE


@pytest.mark.parametrize("samples", [0, 1, 400, 23_999, 24_000, 24_001, 100_000])
def test_nothing_is_found_in_hiss_or_silence_of_any_length(samples, rng):
    assert find_speech(np.zeros(samples)) == find_speech(np.ones(samples)) == []
    assert samples == 400 or find_speech(rng.standard_normal(samples)) == []


def test_whisper_writes_no_words_for_cross_talk(rng):
    parts = [clip * gain(level) for clip, level in zip(CLIPS, (-27, 0, -27, -27, 0), strict=False)]
    (text,) = listen(Whisper().load(), [joined(parts, rng)[0]])
    reference = f"{UTTERANCES[1].text} {UTTERANCES[4].text}"
    assert count_errors(normalize(reference), normalize(text)).errors <= 2
