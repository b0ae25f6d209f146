import itertools
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from sepwer import Corpus, Meeting, Noise, SepwerError, Utterance, draw_scenes, load_corpus
from sepwer.annotations import read_segments
from sepwer.digest import digest
from sepwer.errors import SepwerWarning

RATE = 16_000
LENGTHS = (0.6, 1.0, 2.0, 3.5, 4.0, 5.0, 6.0)  # seconds of sound in each speaker's utterances
SILENCE, MARGINS = 0.7, 0.16


@pytest.fixture(scope="module")
def bursts(tmp_path_factory):
    """Eight speakers whose utterances are noise between silences. The text gives its length."""
    folder, rng, utterances = tmp_path_factory.mktemp("bursts"), np.random.default_rng(0), []
    for speaker, seconds in itertools.product("abcdefgh", LENGTHS):
        path = folder / f"{speaker}{seconds}.wav"
        sound = np.pad(rng.normal(0, 0.1, round(seconds * RATE)), round(SILENCE * RATE))
        soundfile.write(path, sound + rng.normal(0, 1e-4, len(sound)), RATE)
        text = f"{speaker} {seconds}"
        utterances.append(Utterance(id=path.stem, speaker=speaker, text=text, path=path))
    return Corpus("bursts", tuple(utterances))


def meeting(speech, talkers=3, seed=0, **options):
    return draw_scenes(speech, Meeting(**options), talkers=talkers, count=1, seed=seed)[0]


def activity(segments, seconds):
    """`(talkers, milliseconds)`: how many turns of each talker cover each."""
    rows = {segment.speaker: np.zeros(round(1000 * seconds), int) for segment in segments}
    for segment in segments:
        rows[segment.speaker][round(1000 * segment.start) : round(1000 * segment.end)] += 1
    return np.array(list(rows.values()))


def overlap(segments, seconds):
    talking = activity(segments, seconds).sum(axis=0)
    return np.sum(talking > 1) / np.sum(talking > 0)


def during(audio, turn):
    return audio[..., round(turn.start * RATE) : round(turn.end * RATE)]


def decibels(signal):
    return 10 * np.log10(np.mean(signal.astype(float) ** 2))


@given(st.integers(2, 8), st.integers(0, 40), st.integers(90, 600), st.integers(0, 99))
def test_the_overlap_that_is_asked_for_is_reached(bursts, talkers, percent, seconds, seed):
    scene = meeting(bursts, talkers, seed, overlap=percent / 100, seconds=seconds, imbalance=1.5)
    active = activity(scene.segments, seconds)
    assert overlap(scene.segments, seconds) == pytest.approx(percent / 100, abs=0.005)
    assert len(active) == talkers and active.max() == 1 and active.sum(axis=0).max() <= 2
    assert seconds - 10 < max(turn.end for turn in scene.segments) < seconds
    for utterance, speaker in zip(
        scene.utterances, dict.fromkeys(t.speaker for t in scene.segments), strict=True
    ):
        assert utterance.text == " ".join(t.text for t in scene.segments if t.speaker == speaker)


def test_pauses_shares_and_short_turns_are_as_set(bursts):
    options = {"pause": (2, 3), "imbalance": 4, "short_turns": 0.3}
    turns = meeting(bursts, seconds=3600, overlap=0, **options).segments
    pauses = [after.start - before.end for before, after in itertools.pairwise(turns)]
    assert 1.999 < min(pauses) < 2.1 and 2.9 < max(pauses) < 3.001
    spoken = activity(turns, 3600).sum(axis=1)
    assert spoken / spoken[-1] == pytest.approx([4, 2, 1], rel=0.1)
    assert np.mean([turn.end - turn.start <= 3 for turn in turns]) == pytest.approx(0.3, abs=0.01)


