"""sepwer's engine beside openai-whisper's network, and beside itself in other arrangements."""

from dataclasses import replace

import numpy as np
import pytest
import torch
import whisper
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist, squareform

from sepwer import Whisper
from sepwer.recognition.whisper import calibration, engine
from sepwer.recognition.whisper.arithmetic import Arithmetic, Memory, arithmetic_for
from sepwer.recognition.whisper.padding import Padding, group_padding

FULL = Padding(1500, [])
LIMITS = [60] * 3


@pytest.fixture(scope="module")
def exact(tiny):
    return tiny.load().decode


@pytest.fixture(scope="module")
def default():
    return Whisper("tiny.en").load().decode


def divergence(p, q):
    return float(torch.nan_to_num(p.exp() * (p - q)).sum(dim=1).mean())


@pytest.mark.parametrize("samples", [100, 40_000, 479_000, 480_000])
def test_the_full_window_has_openai_whispers_probabilities(tiny, exact, clips, samples):
    model = whisper.Whisper(whisper.ModelDimensions(**tiny.checkpoint.dimensions)).eval()
    model.load_state_dict(tiny.checkpoint.tensors())
    clip = np.resize(clips[0], samples)
    tokens = exact([clip], [20])[0]
    with torch.no_grad():
        features = whisper.log_mel_spectrogram(whisper.pad_or_trim(clip))[None]
        logits = model(features, torch.tensor([exact.prompt + tokens]))[0, -len(tokens) - 1 :]
    logits[:, exact.generation.banned] = -torch.inf
    torch.testing.assert_close(
        exact.log_probabilities(clip, tokens), logits.log_softmax(-1), atol=2e-3, rtol=0
    )


def test_weighted_positions_are_far_nearer_to_the_full_window_than_unweighted(
    exact, default, clips
):
    groups = [[medoids, [1] * len(medoids)] for medoids, _ in default.padding.groups]
    unweighted = replace(default, padding=Padding(1500, groups))
    tokens = exact(clips[2:], [40])[0]
    truth, ours, plain = (
        e.log_probabilities(clips[2], tokens) for e in (exact, default, unweighted)
    )
    assert divergence(truth, ours) < min(0.002, divergence(truth, plain) / 5)
    assert default(clips[:2], LIMITS[:2]) == exact(clips[:2], LIMITS[:2])


def test_neither_company_nor_guesses_change_a_token(default, clips, monkeypatch):
    looping = np.tile(clips[0][:20_000], 8)
    many = [*clips, looping] * 5  # more than there are slots
    together = default(many, [70] * len(many))
    monkeypatch.setattr(engine, "_guess", lambda line, most: [])
    assert together == [default([clip], [70])[0] for clip in many[:4]] * 5


def test_a_loop_takes_few_steps_and_stops_at_its_limit(default, clips, monkeypatch):
    def always_the_same(states):
        steps.append(1)
        return torch.eye(50)[[13] * len(states)]

    steps, generation = [], replace(default.generation, banned_first=[])
    monkeypatch.setattr(engine.Engine, "_logits", staticmethod(always_the_same))
    assert replace(default, generation=generation)(clips[:1], [200]) == [[13] * 200]
    assert len(steps) < 20


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16])
def test_the_operations_for_gpus_give_the_same_tokens(default, clips, monkeypatch, dtype):
    """On the CPU, with clips of different lengths in one batch of the encoder."""
    monkeypatch.setattr(engine, "arithmetic_for", lambda *_: Arithmetic(torch.device("cpu"), dtype))
    general = replace(Whisper("tiny.en").load().decode, rows=2, encoded_at_once=2)
    short = [clips[1], clips[0][:24_000], clips[1][:30_000]]
    assert general(short, [6] * 3) == default(short, [6] * 3)


@given(st.integers(0, 2**32), st.sampled_from(["float32", "bfloat16"]), st.booleans())
def test_attention_over_the_memory_is_its_formula(seed, precision, general):
    rng, arithmetic = np.random.default_rng(seed), arithmetic_for("cpu", precision)
    arithmetic = Arithmetic(arithmetic.device, torch.float32) if general else arithmetic

    def random(*shape):
        return torch.from_numpy(rng.standard_normal(shape, np.float32))

    keys, values, queries = (
        random(*s).to(arithmetic.dtype) for s in [(3, 9, 2, 5)] * 2 + [(6, 2, 5)]
    )
    bias, slots, lengths = random(3, 9), np.sort(rng.integers(3, size=4)), rng.integers(1, 10, 4)
    found = arithmetic.recall(queries, Memory(keys, values, bias), slots, lengths)
    for row, (slot, n) in enumerate(zip(slots, lengths, strict=True)):
        logits = torch.einsum("hs,phs->hp", queries[row].float(), keys[slot, :n].float())
        weights = (logits + bias[slot, :n]).softmax(-1)
        expected = torch.einsum("hp,phs->hs", weights, values[slot, :n].float())
        torch.testing.assert_close(found[row].float(), expected, atol=0.02, rtol=0.01)


@given(st.integers(0, 2**32), st.integers(0, 200 * 320))
def test_grouping_recovers_kinds_of_position_and_loses_no_weight(seed, samples):
    rng = np.random.default_rng(seed)
    kinds = np.arange(200) % 4
    descriptions = 100 * np.eye(4)[kinds] + rng.standard_normal((200, 4))
    positions, weights = group_padding(squareform(pdist(descriptions)), (4,))[0].kept(samples)
    assert len(set(positions)) == len(positions)
    assert np.bincount(kinds[positions], weights).tolist() == [50] * 4
    own = min(200, samples // 320 + 25)
    assert positions[:own].tolist() == list(range(own))


@pytest.mark.parametrize(
    ("divergences", "count", "precision"),
    [([1, 0, 0], 128, "bfloat16"), ([0, np.nan], 64, "float32"), ([1] * 5, None, "float32")],
)
def test_calibration_takes_more_where_the_check_fails(
    exact, monkeypatch, divergences, count, precision
):
    found = iter(divergences)
    monkeypatch.setattr(calibration, "_divergence", lambda *_: next(found))
    monkeypatch.setattr(calibration, "_clips", lambda window: ([np.ones(16_000)], []))
    result = calibration.calibrate(lambda *_: exact, window=1500, cheap="bfloat16", name="tiny.en")
    assert (len(result["groups"][-1][0]) if result["groups"] else None) == count
    assert result["precision"] == precision