def test_a_turn_is_the_speech_of_one_whole_utterance(bursts):
    mixture = meeting(bursts, seconds=30, overlap=0, rt60=0, snr=None).render()
    assert mixture.takes_turns and mixture.observed.shape == (7, 30 * RATE)
    rest = mixture.observed[0].copy()
    clips = mixture.by_turn["clean"], mixture.by_turn["reverberant"]
    for turn, clean, reverberant in zip(mixture.segments, *clips, strict=True):
        speaker, seconds = turn.text.split()
        assert speaker == turn.speaker
        assert turn.end - turn.start == pytest.approx(float(seconds) + MARGINS, abs=0.011)
        assert np.sum(clean**2) == pytest.approx(0.01 * float(seconds) * RATE, rel=0.05)
        assert len(clean) == len(reverberant) == len(during(rest, turn))
        assert np.corrcoef(during(rest, turn), reverberant)[0, 1] > 0.9999
        during(rest, turn)[:] = 0
    assert np.abs(rest).max() < 0.002


def test_a_sweep_keeps_the_room_and_the_order_of_turns(bursts):
    settings = [Meeting(overlap=share, seconds=60) for share in (0, 0.3)]
    calm, busy = draw_scenes(bursts, settings, talkers=4, count=1)
    assert (calm.draw, calm.acoustics) == (busy.draw, busy.acoustics) and calm.name != busy.name
    said = [[turn.text for turn in scene.segments] for scene in (calm, busy)]
    assert len(said[0]) < len(said[1]) and said[0] == said[1][: len(said[0])]


def test_the_array_is_that_of_libricss(bursts):
    mics = np.array(meeting(bursts).geometry()["mics"])
    assert np.linalg.norm(mics - mics[0], axis=1) == pytest.approx([0] + [0.0425] * 6, abs=1e-4)


@pytest.mark.parametrize("noise", [None, Noise(field="point")])
def test_noise_has_its_level_against_the_speech_all_the_way_through(bursts, noise):
    options = {"seconds": 64, "overlap": 0, "pause": 3, "rt60": 0}
    noisy = meeting(bursts, snr=10, noise=noise, **options).render()
    speech = meeting(bursts, snr=None, **options).render().observed
    speech = speech * np.vdot(noisy.observed, speech) / np.vdot(speech, speech)
    added = noisy.observed - speech
    in_turns = np.concatenate([during(speech, turn) for turn in noisy.segments], axis=1)
    assert decibels(in_turns) - decibels(added) == pytest.approx(10, abs=0.2)
    quarters = [decibels(part) for part in np.split(added, 4 * 64, axis=1)]
    assert np.ptp(quarters) < (2.5 if noise else 0.5)


def test_faults_are_those_of_a_short_scene(bursts):
    options = {"seconds": 40, "rt60": 0, "snr": None}
    faults = {"gain_mismatch": 6, "phase_mismatch": 40, "drift": 50, "dead_mic": 3, "clipping": 3}
    scene = meeting(bursts, **options, **faults)
    perfect = meeting(bursts, **options).render().observed
    whole = scene.device.picked_up(perfect, seed=scene.seed)
    whole = scene.device.recorded(whole, sample_rate=RATE)
    observed = scene.render().observed
    assert not observed[2].any()
    assert decibels(observed - whole * 0.9 / np.abs(whole).max()) < decibels(observed) - 40


def test_one_talker_shifts_half_way(bursts):
    options = {"seconds": 40, "overlap": 0, "rt60": 0, "snr": None}
    scene = meeting(bursts, shift=0.3, **options)
    geometry, moved_at = scene.geometry(), scene.facts()["moved_at"]
    step = np.subtract(geometry["destination"], geometry["talkers"][0])
    assert np.linalg.norm(step) == pytest.approx(0.3, abs=1e-4)
    moved, still = scene.render().observed, meeting(bursts, **options).render().observed
    has_moved = []
    for turn in scene.segments:
        likeness = np.corrcoef(during(moved, turn).ravel(), during(still, turn).ravel())[0, 1]
        has_moved.append(likeness < 0.99)
        assert has_moved[-1] == (
            turn.speaker == scene.segments[0].speaker and turn.start >= moved_at
        )
    assert any(has_moved) and not has_moved[0]


def test_a_measured_room_seats_as_many_as_it_has_positions(bursts, tmp_path):
    for position in range(3):  # the second microphone hears each place this many samples later
        response = np.zeros((200, 2))
        response[0, 0] = response[position + 1, 1] = 0.5
        soundfile.write(tmp_path / f"{position}.wav", response, RATE)
    scene = meeting(bursts, rirs=tmp_path, seconds=20, overlap=0, snr=None)
    observed, speakers = scene.render().observed, [u.speaker for u in scene.utterances]
    for turn in scene.segments:
        delay = scene.acoustics.positions[speakers.index(turn.speaker)] + 1
        first, second = during(observed, turn)
        np.testing.assert_allclose(first[:-delay], second[delay:], atol=1e-5)
    with pytest.raises(SepwerError, match="at most 3 fit"):
        meeting(bursts, 4, rirs=tmp_path)


def test_memory_is_the_recording_and_the_clips(bursts):
    scene = meeting(bursts, seconds=300, rt60=0, gain_mismatch=3, phase_mismatch=10, drift=10)
    meeting(bursts, seconds=20, rt60=0, phase_mismatch=10).render()  # imports are not counted
    tracemalloc.start()
    mixture = scene.render()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    clips = sum(clip.nbytes for clips in mixture.by_turn.values() for clip in clips)
    assert peak < 1.6 * mixture.observed.nbytes + clips


def test_the_turns_of_an_rttm_are_kept_where_utterances_fit_them(bursts, tmp_path):
    wanted = [("x", 1, 4.16), ("y", 3, 1.16), ("z", 9, 6.16), ("x", 12, 2.16), ("y", 20, 0.76)]
    lines = (
        f"SPEAKER talk 1 {at} {lasts} <NA> <NA> {who} <NA> <NA>\n" for who, at, lasts in wanted
    )
    (rttm := tmp_path / "talk.rttm").write_text("".join(lines))
    scene = meeting(bursts, None, rttm=rttm)
    found = [(turn.talker, turn.start, turn.seconds) for turn in scene.turns]
    assert found == [("xyz".index(who), at, lasts) for who, at, lasts in wanted]
    assert meeting(bursts, None, rttm=rttm, seconds=8).talkers == 2
    with pytest.raises(SepwerError, match="has 3 talkers in that time, not 4"):
        meeting(bursts, 4, rttm=rttm)
    with pytest.raises(SepwerError, match="overlap does not go with rttm"):
        Meeting(rttm=rttm, overlap=0.1)


def test_a_real_meeting_keeps_its_overlap_and_shares(data):
    rttm = data / "annotations/ami/ES2004a.rttm"
    with pytest.warns(SepwerWarning, match="far shorter than any utterance"):
        scene = meeting(load_corpus(data / "librispeech"), None, rttm=rttm)
    real, ours = read_segments(rttm)["ES2004a"], scene.segments
    assert overlap(ours, scene.seconds) == pytest.approx(overlap(real, scene.seconds), abs=0.03)
    shares = [activity(turns, scene.seconds).sum(axis=1) for turns in (ours, real)]
    assert shares[0] == pytest.approx(shares[1], rel=0.03)


def test_the_same_seed_gives_the_same_meeting_of_the_embedded_corpus():
    first, again = (meeting(load_corpus(), seconds=25) for _ in range(2))
    assert digest(first, first.render().observed) == digest(again, again.render().observed)
    assert len({turn.text for turn in first.segments}) == len(first.segments)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"seconds": 3601}, "seconds must lie between"),
        ({"seconds": 2}, "too short: one turn each for 3 talkers"),
        ({"talkers": 1}, "talkers of a meeting"),
        ({"talkers": 2, "overlap": 0.9, "imbalance": 5}, "can overlap by 0.[0-4]. at most"),
        ({"mics": 4}, "give an array"),
    ],
)
def test_what_cannot_be_is_refused(bursts, options, message):
    with pytest.raises(SepwerError, match=message):
        meeting(bursts, **options)


def test_short_turns_and_names_are_never_made_up(bursts):
    with pytest.raises(SepwerError, match="whole utterances of up to 3 s"):
        meeting(bursts.select(seconds=(5, 10)), short_turns=0.3)
    unnamed = tuple(replace(utterance, speaker="") for utterance in bursts.utterances)
    with pytest.raises(SepwerError, match="gives the speaker"):
        meeting(replace(bursts, utterances=unnamed))
